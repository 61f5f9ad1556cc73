"""The queue from hooks to the worker: one owner-only file for each event, named in order of arrival."""

from __future__ import annotations

import sys

from setup_cli.base import files
from setup_cli.base.errors import MemstoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager
    from typing import IO

    from setup_cli.base.paths import Folders
    from setup_cli.base.settings import Settings
    from setup_cli.state.queued_event import Item, Wishes


VERSION = 1
MAX_ITEMS = 5_000
# The last line on a worker's stderr, which only doctor's probe reads.
WORKER_ENDED = "ended\n"

worker_errors: IO[bytes] | None = None
# This process is about to trade changes with the user's other machines, so it starts no worker for that.
will_exchange = False


def wishes(chosen: Settings, *, is_opening: bool) -> Wishes:
    """What an item asks of add-ons. The hook decides, since its environment can switch one off."""
    return {"wants_starter": is_opening and chosen.starter}


def put(folders: Folders, item: Item) -> None:
    queued = waiting(folders)
    if len(queued) >= MAX_ITEMS:
        from setup_cli.state import limits

        limits.reached(folders, limits.QUEUE)
        raise MemstoreError(f"The queue is full ({MAX_ITEMS:,} events). Run `memstore flush` to see why.")
    files.write_json(files.next_in_order(folder(folders), queued), item)


def folder(folders: Folders) -> str:
    return folders.in_data("queue")


def waiting(folders: Folders) -> list[str]:
    return files.list_files(folder(folders), ".json")


def lock_path(folders: Folders) -> str:
    return folders.in_data("locks", "worker.lock")


def locked(folders: Folders, lock_timeout: float = 125) -> AbstractContextManager[None]:
    """Be the one process that drains the queue. Draining uses no network, so nobody waits long for this."""
    from setup_cli.base.locks import held

    return held(lock_path(folders), lock_timeout)


def is_being_drained(folders: Folders) -> bool:
    """Whether a worker has the lock. A new one would only leave again, at several times the cost of a hook."""
    if sys.platform != "win32":
        try:
            with open(lock_path(folders), "rb") as lock:
                files.lock_now(lock.fileno(), shared=True)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False


def start_worker(module: str = "service.run_worker", *arguments: str) -> None:
    from setup_cli.base import processes  # Most events start none.

    processes.start_detached(processes.python_running(f"setup_cli.{module}", *arguments), errors=worker_errors)
