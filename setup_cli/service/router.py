"""All of a person's memory as one: each project's part goes to its own context, and reads are merged.

The embedded store always takes part. It holds what is general, and what a project knew before it joined a team.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from setup_cli import backends
from setup_cli.backends.team import copy, names
from setup_cli.backends.types import RoutedMemory
from setup_cli.base import projects, settings
from setup_cli.base.contexts import Contexts, Team
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project
from setup_cli.base.projects.names import reach, split
from setup_cli.memory import briefs, revising, stores
from setup_cli.memory.engine import Engine, unforgotten
from setup_cli.memory.episodes import with_origin
from setup_cli.memory.learning import schema
from setup_cli.memory.llm import endpoint
from setup_cli.memory.model import CONVERSATION, GENERAL, PROPOSED, STATED_KINDS, SUGGESTION, TEAM, Selection
from setup_cli.memory.types import (
    Brief,
    Briefer,
    BriefingMemory,
    Changes,
    Episode,
    Facets,
    Filter,
    Found,
    Kept,
    Memory,
    Move,
    Rating,
    Recall,
    Report,
    Revision,
    Session,
    Topic,
)
from setup_cli.service import changes, code_files, meaning, quotations, repeats
from setup_cli.state import staleness

if TYPE_CHECKING:
    from setup_cli.backends.team.memory import TeamMemory

_MOST_PASSED = 50
# Two ids that share so many characters are too unlikely to look for.
_TELLING_START = 8
_SERVERS_LIMIT = 10_000


def routed(
    folders: Folders,
    here: Project,
    notify: Callable[[str], None],
    *,
    agent_waits: bool = False,
    local_only: bool = False,
) -> RoutedMemory:
    """Return the merged memory. `notify` is told whenever a server fails."""
    router = _Router(folders, Contexts(folders), here, notify, agent_waits)
    if local_only:
        router.contexts.hide_joined()
    return backends.extended(folders, router, notify, agent_waits=agent_waits)


@dataclass
class _Router:
    folders: Folders
    contexts: Contexts
    here: Project
    notify: Callable[[str], None]
    agent_waits: bool
    _opened: dict[str, "TeamMemory"] = field(default_factory=dict)

    def project_named(self, name: str) -> Project:
        near = (each for each in (self.here, self.here.parent) if each and name in each.names)
        return next(near, None) or projects.named(self.folders, name)

    def team_of(self, project: str) -> Team | None:
        return self.contexts.of(self.project_named(project)) if self.contexts.teams and project != GENERAL else None

    def remember(self, statement: Episode) -> Kept:
        is_for_team = statement["audience"] == TEAM
        team = self._use_team(self.here.name if is_for_team else statement["project"])
        if is_for_team and not team:
            raise MemstoreError("This project has no team, so nothing was stored. `memstore join` joins one.")
        statement = self._from_here(statement)
        with nullcontext(self._open(team)) if team else stores.local(self.folders) as memory:
            if named := statement.get("replaces"):
                _require_replaceable(memory.get(named), statement, team.person if team else "")
            kept = memory.remember(statement)
        changes.announce(self.folders)
        return kept

    def put(self, episodes: Sequence[Episode], *, even_if_forgotten: bool = False) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for project in dict.fromkeys(episode["project"] for episode in episodes):
            batch = [self._from_here(episode) for episode in episodes if episode["project"] == project]
            if self.team_of(project) and not even_if_forgotten:  # Its server has not heard what was forgotten here.
                with stores.local(self.folders, create=False) as local:
                    forgotten = local.tombstones()
                    given, batch = len(batch), [kept for each in batch if (kept := unforgotten(each, forgotten))]
                counts["forgotten"] += given - len(batch)
            with self._writing_to(project) as memory:
                counts.update(memory.put(batch, even_if_forgotten=even_if_forgotten))
        return counts

    def move(self, move: Move) -> int:
        """Move memories in the embedded store, and in the target project's team."""
        with stores.local(self.folders) as local:
            count = local.move(move)
        if (team := self._use_team(move["into"])) and (held := _listed_by(self._open(team), move["projects"])):
            for entry in held:
                names.note_use(self.folders, team, split(entry)[2])
            count += self._open(team).move({**move, "projects": held})
        changes.announce(self.folders)
        return count

    def capture(self, notes: Sequence[Episode], replacing: str | None = None) -> None:
        """Store one conversation's notes, in its own project."""
        project = notes[0].get("said_in", notes[0]["project"]) if notes else self.here.name
        with self._writing_to(project) as memory:
            memory.capture([self._from_here(note) for note in notes], replacing)

    def record(self, report: Report, turns: Sequence[Episode]) -> None:
        with self._writing_to(report["project"]) as memory:
            checkout = self.here.checkout if report["project"] == self.here.name else ""
            memory.record({"checkout": checkout, **report}, turns)

    def record_recalls(self, report: Report) -> None:
        with self._writing_to(report["project"]) as memory:
            memory.record_recalls(report)

    def revise(self, revision: Revision) -> Kept:
        """Change it wherever it is: a memory that was imported into a team is also in the embedded store."""
        changed: list[Kept] = []
        try:
            for memory in self._holders(Selection(id=revision["id"])):
                if before := memory.get(revision["id"]):
                    is_leaving = "project" in revision and self._would_leave(memory, before, revision["project"])
                    changed.append(
                        self._bring_home(memory, before, revision) if is_leaving else memory.revise(revision)
                    )
        finally:
            changes.announce(self.folders)
            code_files.forget(self.folders)
        if not changed:
            raise MemstoreError(f"No memory has the id {revision['id']}. It may just have been forgotten.")
        return changed[-1]

    def browse(self, wanted: Filter, limit: int) -> Found:
        parts = []
        for memory in self._each(wanted.get("projects")):
            parts.append(memory.browse(wanted, limit))
            if isinstance(memory, Engine) and not (wanted := _left_to_ask(memory, wanted)):
                break
        found = [episode for part in parts for episode in part["results"]]
        found.sort(key=lambda episode: (episode.get("score", 0), episode["created_at"]), reverse=True)
        stale, distinct = self._stale(wanted.get("projects")), repeats.once_each(found)
        return {
            "results": [staleness.with_sentence(episode, stale) for episode in distinct[:limit]],
            "total": sum(part["total"] for part in parts) - (len(found) - len(distinct)),
        }

    def facets(self) -> Facets:
        parts = [memory.facets() for memory in self._each(None)]
        return {
            "projects": sorted({name for part in parts for name in part["projects"]}),
            "kinds": sorted({name for part in parts for name in part["kinds"]}),
            "agents": sorted({name for part in parts for name in part["agents"]}),
        }

    def starting_with(self, start: str, field: Literal["id", "session"]) -> list[str]:
        """Servers hear only a start that is too short to tell them much, or that fits nothing on this machine."""
        found: set[str] = set()
        for memory in self._each(None):
            found.update(memory.starting_with(start, field))
            if start in found or (found and len(start) >= _TELLING_START):
                break
        return sorted(found)

    def recalls(self, selection: Selection, limit: int) -> list[Recall]:
        """No server is asked about a memory or a conversation that this machine's own store has."""
        with stores.local(self.folders, create=False) as local:
            found = local.recalls(selection, limit)
            is_local = bool(local.get(selection.id) if selection.id else found)
        for team in self.contexts.teams:
            if is_local:
                with copy.opened(self.folders, team) as held:
                    found += held.recalls(selection, limit)
            else:
                found += self._open(team).recalls(selection, limit)
        return sorted(found, key=lambda each: each["created_at"], reverse=True)[:limit]

    def rate(self, rating: Rating) -> str | None:
        with self._writing_to(rating["projects"][0]) as memory:
            return memory.rate(rating)

    def sessions(self, selection: Selection, limit: int) -> list[Session]:
        found: list[Session] = []
        for memory in self._each(selection.projects):
            found += memory.sessions(selection, limit)
            if found and selection.session:
                break
        return sorted(found, key=lambda session: session["active_at"], reverse=True)[:limit]

    def advice(self, query: str, projects: Sequence[str]) -> list[Episode]:
        return [piece for memory in self._each(projects) for piece in memory.advice(query, projects)]

    def topics(self) -> list[Topic]:
        found = [topic for briefer in self._briefers(None) for topic in briefer.topics()]
        latest = {topic["name"]: topic for topic in sorted(found, key=lambda topic: topic["active_at"])}
        return sorted(latest.values(), key=lambda topic: topic["active_at"], reverse=True)

    def brief(self, names: Sequence[str], *, refresh: bool) -> Brief:
        parts = []
        for briefer in self._briefers(names if names[0] in self.here.names else None):
            if held := _listed_by(briefer, names):
                parts.append(briefer.brief(held, refresh=refresh))
        return briefs.merged(names[0], parts)

    def get(self, episode_id: str) -> Episode | None:
        found = next((episode for memory in self._each(None) if (episode := memory.get(episode_id))), None)
        return found and staleness.with_sentence(found, self._stale([found["project"]]))

    def search(self, query: str, projects: Sequence[str] | None, limit: int) -> list[Episode]:
        stale = self._stale(projects)
        # A fresh memory may pass those that are stale.
        most = limit + min(len(stale), _MOST_PASSED, max(0, _SERVERS_LIMIT - limit))
        found = [episode for memory in self._each(projects) for episode in memory.search(query, projects, most)]
        found = [staleness.with_sentence(episode, stale) for episode in found]
        found.sort(key=lambda episode: -episode.get("score", 0))
        teams = {team: self._open(team) for team in self._teams_to_read(projects)}
        found = repeats.once_each(found)[:limit]
        found = meaning.added(self.folders, teams, self.notify, query, projects, limit, found)
        return [staleness.with_sentence(episode, stale) for episode in found]

    def newest(self, selection: Selection, limit: int) -> list[Episode]:
        found = [episode for memory in self._each(selection.projects) for episode in memory.newest(selection, limit)]
        return repeats.once_each(sorted(found, key=lambda episode: episode["created_at"], reverse=True))[:limit]

    def export(self, selection: Selection) -> Iterator[Episode]:
        found = (episode for memory in self._holders(selection) for episode in memory.export(selection))
        return repeats.once_each_of_many(found) if self.contexts.teams else found

    def count(self, selection: Selection) -> int:
        return sum(memory.count(selection) for memory in self._holders(selection))

    def preview(self, selection: Selection, limit: int) -> Changes:
        parts = [memory.preview(selection, limit) for memory in self._holders(selection)]
        if quoting := repeats.once_each(quotations.beyond(self.folders, self.contexts.teams, selection, parts)):
            parts.append({"erased": [], "shortened": quoting, "restored": [], "counts": {"shortened": len(quoting)}})
        counts = sum((Counter(part["counts"]) for part in parts), Counter())
        return {
            "erased": [each for part in parts for each in part["erased"]][:limit],
            "shortened": [each for part in parts for each in part["shortened"]][:limit],
            "restored": [each for part in parts for each in part["restored"]][:limit],
            "counts": counts,
        }

    def forget(self, selection: Selection) -> int:
        count, teams = 0, self.contexts.teams
        try:
            # Quotations go first, since only the memory says which words are meant.
            to_tell = quotations.cut_from_teams(self.folders, teams, quotations.named_in_store(self.folders, selection))
            for memory in self._holders(selection):
                named = memory.get(selection.id) if selection.id and not isinstance(memory, Engine) else None
                if named and named["project"] == GENERAL and memory.count(selection):
                    texts = quotations.named_in_team(memory, selection)
                    quotations.cut_from_store(self.folders, texts)
                    others = [team for team in teams if self._open(team) is not memory]
                    to_tell |= quotations.cut_from_teams(self.folders, others, texts)
                count += (taken := memory.forget(selection))
                if named and taken:  # So that an old export does not bring it back here, once the team is left.
                    with stores.local(self.folders) as local, local.transaction():
                        local.tombstones().bury(named)
            for team in to_tell:
                self._open(team).send_cuts()
        finally:  # A team's server can fail after the embedded store has done its part.
            changes.announce(self.folders)
            code_files.forget(self.folders)
        return count

    def _would_leave(self, holder: Memory, memory: Episode, project: str) -> bool:
        """Whether a team's server holds it, and is not read where it is to apply. The embedded store always is."""
        is_shared = memory["audience"] == TEAM or memory.get("marked") == PROPOSED
        team = self.team_of(project)
        if isinstance(holder, Engine) or (team and self._open(team) is holder) or (is_shared and project == GENERAL):
            return False
        if is_shared:
            raise MemstoreError(f"Nothing was changed: that memory is the team's, and {project} does not use the team.")
        return True

    def _bring_home(self, team: Memory, memory: Episode, revision: Revision) -> Kept:
        """The server is not told where it goes."""
        team.revise({"id": memory["id"]})  # It has to be within reach.
        older = team.browse({"replaced_by": memory["id"]}, 1_000)["results"]
        with stores.local(self.folders) as local, local.transaction():
            for each in (*(each for each in older if each.get("version_of")), memory):
                local.write(each, is_revision=True)
            kept = revising.revise(local, revision)
        team.revise({"id": memory["id"], "has_left": True})
        return kept

    def _stale(self, project_names: Sequence[str] | None) -> dict[str, list[str]]:
        """This project is judged by this working tree, and any other by its main checkout."""
        found: dict[str, list[str]] = {}
        if project_names is None or project_names[0] not in (*self.here.names, GENERAL):
            for project in projects.known(self.folders):
                if project.name != self.here.name and (project_names is None or project.name in project_names):
                    found |= staleness.found_in(self.folders, project)
        return found | staleness.found_in(self.folders, self.here)

    def _from_here(self, episode: Episode) -> Episode:
        """Mark a memory of this project with this checkout, unless it has one."""
        is_ours = self.here.name in (episode["project"], episode.get("said_in")) and not episode.get("checkout")
        return with_origin(episode, {"checkout": self.here.checkout}) if is_ours else episode

    def _use_team(self, project: str) -> Team | None:
        """Return the project's team, and record that the project uses it."""
        if team := self.team_of(project):
            names.note_use(self.folders, team, self.project_named(project).name)
        return team

    def _team_to_read(self, project: str) -> Team | None:
        try:
            return self._use_team(project)
        except OSError:  # Reading needs no write access. The server then hears only the names that it knows.
            return self.team_of(project)

    @contextmanager
    def _writing_to(self, project: str) -> Iterator[Memory]:
        """Give the project's own back end, and announce the change afterwards."""
        team = self._use_team(project)
        with nullcontext(self._open(team)) if team else stores.local(self.folders) as memory:
            yield memory
        changes.announce(self.folders)

    def _each(self, project_names: Sequence[str] | None) -> Iterator[Memory]:
        """Yield the embedded store, then these projects' teams. No other server learns their names."""
        with stores.local(self.folders, create=False) as local:
            yield local
        yield from self._teams(project_names)

    def _briefers(self, project_names: Sequence[str] | None) -> Iterator[Briefer]:
        own_schema = schema.at(settings.load_for_host(self.folders).schema)
        with stores.local(self.folders, create=False) as local:
            yield briefs.Briefs(local, own_schema, has_model=endpoint.recorded(self.folders) is not None)
        yield from self._teams(project_names)

    def _teams(self, project_names: Sequence[str] | None) -> Iterator[BriefingMemory]:
        return map(self._open, self._teams_to_read(project_names))

    def _teams_to_read(self, project_names: Sequence[str] | None) -> Iterable[Team]:
        if project_names is None:
            return self.contexts.teams
        parent = self.here.parent
        teams = [self._team_to_read(project_names[0])]
        teams += [self._team_to_read(parent.name)] if parent and parent.name in project_names else []
        return filter(None, dict.fromkeys(teams))

    def _holders(self, selection: Selection) -> Iterator[Memory]:
        """Yield every store that may hold the selection, its project's former teams too."""
        wanted = selection.projects
        with stores.local(self.folders, create=False) as local:
            if wanted is None and (selection.id or selection.session):
                # Go by a session's turns: a team's conversation can leave a general memory here.
                clue = selection if selection.id else Selection(session=selection.session, kinds=[CONVERSATION])
                wanted = [episode["project"] for episode in local.newest(clue, 1)] or None
            yield local
        present = self._team_to_read(wanted[0]) if wanted else None
        for team in self.contexts.teams:
            if wanted is None or team is present or reach(wanted).keys() & names.used(self.folders, team):
                yield self._open(team)

    def _open(self, team: Team) -> "TeamMemory":
        # Imported here, so that someone with no team never pays for the HTTP client.
        from setup_cli.backends.team import sending
        from setup_cli.backends.team.memory import TeamMemory

        if team.key not in self._opened:
            policy = sending.AGENT_WAITING if self.agent_waits else sending.TERMINAL
            self._opened[team.key] = TeamMemory(self.folders, team, policy, self.notify)
        return self._opened[team.key]


