"""Where each project's memory lives: on this machine, or with a team or a ReMe that the user joined.

Hooks read this, so it is light. A project is local unless the user has said otherwise.
"""

from __future__ import annotations

import os
from zlib import crc32

from setup_cli.base import clock, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from setup_cli.base.paths import Folders
    from setup_cli.base.projects import Project
    from setup_cli.base.projects.checkouts import Earlier

LOCAL = "local"
EVERY_PROJECT = "all"
REME = "reme"


class Team:
    """One person's place in one org on one server."""

    def __init__(self, server: str, org: str, person: str, email: str, patterns: list[str], key: str = "") -> None:
        # The server's address, with no trailing slash and no /mcp.
        self.server = server
        self.org = org
        self.person = person
        self.email = email
        # Absolute folders, prefixes of remotes such as "github.com/acme", or EVERY_PROJECT.
        self.patterns = patterns
        # Names the folder of its queue and its local copy, so work never passes to another person or org.
        self.key = key or _digest(server, org, person)

    @property
    def name(self) -> str:
        return f"{self.server.partition('://')[2]}/{self.org}"

    @property
    def context(self) -> str:
        """What a queued event is marked with."""
        return self.key

    def fit(self, project: Project) -> int:
        return _fit(self.patterns, project)

    def covers_remote(self, name: str) -> bool:
        return not os.path.isabs(name) and any(_is_under(name, pattern) for pattern in self.patterns)


class Reme:
    """A ReMe server. It has no people, so there is no sign-in, and a machine uses one at most."""

    def __init__(self, server: str, patterns: list[str], key: str = "") -> None:
        self.server = server
        self.patterns = patterns
        self.key = key or _digest(REME, server)

    @property
    def name(self) -> str:
        return f"{REME}@{self.server.partition('://')[2]}"

    @property
    def context(self) -> str:
        return f"{REME}:{self.key}"

    @property
    def is_remote(self) -> bool:
        return self.server.startswith("https:")


Joined = Team | Reme


