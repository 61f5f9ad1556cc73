"""What this machine's projects are called on the way, and which of them another machine's name means.

A remote is the same everywhere. A folder's path is not, so it travels with its machine and its checkout's id.
"""

import os
import re
import socket
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypedDict

from setup_cli.base import projects
from setup_cli.base.contexts import Contexts
from setup_cli.base.homes import is_within
from setup_cli.base.paths import Folders
from setup_cli.base.projects.checkouts import Checkouts
from setup_cli.memory.model import GENERAL

_FOLDER = re.compile(r"(?P<path>.*) \(on .*, (?P<checkout>[0-9a-f]{12})\)", re.DOTALL)
_NAMING = ("project", "said_in")
_LONGEST_CHAIN = 5


class Described(TypedDict):
    """A project, as a machine tells the others of it."""

    name: str
    # Empty if it has none, and None while that is not known.
    first_commit: str | None
    # The names that it has had, and those of other machines' projects that are the same.
    also: list[str]


def machine_name() -> str:
    return socket.gethostname().partition(".")[0][:40] or "a machine"


def folder_in(name: str) -> str | None:
    found = _FOLDER.fullmatch(name)
    return found["path"] if found else None


class ProjectNames:
    def __init__(self, folders: Folders, links: dict[str, str], kept_out: Iterable[str]) -> None:
        self.checkouts = Checkouts(folders)
        self._folders = folders
        # From another machine's name to ours for the same project, both as they travel.
        self.links = links
        self._chosen = set(kept_out)
        self._meant: dict[str, str] = {}

    def shared(self, name: str) -> str:
        key = self._folder_ids.get(name)
        return f"{name} (on {machine_name()}, {key})" if key else name

    def here(self, shared: str) -> str:
        if shared not in self._meant:
            name = shared
            for _ in range(_LONGEST_CHAIN):
                if name not in self.links or self._own(name):
                    break
                name = self.links[name]
            self._meant[shared] = self._own(name) or name
        return self._meant[shared]

    def is_checked_out(self, shared: str) -> bool:
        return self.here(shared) in self._in_use

    def link(self, theirs: str, own: str) -> None:
        self.links[theirs] = self.shared(own)
        self._meant.clear()

    def other_names(self, own: str) -> list[str]:
        names = {*self.links, *self.links.values(), *self._heirs}
        folders = [(key, each) for key, each in self.checkouts.named(own).items() if each["path"] != own]
        was_a_folder = [f"{each['path']} (on {machine_name()}, {key})" for key, each in folders if each["earlier"]]
        return sorted({*was_a_folder, *(name for name in names if self.here(name) == own)} - {self.shared(own)})

    def names_for(self, row: dict[str, Any], earlier: dict[str, Any]) -> dict[str, Any]:
        """The row's fields that name projects, as they travel. A name that it came or went under stays."""
        known = [name for field in _NAMING if (name := earlier.get(field))] + earlier.get("worked_in", [])
        return _renamed(row, lambda own: next((n for n in known if own in (n, self.here(n))), None) or self.shared(own))

    def localised(self, row: dict[str, Any]) -> dict[str, Any]:
        return {**row, **_renamed(row, self.here)}

    def is_withheld(self, row: dict[str, Any]) -> bool:
        """A general rule travels, unless it was said in a project that is kept out."""
        return row.get("said_in") in self.kept_out or row.get("project") in self.withheld

    @cached_property
    def withheld(self) -> set[str]:
        return self.kept_out | self.of_teams

    @cached_property
    def kept_out(self) -> set[str]:
        """A plain folder takes the projects below it along, unless it is the home, where stray conversations are."""
        chosen, home = self.with_all_names(self._chosen), os.path.realpath(os.path.expanduser("~"))
        plain = [name for name in chosen if os.path.isabs(name) and not is_within(home, name)]
        below = {each["name"] for each in self.checkouts.all.values() if any(is_within(each["path"], p) for p in plain)}
        return chosen | self.with_all_names(below)

    def shown_as_kept_out(self) -> list[str]:
        """Each under the name that it has now."""
        left = {each["name"] for checkout in self.checkouts.all.values() for each in checkout["earlier"]}
        return sorted((self.kept_out & self._in_use) | (self._chosen - left))

    @cached_property
    def of_teams(self) -> set[str]:
        contexts = Contexts(self._folders)
        known = projects.known(self._folders, even_if_gone=True) if contexts.teams else []
        return self.with_all_names({project.name for project in known if contexts.of(project)})

    def with_all_names(self, names: set[str]) -> set[str]:
        """Add the names that these projects had before, or have got since."""
        found = {*names, *map(self.here, names)}
        for checkout in self.checkouts.all.values():
            earlier = {left["name"] for left in checkout["earlier"]}
            if checkout["name"] in found or earlier & names:
                found |= {checkout["name"], *(earlier - self._in_use)}
        return found

    def _own(self, name: str) -> str | None:
        if (folder := _FOLDER.fullmatch(name)) and folder["checkout"] in self.checkouts.all:
            return self.checkouts.all[folder["checkout"]]["name"]
        if name in self._in_use:
            return name
        return next(iter(heirs)) if len(heirs := self._heirs.get(name, ())) == 1 else None

    @cached_property
    def _in_use(self) -> set[str]:
        return {checkout["name"] for checkout in self.checkouts.all.values()}

    @cached_property
    def _folder_ids(self) -> dict[str, str]:
        return {each["name"]: key for key, each in self.checkouts.all.items() if each["name"] == each["path"]}

    @cached_property
    def _heirs(self) -> dict[str, set[str]]:
        """By a name that is not a folder's: the projects that have left it."""
        found: dict[str, set[str]] = {}
        for checkout in self.checkouts.all.values():
            for left in checkout["earlier"]:
                if left["name"] != checkout["path"]:
                    found.setdefault(left["name"], set()).add(checkout["name"])
        return found


def _renamed(row: dict[str, Any], rename: Callable[[str], str]) -> dict[str, Any]:
    found: dict[str, Any] = {
        field: rename(row[field]) for field in _NAMING if row.get(field, GENERAL) not in (GENERAL, "")
    }
    if row.get("worked_in"):
        found["worked_in"] = list(dict.fromkeys(map(rename, row["worked_in"])))
    return found
