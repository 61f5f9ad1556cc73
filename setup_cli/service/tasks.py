"""Adds, starts and finishes tasks. Memories belong to one by their time, so no write names it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from setup_cli.addons import IMPORT_SOURCES
from setup_cli.base import clock, projects
from setup_cli.base.contexts import Contexts
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.base.text import one_line
from setup_cli.memory import episodes, notes, stores
from setup_cli.memory.engine import Engine
from setup_cli.memory.forgetting import derivations
from setup_cli.memory.model import BY_A_MODEL, CONVERSATION, GENERAL, STATED_KINDS, SUMMARY, TASK, Selection
from setup_cli.memory.tasks import naming, record, summaries
from setup_cli.memory.tasks.learned import KINDS, belongs_to
from setup_cli.memory.tasks.record import ACTIVE, DONE, PENDING, Task
from setup_cli.memory.types import Episode, Memory
from setup_cli.service import changes

MAX_TITLE = 200
MAX_WORDS = 8_000
_MOST_LEARNED = 10_000
_MOST_TURNS = 1_000


@dataclass
class Board:
    folders: Folders
    memory: Memory
    here: projects.Project
    source: str

    def tasks(self) -> list[Task]:
        with stores.local(self.folders, create=False) as local:
            return _stored(local)

    def add(self, title: str, description: str = "") -> Task:
        """Add a task, or return the open one with that title."""
        if not (title := one_line(episodes.clean(title, "title", MAX_TITLE))):
            raise MemstoreError("A task needs a title.")
        description = episodes.clean(description, "description", MAX_WORDS)
        with self._changing() as (local, tasks):
            same, now = open_with_title(tasks, title), clock.now()
            task = same[0] if same else Task(episodes.stable_id(TASK, title, now), title, self.source, now)
            task.description = description or task.description
            self._note_project(task)
            _save(local, task)
        return task

    def start(self, name: str) -> tuple[Task, Task | None]:
        """Start a task. Also return the one that this pauses."""
        with self._changing() as (local, tasks):
            task, now, paused = naming.meant(tasks, name), clock.now(), None
            for other in tasks:
                if other.status == ACTIVE and other is not task:
                    other.stop(now, PENDING)
                    _save(local, paused := other)
            task.start(now)
            self._note_project(task)
            _save(local, task)
        return task, paused

    def finish(self, name: str, closing: str = "") -> tuple[Task, list[Episode]]:
        """Finish a task and file its summaries. `closing` may name any project, so it goes in only one."""
        closing = episodes.clean(closing, "summary", MAX_WORDS)
        task = naming.meant(self.tasks(), name)
        # Read first, since a team's server must not be waited for with the store locked.
        learned, worked_in = self.learned(task), self._worked_in(task)
        with self._changing() as (local, tasks):
            task, now = naming.meant(tasks, task.id), clock.now()
            if task.status == DONE:
                raise MemstoreError(f"The task {task.title!r} is done already. Starting it again reopens it.")
            current = {
                name: self._current_name(name)
                for name in dict.fromkeys([*task.projects, *(episode["project"] for episode in learned), *worked_in])
            }
            task.projects = [name for name in dict.fromkeys(current.values()) if name != GENERAL]
            task.projects = task.projects or ([self.here.name] if closing else [])
            task.stop(now, DONE)
            home = self.here.name if self.here.name in task.projects else next(iter(task.projects), "")
            quotable = [episode for episode in learned if _may_quote(local, episode)]
            filed = [
                summaries.summary(
                    task,
                    project,
                    closing if project == home else "",
                    [episode for episode in quotable if current[episode["project"]] == project],
                    now,
                )
                for project in task.projects
            ]
            for summary in filed:
                if summary["project"] == self.here.name:
                    summary["checkout"] = self.here.checkout
                local.write(summary)
            _save(local, task)
        return task, filed

    def learned(self, task: Task) -> list[Episode]:
        """Return its memories, oldest first."""
        with stores.local(self.folders, create=False) as local:
            imported = local.newest(Selection(session=task.session, kinds=KINDS), _MOST_LEARNED)
        found = {episode["id"]: episode for episode in (*imported, *self._while_active(task, KINDS, _MOST_LEARNED))}
        return sorted(found.values(), key=lambda episode: episode["created_at"])

    def details(self, name: str) -> dict[str, Any]:
        task = naming.meant(self.tasks(), name)
        with stores.local(self.folders, create=False) as local:
            filed = list(local.export(Selection(session=task.session, kinds=[SUMMARY])))
        return {**naming.described(task), "learned": self.learned(task), "summaries": filed}

    def _worked_in(self, task: Task) -> list[str]:
        turns = self._while_active(task, [CONVERSATION], _MOST_TURNS)
        return [turn["project"] for turn in turns if notes.changed_files(turn["text"])]

    def _while_active(self, task: Task, kinds: Sequence[str], limit: int) -> list[Episode]:
        if not task.periods:
            return []
        own = {"", *(team.person for team in Contexts(self.folders).teams)}
        found = self.memory.newest(Selection(kinds=kinds, before=task.periods[-1][1] or None), limit)
        return [
            episode
            for episode in reversed(found)
            if episode["author"] in own and belongs_to(episode, task, IMPORT_SOURCES)
        ]

    def _note_project(self, task: Task) -> None:
        is_a_project = self.here.name not in (projects.NONE.name, os.path.realpath(os.path.expanduser("~")))
        if is_a_project and not set(self.here.names) & set(task.projects):
            task.projects.append(self.here.name)
            task.checkout = f"{task.checkout} {self.here.checkout}".strip()

    def _current_name(self, name: str) -> str:
        return self.here.name if name in self.here.names else projects.current_name(self.folders, name)

    @contextmanager
    def _changing(self) -> Iterator[tuple[Engine, list[Task]]]:
        with changes.to_the_store(self.folders) as local:
            tasks = _stored(local)
            for task in tasks:  # Settles a second active task for good.
                if task.periods:
                    _save(local, task)
            yield local, tasks


def open_with_title(tasks: list[Task], title: str) -> list[Task]:
    return [task for task in tasks if task.title.casefold() == title.casefold() and task.status != DONE]


def _stored(local: Engine) -> list[Task]:
    return naming.in_order(record.read_all(local.newest(Selection(kinds=[TASK]), record.MOST)))


def _save(local: Engine, task: Task) -> None:
    if BY_A_MODEL in task.source:  # The person has taken it up, so it no longer goes with the notes that it came from.
        task.source = "a conversation"
        derivations.link(local, derivations.FACT, task.id, [])
    local.write(task.episode())


def _may_quote(local: Engine, episode: Episode) -> bool:
    """Exclude what a server derived: it can erase that with its source, without telling us."""
    if not episode["author"]:
        return local.get(episode["id"]) is not None
    return episode["kind"] in STATED_KINDS and BY_A_MODEL not in episode["source"]
