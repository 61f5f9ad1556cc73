"""Limits an agent's use of tasks, since they are recalled in every project."""

import copy
from typing import Any

from setup_cli import addons
from setup_cli.base import clock
from setup_cli.base.errors import MemstoreError
from setup_cli.base.projects import Project
from setup_cli.base.text import one_line
from setup_cli.memory import episodes, stores
from setup_cli.memory.model import GENERAL, TASK
from setup_cli.memory.tasks import naming, record
from setup_cli.memory.tasks.record import Task
from setup_cli.memory.types import Episode, Memory
from setup_cli.service import changes, tasks
from setup_cli.service.agent_limits.limits import Limits
from setup_cli.service.tasks import Board

_HOW_TO_ASK = "The user can ask for it here, naming the task, or run `memstore task` in a terminal of their own."
# The sources of tasks that no agent wrote.
_THE_USERS = ("terminal", *addons.IMPORT_SOURCES)


class LimitedBoard(Board):
    def __init__(self, limits: Limits, memory: Memory, here: Project) -> None:
        super().__init__(limits.folders, memory, here, limits.caller.name)
        self.limits = limits

    def tasks(self) -> list[Task]:
        return [seen(self.limits, task) for task in super().tasks() if self.limits.shows_task(task)]

    def details(self, name: str) -> dict[str, Any]:
        details = super().details(name)
        return details | {part: list(filter(self.limits.shows, details[part])) for part in ("learned", "summaries")}

    def add(self, title: str, description: str = "") -> Task:
        """Add a task. Unless the user asked for it, it is pending in this project alone."""
        title = one_line(episodes.clean(title, "title", tasks.MAX_TITLE))
        same = tasks.open_with_title(super().tasks(), title)
        if not title or self.limits.words.ask_to("add", title):
            return seen(self.limits, super().add(title, description))
        if own := [task for task in same if self.limits.shows_task(task)]:
            return seen(self.limits, own[0])
        text, now = f"{title}\n{episodes.clean(description, 'description', tasks.MAX_WORDS)}".strip(), clock.now()
        made = episodes.statement(text, self.here.name, source=self.source, kind=TASK, origin=self.here.origin())
        made = {**made, "id": episodes.stable_id(TASK, title, now), "session": self.limits.caller.session}
        with stores.local(self.folders) as local:
            local.put([made], even_if_forgotten=True)
        changes.announce(self.folders)
        return record.read(made)

    def start(self, name: str) -> tuple[Task, Task | None]:
        task = self._meant(name)
        others = [each for each in super().tasks() if each.status == record.ACTIVE and each.id != task.id]
        is_harmless = task.source.startswith(_THE_USERS) and all(map(self._is_only_here, [task, *others]))
        if not (is_harmless or self.limits.words.ask_to("start", task.title)):
            raise MemstoreError(f"Nothing was started: the active task reaches every project. {_HOW_TO_ASK}")
        task, paused = super().start(task.id)
        return seen(self.limits, task), paused

    def finish(self, name: str, closing: str = "") -> tuple[Task, list[Episode]]:
        task = self._meant(name)
        places = {*(each["project"] for each in self.learned(task)), *self._worked_in(task)} - {GENERAL}
        is_general = task.source.startswith(_THE_USERS) or task.periods  # Finishing would make it so.
        is_harmless = is_general and self._is_only_here(task) and all(map(self.limits.is_own, places))
        if not (is_harmless or self.limits.words.ask_to("done", task.title)):
            raise MemstoreError(f"Nothing was finished: that would reach other projects. {_HOW_TO_ASK}")
        task, filed = Board(self.folders, self.memory, self.here, self.source).finish(task.id, closing)
        return seen(self.limits, task), list(filter(self.limits.shows, filed))

    def _meant(self, name: str) -> Task:
        """Find a visible task, with its hidden projects."""
        shown = naming.meant(self.tasks(), name)
        return next(task for task in super().tasks() if task.id == shown.id)

    def _is_only_here(self, task: Task) -> bool:
        return all(map(self.limits.is_own, task.projects))


def seen(limits: Limits, task: Task) -> Task:
    """A copy, without the names of the projects that the caller may not read."""
    shown = copy.copy(task)
    shown.projects = list(filter(limits.may_read, task.projects))
    if task.projects and not shown.projects:
        shown.description = ""
    return shown
