"""The reading tools' view of memory, for a caller that is kept to its project."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from setup_cli.base import projects
from setup_cli.base.errors import MemstoreError
from setup_cli.memory.model import GENERAL, TASK, Selection
from setup_cli.memory.tasks import record
from setup_cli.memory.types import Brief, BriefingMemory, Episode, Filter, Found, Session, Topic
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

    def browse(self, wanted: Filter, limit: int) -> Found:
        found = self.inner.browse(wanted, limit)["results"]
        shown = [each for each in found if self.limits.shows(each)]
        return {"results": shown, "total": len(shown)}

    def topics(self) -> list[Topic]:
        """Leave out unreadable projects. A topic with no date is a subject, and stays."""
        every = self.inner.topics()
        shown = [topic for topic in every if not topic["active_at"] or self.limits.may_read(topic["name"])]
        if len(shown) < len(every):
            self._note_omission()
        return shown

    def brief(self, names: Sequence[str], *, refresh: bool) -> Brief:
        """Filter a brief. A subject's, and its summary, draw on every project."""
        whole = self.inner.brief(names, refresh=refresh)
        sections = {heading: list(filter(self.limits.shows, found)) for heading, found in whole["sections"].items()}
        if sections == whole["sections"] and (names[0] in self.here.names or self._cites_only_shown(whole)):
            return whole
        self._note_omission()
        return {**whole, "summary": [], "sections": {heading: found for heading, found in sections.items() if found}}

    def sessions(self, selection: Selection, limit: int) -> list[Session]:
        """Refuse another project's sessions, since the tools that ask write to them."""
        found = self.inner.sessions(selection, limit)
        if not all(self.limits.may_write(session["project"]) for session in found):
            raise MemstoreError(self.limits.notice("That session is another project's", of_a_write=True))
        return found

    def _within(self, wanted: Sequence[str] | None) -> list[Sequence[str] | None]:
        """Return each readable project's names apart, so that no team's server learns another's."""
        if wanted is not None or self.limits.reads_everything:
            return [wanted]
        self._note_omission()
        named = [project.names for project in self.limits.named_projects()]
        return [(*self.limits.project.read_names, GENERAL), *named]

    def _shown(self, found: list[Episode]) -> list[Episode]:
        """Drop repeats and hidden tasks. The rest is from readable projects."""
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

    def _note_omission(self) -> None:
        self.notify(self.limits.notice("Other projects were left out"))
