"""Lets the add-on that reaches the user's other machines do so, and follows up on what it brings."""

from functools import partial

from setup_cli import addons
from setup_cli.base.paths import Folders
from setup_cli.state import spool

# Within the worker's deadline, with time left for the step that is under way.
_SECONDS = 35


def exchange(folders: Folders, *, waits: bool) -> list[str]:
    return addons.exchange(folders, partial(take_in, folders), _SECONDS, waits=waits)


def take_in(folders: Folders) -> None:
    """After another machine's changes are stored. They may include a forgetting."""
    from setup_cli.memory import stores
    from setup_cli.memory.forgetting import erasure_flags
    from setup_cli.memory.model import Selection
    from setup_cli.service import code_files, forget, late_arrivals, queue

    with spool.locked(folders):
        queue.drain(folders)
        late_arrivals.offer(folders)
        forget.drop_from_open_turns(folders, Selection(id=""), None)
    queue.catch_up(folders)  # A hook that found the lock taken has started no worker.
    with stores.local(folders) as local:
        if erasure_flags.is_owed(local.database):
            code_files.forget(folders)
            erasure_flags.finish(local.database)
