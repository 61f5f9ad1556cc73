"""The first steps of a memory command: find the project, open memory, read the text, and limit an agent."""

import functools
import os
from typing import TYPE_CHECKING

from setup_cli.backends.types import RoutedMemory
from setup_cli.base import paths, projects, user_text
from setup_cli.base.projects import Project
from setup_cli.cli.terminal import warn
from setup_cli.memory import episodes
from setup_cli.service import open_memory as service

if TYPE_CHECKING:
    from setup_cli.service.agent_limits.limits import Limits


def prepare_here() -> tuple[paths.Folders, Project]:
    """Create memstore's folders, and record the current checkout."""
    folders = paths.locate()
    paths.prepare(folders)
    return folders, projects.at(folders, os.getcwd())


def open_memory(folders: paths.Folders, here: Project) -> RoutedMemory:
    return service.open_memory(folders, here, functools.cache(warn))  # Once is enough for each notice.


def open_caught_up(*, to_write: bool) -> tuple[RoutedMemory, Project]:
    """Drain the queue, then open memory in the current project."""
    from setup_cli.service import queue

    folders = paths.locate()
    queue.catch_up(folders, to_write=to_write)
    here = projects.here(folders)
    return open_memory(folders, here), here


def limits_of_this_shell(folders: paths.Folders, here: Project) -> tuple["Limits | None", Project]:
    """Return an agent's limits (None in the user's terminal) and the project that it may write to."""
    if not paths.in_agent_shell:
        return None, here
    from setup_cli.service.agent_limits import callers
    from setup_cli.service.agent_limits.limits import Limits

    if not (caller := callers.of_shell(folders, here)):
        return None, here
    if (limits := Limits(folders, caller)).may_write(here.name):
        return limits, here
    warn(limits.notice("This folder's project is left alone", of_a_write=True))
    return limits, caller.project


def typed_or_piped(words: list[str]) -> str:
    """Join the words, or for `-` read stdin, which no shell has expanded."""
    return user_text.from_stdin(episodes.MAX_TEXT) if words == ["-"] else " ".join(words)
