"""The worker: started by a hook, it drains the queue, talks to the servers that were joined, and ends."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import cast

from setup_cli.addons.memento import keeping
from setup_cli.addons.starter import reading
from setup_cli.backends import team as team_files
from setup_cli.backends.team import copy
from setup_cli.backends.team.outbox import Outbox
from setup_cli.backends.writers import Writers
from setup_cli.base import files, log, paths, projects
from setup_cli.base.contexts import LOCAL, Contexts
from setup_cli.base.errors import CannotWrite, MemstoreError
from setup_cli.base.locks import LockBusy, held
from setup_cli.base.paths import Folders
from setup_cli.hosts import events
from setup_cli.memory.llm import embedded
from setup_cli.service import changes, unfinished
from setup_cli.state import limits, spool, status
from setup_cli.worker import housekeeping, late_recall, renaming, unended
from setup_cli.worker.progress import Progress
from setup_cli.worker.transcript_sync import TranscriptSync

DEADLINE_SECONDS = 50
# Only where the user has set a model, whose one answer can take 90 s.
_MODEL_DEADLINE_SECONDS = 120
_LOCK_TIMEOUT = 125
_REFRESH_SECONDS = 60

# The events of teams' projects after which the local copy is due for a refresh.
Due = list["spool.Item"]


def exclusive(folders: Folders, lock_timeout: float = _LOCK_TIMEOUT) -> AbstractContextManager[None]:
    """Be the one process that drains the queue. Draining uses no network, so nobody waits long for this."""
    return held(spool.lock_path(folders), lock_timeout)


def catch_up(folders: Folders, *, to_write: bool = True) -> None:
    """For a command whose answer has to include what is still queued. One that only reads needs no write access."""
    try:
        while spool.waiting(folders) or renaming.due(folders):  # A hook's worker leaves if it finds the lock taken.
            with exclusive(folders):
                drain(folders)
    except (CannotWrite, OSError):
        if to_write:
            raise


def drain(folders: Folders) -> Due:
    """Call it inside `exclusive`. If the store fails, the work stays queued and doctor learns why."""
    due: Due = []
    try:
        with Writers(folders) as writers:
            while True:
                waiting, renamed = spool.waiting(folders), renaming.due(folders)
                renaming.carry_settings(folders, renamed)
                for path in waiting:
                    _handle(folders, path, writers, due)
                if not waiting:
                    renaming.carry_memories(folders, renamed)
                    break
    except (MemstoreError, OSError) as error:
        log.write(folders, "worker", str(error))
        with suppress(OSError):  # On a full disk, which doctor sees for itself.
            status.record_worker(folders, str(error))
        raise
    status.record_worker(folders, None)
    changes.refresh(folders)
    return due


def _handle(folders: Folders, path: str, writers: Writers, due: Due) -> None:
    stored = files.read_json(path)
    if isinstance(version := stored.get("version"), int) and version > spool.VERSION:
        raise MemstoreError(f"{path} was queued by a newer memstore. Upgrade memstore.")
    item = cast("spool.Item", stored)
    # One bad item must not block the rest. The conversation's next event reads the same transcript.
    with _discarding_if_bad(folders, path, "an event"):
        contexts, context = Contexts(folders), item["context"]
        team = contexts.with_key(context)
        is_opening = item["kind"] == events.START or item.get("wants_late_recall")
        if team and (is_opening or copy.age(folders, team, item["project"][0]) > _REFRESH_SECONDS):
            due.append(item)
        progress = Progress.of(folders, item["host"], item["session"])
        if progress.last_item != os.path.basename(path) and (writer := writers.of(context)):
            local_until = "" if context == LOCAL else contexts.changed_at
            TranscriptSync(folders, writer, progress, item, local_until, keeping.listener(folders, item)).update()
            keeping.after(folders, writers, item)
            if item.get("wants_starter"):
                reading.refresh(folders, writers, item)
            unended.note(folders, item)
            progress.last_item = os.path.basename(path)
            progress.save(folders)
    files.remove(path)


def finish_unended(folders: Folders, now: float) -> None:
    """Call it inside `exclusive`, with the queue drained."""
    with Writers(folders) as writers:
        for path in unended.paths(folders):
            try:
                with _discarding_if_bad(folders, path, "an unended conversation"):
                    unended.finish(folders, writers, path, now)
            except (MemstoreError, OSError) as error:  # It need not hold up the others.
                log.write(folders, "worker", str(error))


@contextmanager
def _discarding_if_bad(folders: Folders, path: str, what: str) -> Iterator[None]:
    """A fault of the store or the disk leaves the file for the next run."""
    try:
        yield
    except (MemstoreError, OSError):
        raise
    except Exception as error:
        log.write(folders, "worker", f"skipped {what}: {log.describe(error)}")
        files.remove(path)


def _finish_forgetting(folders: Folders) -> None:
    if os.path.exists(unfinished.forgetting_path(folders)):
        from setup_cli.service.router import Router

        memory = Router(folders, projects.NONE, lambda notice: log.write(folders, "worker", notice), agent_waits=True)
        unfinished.finish(folders, projects.NONE, memory)


def _talk_to_teams(folders: Folders, due: Due) -> None:
    for team in Contexts(folders).teams:
        outbox = Outbox(folders, team.key)
        if outbox.held():
            with suppress(LockBusy), held(team_files.lock_path(folders, team.key), lock_timeout=20):
                outbox.release(everything=False)
        items = [item for item in due if item["context"] == team.key]
        if items or outbox.waiting():
            from setup_cli.backends.team import sync

            with suppress(MemstoreError):  # The link has recorded it for doctor, and the work stays queued.
                sync.Link(folders, team, sync.WORKER).exchange(sorted({tuple(item["project"]) for item in items}))
                for item in items:
                    if item.get("wants_late_recall"):
                        late_recall.look_again(folders, team, item)


@contextmanager
def _ending_within(folders: Folders, seconds: float) -> Iterator[None]:
    """Every write is atomic and can be repeated, so stopping at any point is safe."""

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


def main(folders: Folders) -> None:
    os.chdir(folders.data)  # Not to hold on to the repository's folder.
    with _ending_within(folders, DEADLINE_SECONDS):
        due = _work_off_the_queue(folders)
        if due is None:
            return
        _finish_forgetting(folders)
        if reme := Contexts(folders).reme:
            from setup_cli.backends.reme import sender

            sender.start_if_needed(folders, reme)
        _talk_to_teams(folders, due)
    with _ending_within(folders, _MODEL_DEADLINE_SECONDS):
        embedded.work_in_background(folders)
        changes.refresh(folders)


def _work_off_the_queue(folders: Folders) -> Due | None:
    """None if another worker has the lock, and so does the rest."""
    due: Due = []
    try:
        # A hook that queued just as the last worker was ending has found the lock taken: look again after it.
        while spool.waiting(folders) or renaming.due(folders):
            with exclusive(folders, lock_timeout=0):
                due += drain(folders)
                finish_unended(folders, time.time())
                housekeeping.sweep(folders, time.time())
    except LockBusy:
        return due or None
    except (MemstoreError, OSError):
        pass  # `drain` has recorded the cause.
    return due


if __name__ == "__main__":
    _folders = paths.locate(started_by_host=True)
    try:
        main(_folders)
    except Exception as _error:
        log.write(_folders, "worker", log.describe(_error))
    os.chdir(os.sep)  # Windows deletes no folder that a process is in.
    sys.stderr.write(spool.WORKER_ENDED)
