"""The worker: started by a hook, it drains the queue and ends. One runs at a time."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from filelock import FileLock, Timeout

from setup_cli import files, log, paths
from setup_cli.capture import housekeeping, spool, status
from setup_cli.capture.progress import Progress
from setup_cli.capture.scribe import Scribe
from setup_cli.errors import MemstoreError
from setup_cli.memory import stores
from setup_cli.paths import Folders

if TYPE_CHECKING:
    from setup_cli.memory.model import Memory

DEADLINE_SECONDS = 120


@contextmanager
def exclusive(folders: Folders, patience: float = DEADLINE_SECONDS + 5) -> Iterator[None]:
    """Be the one worker, waiting for another to end."""
    try:
        with _lock(folders, patience):
            yield
    except Timeout as error:
        raise MemstoreError(f"Another memstore process has held {error.lock_file} for too long. Try again.") from error


def drain(folders: Folders) -> None:
    """Call it inside `exclusive`. If the store fails, the work stays queued and doctor learns why."""
    try:
        while waiting := spool.waiting(folders):
            with stores.local(folders) as memory:
                for path in waiting:
                    _handle(folders, memory, path)
    except (MemstoreError, OSError) as error:
        log.write(folders, "worker", str(error))
        status.record_worker(folders, str(error))
        raise
    status.record_worker(folders, None)


def _handle(folders: Folders, memory: Memory, path: str) -> None:
    stored = files.read_json(path)
    if stored.get("version", 0) > spool.VERSION:
        raise MemstoreError(f"{path} was queued by a newer memstore. Upgrade memstore.")
    item = cast("spool.Item", stored)
    try:
        progress = Progress.of(folders, item["host"], item["session"])
        if progress.last_item != os.path.basename(path):
            Scribe(folders, memory, progress, item).update()
            progress.last_item = os.path.basename(path)
            progress.save(folders)
    except (MemstoreError, OSError):
        raise
    except Exception as error:
        # One bad item must not block the rest. The conversation's next event reads the same transcript.
        log.write(folders, "worker", f"skipped an event: {log.describe(error)}")
    files.remove(path)


def _lock(folders: Folders, patience: float) -> FileLock:
    files.make_private_folder(folders.in_data("locks"))
    return FileLock(folders.in_data("locks", "worker.lock"), timeout=patience, mode=0o600)


def main(folders: Folders) -> None:
    # Every write is atomic and can be repeated, so stopping at any point is safe.
    deadline = threading.Timer(DEADLINE_SECONDS, os._exit, [1])
    deadline.daemon = True
    deadline.start()
    os.chdir(folders.data)  # Not to hold on to the repository's folder.
    try:
        # A hook that queued just as the last worker was ending has found the lock taken: look again after it.
        while spool.waiting(folders):
            with _lock(folders, patience=0):
                drain(folders)
                housekeeping.sweep(folders, time.time())
    except (MemstoreError, OSError):
        pass  # Another worker has the lock, or `drain` has recorded the cause.
    except Exception as error:
        log.write(folders, "worker", log.describe(error))


if __name__ == "__main__":
    main(paths.locate(started_by_host=True))
