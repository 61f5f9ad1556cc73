"""All of a person's memory as one: each project's part goes to its own context, and reads are merged.

The embedded store always takes part. It holds what is general, and what a project knew before it joined a team.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from setup_cli import projects
from setup_cli.contexts import Contexts, Team
from setup_cli.errors import MemstoreError
from setup_cli.memory import digest, stores
from setup_cli.memory.model import GENERAL, TEAM, Selection

if TYPE_CHECKING:
    from setup_cli.memory.model import Episode, Memory
    from setup_cli.paths import Folders


class Router:
    def __init__(
        self, folders: Folders, here: projects.Project, notify: Callable[[str], None], *, agent_waits: bool = False
    ) -> None:
        """`notify` gets a sentence whenever a team's server could not do its part."""
        self._folders = folders
        self._here = here
        self._notify = notify
        self._agent_waits = agent_waits
        self._contexts = Contexts(folders)

    def team_of(self, project: str) -> Team | None:
        if project == GENERAL or not self._contexts.teams:
            return None
        return self._contexts.of(self._here if project in self._here.names else projects.named(self._folders, project))

    def remember(self, statement: Episode) -> None:
        is_for_team = statement["audience"] == TEAM
        if team := self.team_of(self._here.name if is_for_team else statement["project"]):
            self._open(team).remember(statement)
        elif is_for_team:
            raise MemstoreError("This project has no team, so nothing was stored. `memstore join` joins one.")
        else:
            with stores.local(self._folders) as local:
                local.remember(statement)
            digest.refresh(self._folders)

    def put(self, episodes: Sequence[Episode]) -> int:
        new = 0
        teams = {project: self.team_of(project) for project in {episode["project"] for episode in episodes}}
        for team in set(teams.values()):
            share = [episode for episode in episodes if teams[episode["project"]] is team]
            if team:
                new += self._open(team).put(share)
            else:
                with stores.local(self._folders) as local:
                    new += local.put(share)
                digest.refresh(self._folders)
        return new

    def get(self, episode_id: str) -> Episode | None:
        return next((episode for memory in self._each(None) if (episode := memory.get(episode_id))), None)

    def search(self, query: str, projects: Sequence[str] | None, limit: int) -> list[Episode]:
        found = [episode for memory in self._each(projects) for episode in memory.search(query, projects, limit)]
        return list(_once_each(sorted(found, key=lambda episode: -episode.get("score", 0))))[:limit]

    def newest(self, selection: Selection, limit: int) -> list[Episode]:
        found = [episode for memory in self._each(selection.projects) for episode in memory.newest(selection, limit)]
        return list(_once_each(sorted(found, key=lambda episode: episode["created_at"], reverse=True)))[:limit]

    def export(self, selection: Selection) -> Iterator[Episode]:
        return _once_each(itertools.chain.from_iterable(m.export(selection) for m in self._each(selection.projects)))

    def count(self, selection: Selection) -> int:
        return sum(memory.count(selection) for memory in self._each(selection.projects))

    def forget(self, selection: Selection) -> int:
        try:
            return sum(memory.forget(selection) for memory in self._each(selection.projects))
        finally:  # A team's server can fail after the embedded store has done its part.
            digest.refresh(self._folders)

    def _each(self, names: Sequence[str] | None) -> Iterator[Memory]:
        """A server hears nothing about a project that does not use it, not even its name."""
        with stores.local(self._folders, create=False) as local:
            yield local
        teams = self._contexts.teams if names is None else filter(None, [self.team_of(names[0])])
        yield from map(self._open, teams)

    def _open(self, team: Team) -> Memory:
        # Imported here, so that someone with no team never pays for the HTTP client.
        from setup_cli.memory.team import client, sync

        manner = sync.AGENT_WAITING if self._agent_waits else sync.TERMINAL
        return client.TeamMemory(self._folders, team, manner, self._notify)


def _once_each(episodes: Iterable[Episode]) -> Iterator[Episode]:
    """What was exported from here and imported into a team is in both."""
    seen = set()
    for episode in episodes:
        if episode["id"] not in seen:
            seen.add(episode["id"])
            yield episode
