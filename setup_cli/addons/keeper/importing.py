"""Brings memory-keeper's folder into the embedded store. Nothing of it goes to a team's server."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from setup_cli.addons.keeper import identity, layout
from setup_cli.addons.keeper.matching import Matcher
from setup_cli.addons.keeper.records import Entry
from setup_cli.addons.keeper.tree import Tree
from setup_cli.base import clock, projects
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.memory import episodes, stores
from setup_cli.memory.engine import Engine
from setup_cli.memory.forgetting import erasure_flags
from setup_cli.memory.forgetting.tombstones import GAP
from setup_cli.memory.model import CORRECTION, GENERAL, INSIGHT, STATED_KINDS, SUMMARY, SUMMARY_HEADING, TASK, Selection
from setup_cli.memory.tasks import naming, record
from setup_cli.memory.types import Episode

# The source of an entry that another store's copy holds.
_FROM_A_COPY = "Markdown copy"


@dataclass
class Outcome:
    # By what memory-keeper calls them: insight, summary, task or correction.
    new: Counter[str] = field(default_factory=Counter)
    updated: int = 0
    known: int = 0
    forgotten: int = 0
    projects: set[str] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)


def run(folders: Folders, tree: Tree, chosen: Mapping[str, str]) -> Outcome:
    with stores.local(folders) as local, local.transaction():
        plan = _Plan(local, tree, matcher := Matcher(folders, chosen), set(chosen.values()))
        if unused := ", ".join(sorted(matcher.unused_choices)):
            raise MemstoreError(f"Nothing was imported: {tree.root} has no project called {unused}. Correct --project.")
        for episode in plan.to_write:
            local.write(episode)
        for session, kept in plan.rewritten.items():
            local.drop_all_but(Selection(session=session), kept)
        erasure_flags.note(local.database)  # So that the Markdown copy drops them too.
        projects.expect(folders, [name for name in plan.outcome.projects if name.startswith(projects.BY_FOLDER_NAME)])
    return plan.outcome


def has_news(folders: Folders, tree: Tree) -> bool:
    with stores.local(folders, create=False) as local:
        return bool(_Plan(local, tree, Matcher(folders, {}), set()).outcome.new)


class _Plan:
    """What an import would change. It only reads."""

    def __init__(self, local: Engine, tree: Tree, matcher: Matcher, chosen: set[str]) -> None:
        self.outcome = Outcome(problems=list(tree.problems))
        self.to_write: list[Episode] = []
        # The ids that each summary now has, by its session.
        self.rewritten: dict[str, set[str]] = {}
        self._local, self._tree, self._matcher, self._chosen = local, tree, matcher, chosen
        self._source = identity.source(tree.root)
        self._tombstones = local.tombstones()
        self._by_slug: dict[str, record.Task] = {}
        self._seen: set[object] = set()
        self._tasks()
        self._projects()

    def _projects(self) -> None:
        of_folder: dict[str, str] = {}
        # A project's own files first: an entry of ours is there as well as in its task's notes.
        for file in sorted(self._tree.entries, key=lambda file: file.lower().startswith(layout.TASKS)):
            for line, episode in self._entries(file, of_folder):
                sort = episode["kind"] if episode["kind"] in (CORRECTION, SUMMARY) else INSIGHT
                self._keep(episode, sort, f"{file}, line {line}")
        for file, paragraphs in self._tree.summaries.items():
            folder = file.partition("/")[0]
            self._summary(file, paragraphs, of_folder.get(folder) or self._matcher.of_name(folder))

    def _tasks(self) -> None:
        here = {task.id: task for task in record.stored_in(self._local)}
        has_active = any(task.status == record.ACTIVE for task in here.values())
        for task_id, theirs in zip(identity.of_tasks(self._tree), self._tree.tasks, strict=True):
            at, source = theirs.at or self._saved_at(layout.PENDING), _FROM_A_COPY if theirs.mark else self._source
            task = record.Task(task_id, f"{theirs.title}\n{theirs.description}", source, at)
            named = [self._matcher.of_name(repo, theirs.cwd) for repo in theirs.repos]
            task.projects = list(filter(None, dict.fromkeys(named or [self._matcher.of_cwd(theirs.cwd)])))
            self.outcome.projects.update(task.projects)
            for slug in (layout.keepers_slug(theirs.title), naming.slug_of(theirs.title)):
                self._by_slug.setdefault(slug, task)
            if known := here.get(task_id):  # What was done here since stands.
                task.status, task.periods = known.status, known.periods
                task.projects = list(dict.fromkeys(map(self._matcher.placed, known.projects)))
            elif theirs.status == record.ACTIVE and not has_active:
                task.start(clock.now())
            # An empty period records that it was found done, so that reopening it here outlasts the next import.
            if theirs.status == record.DONE != task.status and all(start != end for start, end in task.periods):
                task.stop(now := clock.now(), record.DONE)
                task.periods.append((now, now))
            if self._is_forgotten(task.episode(), task.words):
                continue
            has_active |= task.status == record.ACTIVE
            self._keep(task.episode(), TASK, f"{layout.PENDING}, line {theirs.line}")

    def _entries(self, file: str, of_folder: dict[str, str]) -> Iterator[tuple[int, Episode]]:
        entries, folder = self._tree.entries[file], file.rpartition("/")[0]
        kind, task = INSIGHT, None
        if folder.lower() == layout.CONFIG:
            kind, homes = CORRECTION, [GENERAL] * len(entries)
        elif folder.lower().partition("/")[0] == layout.TASKS:
            task = self._by_slug.get(folder.lower().partition("/")[2])
            otherwise = task.projects[0] if task and task.projects else projects.NONE.name
            homes = [self._matcher.of_note(entry) or otherwise for entry in entries]
        else:
            of_folder[folder], homes = self._matcher.of_entries(folder, entries)
        for key, entry, project in zip(identity.of_records(file, entries), entries, homes, strict=True):
            its_task = task or self._by_slug.get(entry.tags.get("from task", "?"))
            source, at = _FROM_A_COPY if entry.mark else self._source, entry.at or self._saved_at(file)
            session = its_task.session if its_task else ""
            episode = episodes.new(key, entry.text, _kind(entry, kind), project, source=source, session=session, at=at)
            yield entry.line, episode

    def _summary(self, file: str, paragraphs: list[str], project: str) -> None:
        """Import a summary. Its file is rewritten whole, so a paragraph that has left it goes."""
        session, at = f"keeper:{episodes.stable_id(self._source, file.lower())}", self._saved_at(file)
        wanted = {identity.of_paragraph(file, text): text for text in paragraphs}
        for key, text in wanted.items():
            episode = episodes.new(key, text, "fact", project, source=self._source, session=session, at=at)
            self._keep(episode, SUMMARY, file)
        self.rewritten[session] = set(wanted)

    def _keep(self, episode: Episode, sort: str, where: str) -> None:
        outcome = self.outcome
        try:
            text = episodes.clean(episode["text"])
        except MemstoreError as error:
            outcome.problems.append(f"{where}: {error}")
            return
        # One project can have two folders, with the same entry in both.
        keys = {episode["id"], (episode["project"], episode["kind"], text, episode["created_at"])}
        is_repeated, known = bool(keys & self._seen), self._local.get(episode["id"])
        self._seen |= keys
        if is_repeated or not text or (not known and self._is_forgotten(episode, text)):
            return
        episode = {**episode, "text": self._tombstones.cut({**episode, "text": text})}
        if not known:
            outcome.new[sort] += 1
        else:
            may_move = known["project"].startswith(projects.BY_FOLDER_NAME) or episode["project"] in self._chosen
            revised: Episode = {**known, "text": episode["text"]}
            if episode["kind"] == TASK:
                revised = record.with_state(revised, record.read(episode))
            if may_move:
                revised["project"] = episode["project"]
            if episode["source"] == _FROM_A_COPY or revised == known:
                outcome.known += 1
                outcome.projects.add(known["project"])
                return
            outcome.updated += 1
            episode = revised
        outcome.projects.add(episode["project"])
        self.to_write.append(episode)

    def _is_forgotten(self, episode: Episode, words: str) -> bool:
        left = self._tombstones.cut({**episode, "text": words})
        is_all_cut = GAP in left and not any(map(str.isalnum, left.replace(GAP, "")))
        is_forgotten = is_all_cut or self._tombstones.cover(episode)
        self.outcome.forgotten += is_forgotten
        return is_forgotten

    def _saved_at(self, file: str) -> str:
        path = self._tree.root / file
        return clock.stamp(path.stat().st_mtime) if path.exists() else clock.now()


def _kind(entry: Entry, usual: str) -> str:
    if entry.text.partition("\n")[0].lower().endswith(SUMMARY_HEADING):
        return SUMMARY
    return entry.tags["type"] if entry.mark and entry.tags.get("type") in STATED_KINDS else usual
