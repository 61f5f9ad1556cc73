"""One request for a page: whose memory it is about, what was asked, and how to answer."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol
from urllib.parse import urlencode

from starlette.datastructures import ImmutableMultiDict
from starlette.responses import RedirectResponse, Response

from setup_cli.base.text import storable
from setup_cli.memory.model import ME
from setup_cli.memory.types import Episode, Kept, Memory, Revision
from setup_cli.web import rendering

ALL_PROJECTS = "*"
# A page's address below the base. With no slash, colon or dot before its query, it cannot lead elsewhere.
_OWN_ADDRESS = re.compile(r"[a-z]+(?:[?#][!-~]{0,2000})?")


class Place(Protocol):
    """Where the pages are served, and for whom."""

    memory: Memory
    # What every address starts with.
    base: str
    title: str
    # The viewer, as the `author` of their memories in each store; and on a server their address.
    authors: Sequence[str]
    email: str
    is_admin: bool
    is_local: bool
    # The project that the pages open on, or ALL_PROJECTS.
    project: str
    # By name, the address of each team's own pages. On a server it is empty.
    teams: dict[str, str]

    def names_of(self, project: str) -> Sequence[str]:
        """The names under which a project's memories are kept."""

    def can_publish(self, project: str) -> bool: ...

    def remember(self, statement: Episode) -> Kept: ...

    def revise(self, revision: Revision) -> Kept: ...

    def forget(self, memory_ids: Sequence[str]) -> None: ...

    def stale_ids(self, projects: Sequence[str] | None) -> list[str]: ...

    def take_notices(self) -> list[str]:
        """What the user has yet to be told, such as that a server could not be reached."""


@dataclass
class Visit:
    place: Place
    # The page's name, and the query of a GET or the form of a POST.
    page: str
    fields: ImmutableMultiDict[str, str]
    csrf_token: str = ""

    def __getitem__(self, name: str) -> str:
        return storable(self.fields.get(name, ""))

    @property
    def project(self) -> str:
        return self["project"][:1_000] or self.place.project

    @property
    def projects(self) -> Sequence[str] | None:
        return None if self.project == ALL_PROJECTS else self.place.names_of(self.project)

    @property
    def back(self) -> str:
        """Where the person came from, if the link said so."""
        return self["back"] if _OWN_ADDRESS.fullmatch(self["back"]) else ""

    def owns(self, memory: Episode) -> bool:
        """What a team has agreed on has no author, like all that is in the embedded store."""
        return memory["author"] in self.place.authors and (memory["audience"] == ME or bool(memory["author"]))

    def address(self, page: str, /, **fields: object) -> str:
        """A page's address below the base. It stays with the project that was chosen."""
        chosen = {"project": self.project} if self.project != self.place.project else {}
        query = urlencode({name: value for name, value in (chosen | fields).items() if value}, doseq=True)
        return f"{page}?{query}" if query else page

    def here(self, /, **changes: object) -> str:
        kept = {name: self[name] for name in self.fields if name not in ("done", "csrf_token")}
        return self.address(self.page, **kept | changes)

    def number(self, name: str, most: int) -> int:
        return min(max(int(self[name]), 1), most) if self[name].isdecimal() and len(self[name]) < 9 else 1

    def show(self, template: str, status: int = 200, /, **values: object) -> Response:
        return rendering.page(
            template, status, visit=self, place=self.place, notices=self.place.take_notices(), **values
        )

    def go(self, address: str, done: str) -> Response:
        """After a change. `done` is a key of `rendering.DONE`, so that no link can make a page say something."""
        address, _, part = address.partition("#")
        target = f"{self.place.base}/{address}{'&' if '?' in address else '?'}done={done}"
        return RedirectResponse(f"{target}#{part}" if part else target, 303, headers=rendering.HEADERS)


Page = Callable[[Visit], Response]
