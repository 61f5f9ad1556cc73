"""Sends the outbox to ReMe. A write stays until ReMe has acknowledged it."""

import os
import time
from dataclasses import dataclass

from setup_cli.backends.outbox import QueuedWrite
from setup_cli.backends.reme import api, notes, outbox
from setup_cli.backends.reme.outbox import ERASE, RECORD, WRITE, Outbox
from setup_cli.base import files, settings
from setup_cli.base.contexts import Contexts
from setup_cli.base.locks import held
from setup_cli.net.errors import Down, Unreachable

_PROBLEM = "problem.json"


@dataclass(frozen=True)
class Status:
    # Turns that wait for the rest of their batch.
    gathering: int
    unsent: int
    # Those of `unsent` that ReMe received and turned down.
    refused: int
    problem: str | None


def status(box: Outbox) -> Status:
    writes = box.read().values()
    reasons = [write["reason"] for write in writes if "reason" in write]
    problem = files.read_json(box.path(_PROBLEM)).get("problem") or next(reversed(reasons), None)
    gathering = sum(len(page["exchanges"]) for page in box.read("pending").values())
    return Status(gathering, len(writes), len(reasons), problem if writes else None)


def due(box: Outbox, *, batches: bool, backs_off: bool = False) -> list[dict[str, QueuedWrite]]:
    """Group the writes into runs that must arrive in order: a batch can correct an earlier one of its note.

    What needs no model comes first, and what keeps failing last. `backs_off` leaves out what has just failed.
    """
    runs: dict[str, dict[str, QueuedWrite]] = {}
    for path, write in box.read().items():
        if batches or write["job"] != RECORD:
            runs.setdefault(write.get("page", path), {})[path] = write
    ready = [run for run in runs.values() if not (backs_off and _failed_lately(_first(run)))]
    return sorted(ready, key=lambda run: (_first(run)["job"] == RECORD, _first(run).get("failures", 0)))


def send(box: Outbox, *, lock_timeout: float, backs_off: bool = False, quick: float | None = None) -> None:
    """Try each write once, or until ReMe stops answering. `lock_timeout` is for another process that is sending.

    With `quick`, only what needs no model is sent, and that is the timeout.
    """
    tried: set[str] = set()

    def untried() -> list[dict[str, QueuedWrite]]:
        runs = due(box, batches=not quick, backs_off=backs_off)
        return [run for run in runs if next(iter(run)) not in tried and _is_wanted(box, _first(run))]

    # Whoever added a write just as this was ending has found the lock taken: look again after it.
    while untried():
        with held(box.folders.in_data("locks", "reme.lock"), lock_timeout):
            for run in untried():
                for path, write in run.items():
                    tried.add(path)
                    timeout = quick or settings.load_for_host(box.folders).request_timeout
                    if not (_is_wanted(box, write) and _attempt(box, path, timeout)):
                        break


def discard_refused(box: Outbox) -> None:
    with box.locked():
        for path, write in box.read().items():
            if "reason" in write:
                files.remove(path)
                box.mark_erased(write.get("path"), is_erased=False)


def _first(run: dict[str, QueuedWrite]) -> QueuedWrite:
    return next(iter(run.values()))


def _is_wanted(box: Outbox, write: QueuedWrite) -> bool:
    """Whether to send it still: the user can switch off or leave while a long queue is sent."""
    joined = Contexts(box.folders).reme
    is_switched_off = write["job"] == RECORD and not settings.load_for_host(box.folders).auto_memory
    return joined is not None and joined.key == box.reme.key and not is_switched_off


def _attempt(box: Outbox, path: str, timeout: float) -> bool:
    """Send one write, and note a failure. Returns whether it has left the queue."""
    if not (write := box.waiting.read(path)):
        return True  # Forgotten just now.
    try:
        _deliver(box, write, timeout)
    except Unreachable as error:
        files.write_json(box.path(_PROBLEM), {"problem": str(error)})
        if not isinstance(error, Down):  # This very write may be what ReMe cannot get through.
            _note_failure(box, path)
        raise
    except api.Failed as error:
        files.remove(box.path(_PROBLEM))
        _note_failure(box, path, reason=str(error))
        return False
    files.remove(box.path(_PROBLEM))
    with box.locked():
        files.remove(path)
    return True


def _note_failure(box: Outbox, path: str, **refusal: str) -> None:
    with box.locked():
        if write := files.read_json(path):
            failure = {"failures": write.get("failures", 0) + 1, "failed_at": time.time()}
            files.write_json(path, write | failure | refusal, durable=True)


def _deliver(box: Outbox, write: QueuedWrite, timeout: float) -> None:
    if write["job"] == ERASE:
        _erase(box, write, timeout)
    elif write["job"] == WRITE:
        api.call(box.reme.server, WRITE, write["body"], timeout)
    # No path means that ReMe's model found nothing to keep.
    elif note := api.call(box.reme.server, RECORD, outbox.request_of(write), timeout).metadata.get("path"):
        with box.locked():
            if os.path.exists(entry := box.path("sent", write["page"])):
                files.write_json(entry, {**files.read_json(entry), "path": note})
                box.mark_erased(note, is_erased=False)


def _erase(box: Outbox, write: QueuedWrite, timeout: float) -> None:
    server, paths = box.reme.server, [write["path"]]
    if write["session_id"]:  # The model can rename a note, and another conversation's can then take its name.
        listed = api.call(server, "daily_list", {"date": write["date"]}, timeout).listed("notes")
        paths = [str(note.get("path")) for note in listed if note.get("session_id") == write["session_id"]]
    for path in paths:
        try:
            api.call(server, ERASE, {"path": path}, timeout)
        except api.Missing:
            continue
    # The day's page would go on showing the note's description.
    if day := write["date"] or notes.day_of(write["path"]):
        api.call(server, "daily_reindex", {"date": day}, timeout)
    with box.locked():
        for path in (*paths, write["path"]):
            box.mark_erased(path, time.time())


def _failed_lately(write: QueuedWrite) -> bool:
    pause = min(30 * 2 ** (min(write.get("failures", 0), 20) - 1), 3600)
    return bool(0 <= time.time() - write.get("failed_at", 0) < pause)
