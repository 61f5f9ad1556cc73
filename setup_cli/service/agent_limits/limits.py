"""Which projects a caller may read and write: its own, and those that the user's words open to it."""

from contextlib import suppress
from functools import cached_property

from setup_cli.base import projects
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.base.projects import names
from setup_cli.memory.model import CONVERSATION, GENERAL, ME, TASK, Selection
from setup_cli.memory.tasks import record
from setup_cli.memory.types import Episode
from setup_cli.service import queue
from setup_cli.service.agent_limits.callers import Caller
from setup_cli.service.agent_limits.user_words import UserWords
from setup_cli.service.router import routed
from setup_cli.state import spool

# In every message that says why less was done than was asked.
KEPT_TO = "this conversation is kept to"
_TO_READ = 'naming the other ("look in the NAME project") or saying "search all my projects"'
_TO_WRITE = 'saying so ("remember for the NAME project that ...")'
_MOST_TURNS = 200
_LOCK_TIMEOUT = 5


class Limits:
    def __init__(self, folders: Folders, caller: Caller) -> None:
        self.folders = folders
        self.caller = caller
        self.project = caller.project

    @cached_property
    def words(self) -> UserWords:
        """Loaded only when a call asks for more than its project."""
        return self.words_in(self.caller.session)

    def words_in(self, session: str) -> UserWords:
        if not session:
            return UserWords([])
        self.catch_up()
        memory = routed(self.folders, self.project, lambda notice: None, agent_waits=True)
        selection = Selection(session=session, projects=self.project.names, kinds=[CONVERSATION])
        return UserWords(memory.newest(selection, _MOST_TURNS)[::-1])

    def catch_up(self) -> None:
        """Store the current prompt, which is still queued. If that fails, it permits nothing."""
        with suppress(MemstoreError, OSError):
            while spool.waiting(self.folders):
                with spool.locked(self.folders, _LOCK_TIMEOUT):
                    queue.drain(self.folders)

    def is_own(self, name: str) -> bool:
        return name in names.reach(self.project.names)

    def may_write(self, name: str) -> bool:
        return self.is_own(name) or self.words.name(projects.named(self.folders, name), to_write=True)

    def may_read(self, name: str) -> bool:
        if name == GENERAL or name in names.reach(self.project.read_names) or self.reads_everything:
            return True
        return self.words.name(self._known.get(name) or projects.Project(name, (name,)))

    @cached_property
    def reads_everything(self) -> bool:
        return self.words.open_every_project()

    def named_projects(self) -> list[projects.Project]:
        return [each for each in self._known.values() if not self.is_own(each.name) and self.words.name(each)]

    @cached_property
    def _known(self) -> dict[str, projects.Project]:
        return {project.name: project for project in projects.known(self.folders)}

    def shows(self, episode: Episode) -> bool:
        if episode["kind"] == TASK:  # It is kept as general, and belongs where it was taken up.
            return self.shows_task(record.read(episode))
        project, checkout = episode["project"], episode.get("checkout", "")
        if self.is_own(project):  # Another checkout may have had the same name.
            is_ours = names.hold(self.project.read_names, project, checkout, is_published=episode["audience"] != ME)
            return is_ours or self.reads_everything
        return self.may_read(project)

    def shows_task(self, task: record.Task) -> bool:
        """Whether the caller may see it. All see the active task."""
        is_near = task.status == record.ACTIVE or not task.projects or any(map(self.may_read, task.projects))
        return is_near or self.words.ask_for_all_tasks() or self.words.mean_task(task.title)

    def notice(self, what: str, *, of_a_write: bool = False) -> str:
        return (
            f"{what}: {KEPT_TO} {self.project.name}. The user can allow more by "
            f"{_TO_WRITE if of_a_write else _TO_READ}, or use `memstore` in a terminal of their own."
        )
