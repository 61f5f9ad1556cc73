"""The process that a hook starts. It drains the queue, talks to the servers that were joined, and ends."""

from __future__ import annotations

import gc
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

if __name__ == "__main__":
    gc.disable()  # What is imported lives to the end, so no collection need look at it.

from setup_cli import backends
from setup_cli.base import log, paths, projects, settings
from setup_cli.base.errors import MemstoreError
from setup_cli.base.locks import LockBusy
from setup_cli.base.settings import options
from setup_cli.service import changes, code_files, other_machines, queue
from setup_cli.state import forgetting, limits, spool
from setup_cli.worker import drain, housekeeping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.state.queued_event import Item

DEADLINE_SECONDS = 50
# Only where the user has set a model, whose one answer can take 300 s.
_MODEL_DEADLINE_SECONDS = 330


def main(folders: paths.Folders) -> None:
    os.chdir(folders.data)  # Not to hold on to the repository's folder.
    spool.will_exchange = True
    with _ending_within(folders, DEADLINE_SECONDS):
        if (handled := _drain_queue(folders)) is None:
            return
        if forgetting.is_unfinished(folders):
            from setup_cli.service.open_memory import open_memory

            open_memory(folders, projects.NONE, lambda notice: log.write(folders, "worker", notice), agent_waits=True)
        # The last sends in a process of its own, so waits for none.
        for backend in reversed(joined := backends.every(folders)):
            for item in backend.send(handled):
                if item.get("wants_late_recall"):
                    from setup_cli.worker import late_recall

                    with suppress(MemstoreError):  # Doctor reports a copy that cannot be read.
                        late_recall.look_again(folders, item)
    with _ending_within(folders, DEADLINE_SECONDS):
        other_machines.exchange(folders, waits=False)
    with _ending_within(folders, DEADLINE_SECONDS):
        if joined:  # Their copies may have changed since the drain.
            code_files.index(folders)
        code_files.check(folders, (item.get("root") for item in handled))
    if os.path.exists(folders.model):
        from setup_cli.memory.llm import embedded

        with _ending_within(folders, _MODEL_DEADLINE_SECONDS):
            embedded.work_in_background(folders)
    with _ending_within(folders, DEADLINE_SECONDS):
        if os.path.exists(folders.model) or not handled:  # Draining has announced its own changes.
            changes.announce(folders)
        if os.path.isdir(folders.embedders) or settings.load_for_host(folders).semantic != options.Embedder.OFF:
            from setup_cli.service import meaning

            meaning.work_in_background(folders)


def _drain_queue(folders: paths.Folders) -> list[Item] | None:
    """Return the events that were handled. None if another worker has the lock, and so does the rest."""
    handled: list[Item] = []
    try:
        # A hook that queued just as the last worker was ending has found the lock taken: look again after it.
        while queue.has_work(folders):
            with spool.locked(folders, lock_timeout=0):
                handled += drain.drain(folders)
                drain.finish_unended(folders, time.time())
                changes.announce(folders)
                housekeeping.sweep(folders, time.time())
    except LockBusy:
        return handled or None
    except (MemstoreError, OSError):
        pass  # `drain` has recorded the cause.
    return handled


@contextmanager
def _ending_within(folders: paths.Folders, seconds: float) -> Iterator[None]:
    """End the process if the block takes longer. Every write is atomic and can be repeated, so that is safe."""

    def give_up() -> None:
        try:
            limits.reached(folders, limits.DEADLINE)
        finally:
            os._exit(1)

    timer = threading.Timer(seconds, give_up)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


if __name__ == "__main__":
    gc.freeze()
    gc.set_threshold(50_000)  # A turn makes fewer objects than this, and long work is still collected.
    gc.enable()
    _folders = paths.locate(started_by_host=True)
    try:
        main(_folders)
    except Exception as _error:
        log.write(_folders, "worker", log.describe(_error))
    os.chdir(os.sep)  # Windows deletes no folder that a process is in.
    sys.stderr.write(spool.WORKER_ENDED)
    sys.stderr.flush()
    os._exit(0)  # All is closed, and shutting the interpreter down would take as long as storing the turn.
