"""Takes queued events to their back ends. Call these inside `spool.locked`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from setup_cli import addons
from setup_cli.backends.writers import Writers
from setup_cli.base import files, log
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.base.projects.checkouts import Checkouts
from setup_cli.state import recall_spool, spool, status
from setup_cli.worker import unended
from setup_cli.worker.progress import Progress
from setup_cli.worker.transcript_sync import TranscriptSync

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from setup_cli.state.queued_event import Item


def drain(folders: Folders) -> list[Item]:
    """Empty the queue, and return its events. If the store fails, the rest stays queued and doctor learns why."""
    handled: list[Item] = []
    try:
        with Writers(folders) as writers:
            while True:
                waiting, renamed = spool.waiting(folders), Checkouts(folders, about=[]).unmoved()
                if renamed:
                    from setup_cli.worker import renaming

                    renaming.carry_settings(folders, renamed)
                _store_recalls(folders, writers)
                handled += filter(None, [_handle(folders, path, writers) for path in waiting])
                if not waiting:
                    if renamed:
                        renaming.carry_memories(folders, renamed)
                    break
    except (MemstoreError, OSError) as error:
        log.write(folders, "worker", str(error))
        with suppress(OSError):  # On a full disk, which doctor sees for itself.
            status.record_worker(folders, str(error))
        raise
    status.record_worker(folders, None)
    return handled


def _store_recalls(folders: Folders, writers: Writers) -> None:
    for path in recall_spool.waiting(folders):
        with _discarding_if_bad(folders, path, "a note of what was recalled"):
            note = files.read_json(path)
            if writer := writers.of(note["context"]):
                writer.record_recalls(note["report"])
            files.remove(path)


def _handle(folders: Folders, path: str, writers: Writers) -> Item | None:
    stored: Any = files.read_json(path)
    if isinstance(version := stored.get("version"), int) and version > spool.VERSION:
        raise MemstoreError(f"{path} was queued by a newer memstore. Upgrade memstore.")
    item: Item = stored
    # One bad item must not block the rest. The conversation's next event reads the same transcript.
    with _discarding_if_bad(folders, path, "an event"):
        progress = Progress.of(folders, item["host"], item["session"])
        if progress.last_item != os.path.basename(path) and (writer := writers.of(item["context"])):
            TranscriptSync(folders, writer, progress, item, addons.on_words(folders, item)).update()
            addons.after_event(folders, writers, item)
            unended.note(folders, item)
            progress.last_item = os.path.basename(path)
            progress.save(folders)
        files.remove(path)
        return {**item, "text": "", "call": None}  # A full queue's words need not all be held at once.
    return None


def finish_unended(folders: Folders, now: float) -> None:
    """Catch up on conversations whose end was not seen. Drain the queue first."""
    with Writers(folders) as writers:
        for path in files.list_files(folders.in_data("conversations"), unended.SUFFIX):
            try:
                with _discarding_if_bad(folders, path, "an unended conversation"):
                    unended.finish(folders, writers, path, now)
            except (MemstoreError, OSError) as error:  # It need not hold up the others.
                log.write(folders, "worker", str(error))


@contextmanager
def _discarding_if_bad(folders: Folders, path: str, what: str) -> Iterator[None]:
    """Log and delete a file that causes an unexpected error. After a store or disk fault it stays."""
    try:
        yield
    except (MemstoreError, OSError):
        raise
    except Exception as error:
        log.write(folders, "worker", f"skipped {what}: {log.describe(error)}")
        files.remove(path)