class Contexts:
    def __init__(self, folders: Folders) -> None:
        self._path = folders.in_data("contexts.json")
        stored = files.read_json(self._path)
        self.teams = [Team(**team) for team in stored.get("teams", ())]
        self.reme = Reme(**stored[REME]) if stored.get(REME) else None
        if folders.move:  # A folder that one covers has moved with the home folder.
            for context in self.joined:
                context.patterns = list(dict.fromkeys([*context.patterns, *map(folders.move.path, context.patterns)]))
        # From `context use`: a project's name, and LOCAL or a context's name. It outranks the patterns.
        self.chosen: dict[str, str] = stored.get("chosen", {})
        # The checkout in which each was chosen. A team goes with that one when it gets another name.
        self._chosen_in: dict[str, str] = stored.get("chosen_in", {})
        # By checkout: the team that it stopped using when a remote changed, until the user chooses again.
        self.lost: dict[str, str] = stored.get("lost", {})
        # What was said before this may have been meant to stay local.
        self.changed_at: str = stored.get("changed_at", "")

    def of(self, project: Project) -> Team | None:
        """Return the project's team. MEMSTORE_URL and MEMSTORE_ORG only choose among those that cover it."""
        if not project.folders:  # Known by name alone, or by nothing.
            return None
        if choice := self._choice(project):
            return next((team for team in self.teams if team.name == choice), None)
        covering = [team for team in reversed(self.teams) if team.fit(project)]
        return max(covering, key=lambda team: (_is_asked_for(team), team.fit(project)), default=None)

    def reme_of(self, project: Project) -> Reme | None:
        """Return the project's ReMe, unless a team's pattern covers it."""
        if not self.reme:
            return None
        if choice := self._choice(project):
            return self.reme if choice == self.reme.name else None
        is_a_teams = any(team.fit(project) for team in self.teams)
        return self.reme if _fit(self.reme.patterns, project) and not is_a_teams else None

    def used_by(self, project: Project) -> Joined | None:
        """The team or the ReMe that the project uses. None if it is local."""
        return self.of(project) or self.reme_of(project)

    def name_of(self, project: Project) -> str:
        joined = self.used_by(project)
        return joined.name if joined else LOCAL

    def team_key_of(self, project: Project) -> str:
        """Where the memories of a project's files go: to its team, or else to the embedded store."""
        team = self.of(project)
        return team.key if team else LOCAL

    @property
    def joined(self) -> list[Joined]:
        return [*self.teams, *filter(None, [self.reme])]

    def teams_at(self, server: str) -> list[Team]:
        return [team for team in self.teams if team.server == server]

    def with_key(self, key: str) -> Team | None:
        return next((team for team in self.teams if team.key == key), None)

    def hide_joined(self) -> None:
        """Make every project local, in this object alone. It must not be saved afterwards."""
        self.teams, self.reme = [], None

    def add(self, team: Team) -> None:
        """Replaces an earlier entry for the same server and org."""
        self.teams = [*(other for other in self.teams if other.name != team.name), team]

    def remove(self, names: set[str], known: Iterable[Project]) -> None:
        """Remove contexts. Their `known` projects become local, even if another pattern covers them."""
        theirs = [project for project in known if self.name_of(project) in names]
        self.teams = [team for team in self.teams if team.name not in names]
        self.reme = None if self.reme and self.reme.name in names else self.reme
        self.chosen = {
            project: LOCAL if choice in names else choice
            for project, choice in self.chosen.items()
            if choice not in names or self.teams or self.reme
        }
        self.chosen |= {project.name: LOCAL for project in theirs if self.name_of(project) != LOCAL}

    def choose(self, project: Project, choice: str) -> None:
        self.chosen[project.name], self._chosen_in[project.name] = choice, project.checkout
        self.lost = {key: team for key, team in self.lost.items() if key not in project.checkouts}

    def lost_by(self, project: Project) -> str | None:
        """The team that this checkout no longer uses, though the user has not said so."""
        team = self.lost.get(project.checkout)
        return team if any(each.name == team for each in self.teams) and not self.of(project) else None

    def note_chooser(self, project: Project) -> None:
        """Tie a pattern that is the project's name to this checkout, and so to no later clone."""
        self._chosen_in[project.name] = project.checkout

    def follow(self, project: Project) -> None:
        """After a rename, move the project's choice to its new name, and save."""
        before = self._stored()
        if (choice := self._inherited(project)) and project.name not in self.chosen:
            self.chosen[project.name], self._chosen_in[project.name] = choice, project.earlier[0][0]
        for key, left in project.earlier:
            if not left["is_moved"] and self._was_chosen_in(key, left):
                if self.chosen.get(left["name"]) != LOCAL:
                    self.chosen.pop(left["name"], None)
                for team in self.teams if left["name"] in self._chosen_in else ():
                    team.patterns = [pattern for pattern in team.patterns if pattern != left["name"]]
        if self._stored() != before:
            self.save(is_a_change=False)

    def save(self, *, is_a_change: bool = True) -> None:
        changed_at = clock.now() if is_a_change else self.changed_at
        files.write_json(self._path, {"version": 2, **self._stored(), "changed_at": changed_at}, durable=True)

    def _stored(self) -> dict[str, object]:
        return {
            "teams": [dict(vars(team)) for team in self.teams],
            "chosen": dict(self.chosen),
            "chosen_in": {name: key for name, key in self._chosen_in.items() if key and self._chosen_for(name)},
            "lost": self.lost,
            **({REME: vars(self.reme)} if self.reme else {}),
        }

    def _choice(self, project: Project) -> str | None:
        """Return the user's choice. Local holds for all checkouts of a name; a team follows its checkout."""
        choice, chooser = self.chosen.get(project.name), self._chosen_in.get(project.name)
        has_left = chooser in project.left_by if chooser else bool(project.left_by)
        if choice == LOCAL or (choice and not has_left):
            return choice
        return self._inherited(project) or (LOCAL if has_left and self._chosen_for(project.name) else None)

    def _inherited(self, project: Project) -> str | None:
        for key, left in project.earlier:
            choice = None if left["is_moved"] else self._chosen_for(left["name"])
            is_its_own = self._was_chosen_in(key, left) and not (left["has_joined"] or left["is_fresh_start"])
            if choice == LOCAL or (choice and is_its_own):
                return choice
        return None

    def _chosen_for(self, name: str) -> str | None:
        by_pattern = (team.name for team in self.teams if name in team.patterns and name in self._chosen_in)
        return self.chosen.get(name) or next(by_pattern, None)

    def _was_chosen_in(self, checkout: str, left: Earlier) -> bool:
        """The first format lacks the checkout, so there it holds only if no other project had the name."""
        chooser = self._chosen_in.get(left["name"])
        return chooser == checkout if chooser else left["takes_rest"]


def sign_in_path(folders: Folders, server: str) -> str:
    """The record of the sign-in to a server. It exists exactly while someone is signed in there."""
    readable = "".join(character if character.isalnum() else "-" for character in server.partition("://")[2])
    return folders.in_data("sign-ins", f"{readable[:100]}-{crc32(server.encode()):08x}.json")


def is_signed_in(folders: Folders, team: Team) -> bool:
    return os.path.exists(sign_in_path(folders, team.server))


def _is_asked_for(team: Team) -> bool:
    server, org = os.environ.get("MEMSTORE_URL", ""), os.environ.get("MEMSTORE_ORG", "")
    address = server.rpartition("://")[2].rstrip("/").removesuffix("/mcp")
    return bool(server or org) and address in ("", team.server.partition("://")[2]) and org in ("", team.org)


def _fit(patterns: list[str], project: Project) -> int:
    """The length of the longest pattern that covers the project; 0 if none does."""
    paths = (project.name, *project.aliases, *project.folders)
    fits = [len(pattern) + 1 for pattern in patterns if any(_is_under(path, pattern) for path in paths)]
    return max(fits, default=int(EVERY_PROJECT in patterns))


def _is_under(path: str, prefix: str) -> bool:
    return path == prefix or path.startswith((prefix.rstrip("/") + "/", prefix.rstrip(os.sep) + os.sep))


def _digest(*parts: str) -> str:
    from hashlib import sha256

    return sha256("\n".join(parts).encode()).hexdigest()[:16]
