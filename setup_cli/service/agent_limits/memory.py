"""The reading tools' view of memory, for a caller that is kept to its project."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from setup_cli.base import projects
from setup_cli.base.errors import MemstoreError
from setup_cli.memory.model import GENERAL, TASK, Selection
from setup_cli.memory.tasks import record
from setup_cli.memory.types import Brief, BriefingMemory, Episode, Session, Topic
from setup_cli.service.agent_limits import tasks
from setup_cli.service.agent_limits.limits import Limits


@dataclass
class LimitedMemory:
    """Every read goes through one of these methods, so no tool can skip the limits. Writes pass through."""

    inner: BriefingMemory
    limits: Limits
    here: projects.Project
    notify: Callable[[str], None]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.inner, name)

    def get(self, episode_id: str) -> Episode | None:
        if not (episode := self.inner.get(episode_id)):
            return None
        if not self.limits.shows(episode):
            raise MemstoreError(self.limits.notice("That memory is another project's"))
        return self._seen(episode)

    def search(self, query: str, projects: Sequence[str] | None, limit: int) -> list[Episode]:
        found = [each for names in self._within(projects) for each in self.inner.search(query, names, limit)]
        if projects is None and not self.limits.reads_everything:
            found.sort(key=lambda episode: -episode.get("score", 0))
        return self._shown(found)[:limit]

    def newest(self, selection: Selection, limit: int) -> list[Episode]:
        found = []
        for names in self._within(selection.projects):
            found += self.inner.newest(selection.but(projects=names), limit)
        return self._shown(sorted(found, key=lambda episode: episode["created_at"], reverse=True))[:limit]

    def topics(self) -> list[Topic]:
        """A subject has no date, and is no project."""
        every = self.inner.topics()
        shown = [topic for topic in every if not topic["active_at"] or self.limits.may_read(topic["name"])]
        if len(shown) < len(every):
            self._say_that_it_is_narrowed()
        return shown

    def brief(self, names: Sequence[str], *, refresh: bool) -> Brief:
        """A subject's brief draws on every project, and so does its summary."""
        whole = self.inner.brief(names, refresh=refresh)
        sections = {heading: list(filter(self.limits.shows, found)) for heading, found in whole["sections"].items()}
        if sections == whole["sections"] and (names[0] in self.here.names or self._cites_only_shown(whole)):
            return whole
        self._say_that_it_is_narrowed()
        return {**whole, "summary": [], "sections": {heading: found for heading, found in sections.items() if found}}

    def sessions(self, selection: Selection, limit: int) -> list[Session]:
        """For the tools that go on with one, and so write to it."""
        found = self.inner.sessions(selection, limit)
        if not all(self.limits.may_write(session["project"]) for session in found):
            raise MemstoreError(self.limits.notice("That session is another project's", of_a_write=True))
        return found

    def _within(self, wanted: Sequence[str] | None) -> list[Sequence[str] | None]:
        """One list of names for each project, since no team's server is to hear another's."""
        if wanted is not None or self.limits.reads_everything:
            return [wanted]
        self._say_that_it_is_narrowed()
        named = [project.names for project in self.limits.named_projects()]
        return [(*self.limits.project.read_names, GENERAL), *named]

    def _shown(self, found: list[Episode]) -> list[Episode]:
        """They are from projects that may be read. Only a task can belong elsewhere."""
        distinct = {episode["id"]: episode for episode in found}.values()
        return [self._seen(each) for each in distinct if each["kind"] != TASK or self.limits.shows(each)]

    def _seen(self, episode: Episode) -> Episode:
        if episode["kind"] != TASK or episode["project"] != GENERAL:
            return episode
        task = tasks.seen(self.limits, record.read(episode))
        return record.with_state({**episode, "text": task.words}, task)

    def _cites_only_shown(self, brief: Brief) -> bool:
        cited = [self.inner.get(source) for point in brief["summary"] for source in point["sources"]]
        return self.limits.reads_everything or all(each and self.limits.shows(each) for each in cited)

    def _say_that_it_is_narrowed(self) -> None:
        self.notify(self.limits.notice("Other projects were left out"))
