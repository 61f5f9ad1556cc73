"""Opens a person's memory, for a command, a tool call or the worker."""

from collections.abc import Callable
from contextlib import suppress

from setup_cli.backends.types import RoutedMemory
from setup_cli.base.errors import CannotWrite
from setup_cli.base.locks import LockBusy
from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project
from setup_cli.service.router import routed
from setup_cli.state import forgetting, spool

_LOCK_TIMEOUT = 2


def open_memory(
    folders: Folders,
    here: Project,
    notify: Callable[[str], None],
    *,
    agent_waits: bool = False,
    local_only: bool = False,
) -> RoutedMemory:
    """Open memory, after finishing a pending project rename or an interrupted forget."""
    memory = routed(folders, here, notify, agent_waits=agent_waits, local_only=local_only)
    # A reader that cannot write goes on without. Whoever has the lock for longer is doing this very work.
    with suppress(CannotWrite, OSError, LockBusy):
        if not here.is_settled:
            from setup_cli.service import queue

            with spool.locked(folders, _LOCK_TIMEOUT):
                queue.drain(folders)
            if queue.has_work(folders):  # A hook that finds the lock taken starts no worker.
                spool.start_worker()
        if forgetting.is_unfinished(folders):
            from setup_cli.service import forget

            forget.finish(folders, memory, _LOCK_TIMEOUT)
    return memory