def _listed_by(briefer: Briefer, wanted: Sequence[str]) -> list[str]:
    """Keep the names that it lists itself, so that a server is told no other."""
    listed = {topic["name"] for topic in briefer.topics()}
    return [name for name in wanted if split(name)[2] in listed]


def _left_to_ask(local: Engine, wanted: Filter) -> Filter:
    """Keep the embedded store's ids from servers: an id follows from a memory's words, so it can confirm a guess."""
    if local.get(wanted.get("replaced_by", "")):
        return {}
    if "session" in wanted and local.newest(Selection(session=wanted["session"], kinds=[CONVERSATION]), 1):
        return {}
    if "ids" not in wanted:
        return {"projects": None, **wanted}
    unknown = [key for key in wanted["ids"] if not local.get(key)]
    return {**wanted, "ids": unknown} if unknown else {}


def _require_replaceable(older: Episode | None, statement: Episode, person: str) -> None:
    places = (statement["project"], statement.get("said_in"))
    is_beside = older and older["audience"] == statement["audience"] and older["project"] in places
    if not (older and is_beside and older["author"] == person and older["kind"] in (*STATED_KINDS, SUGGESTION)):
        raise MemstoreError(
            f"Nothing was stored: {statement['replaces']} is not a statement of yours in {statement['project']}. "
            "To be rid of one that is kept elsewhere, forget it."
        )
