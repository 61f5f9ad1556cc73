"""Sends the outbox to ReMe. A letter stays until ReMe has acknowledged it."""

from __future__ import annotations

import os
import time
from dataclasses import dataclass

from setup_cli import files, settings
from setup_cli.auth.errors import Unreachable
from setup_cli.contexts import Contexts
from setup_cli.errors import MemstoreError
from setup_cli.locks import held
from setup_cli.memory.reme import api, notes, outbox
from setup_cli.memory.reme.outbox import ERASE, RECORD, WRITE, Letter, Outbox

_FIRST_REST_SECONDS = 30
_LONGEST_REST_SECONDS = 3600


@dataclass(frozen=True)
class Status:
    # Turns that wait for the rest of their batch.
    gathering: int
    unsent: int
    # Those of `unsent` that ReMe has been given, and did not take.
    failed: int
    problem: str | None


def status(box: Outbox) -> Status:
    letters = box.read("letters").values()
    reasons = [letter["reason"] for letter in letters if "reason" in letter]
    problem = files.read_json(box.path("down.json")).get("problem") or next(reversed(reasons), None)
    gathering = sum(len(page["exchanges"]) for page in box.read("pending").values())
    return Status(gathering, len(letters), len(reasons), problem if letters else None)


def due(box: Outbox, *, batches: bool, rests: bool) -> dict[str, Letter]:
    """What needs no model comes first. With `rests`, not what has failed a short while ago."""
    letters = [
        (path, letter)
        for path, letter in box.read("letters").items()
        if (batches or letter["job"] != RECORD) and not (rests and _is_resting(letter))
    ]
    return dict(sorted(letters, key=lambda item: (item[1]["job"] == RECORD, item[1].get("failures", 0))))


def send(box: Outbox, *, patience: float, rests: bool = False, quick: float | None = None) -> None:
    """Try each letter once, or until ReMe stops answering. `patience` is for another process that is sending.

    With `quick`, only what needs no model is sent, and that is the timeout.
    """
    tried: set[str] = set()

    def untried() -> list[str]:
        # Asked afresh for each letter, since the user can switch off or leave while a long queue is sent.
        joined = Contexts(box.folders).reme
        batches = settings.load_for_host(box.folders).auto_memory and not quick
        waiting = due(box, batches=batches, rests=rests) if joined and joined.key == box.reme.key else {}
        return [path for path in waiting if path not in tried]

    # Whoever added a letter just as this was ending has found the lock taken: look again after it.
    while untried():
        with held(box.folders.in_data("locks", "reme.lock"), patience):
            while paths := untried():
                tried.add(paths[0])
                _attempt(box, paths[0], quick or settings.load_for_host(box.folders).request_timeout)


def discard_failed(box: Outbox) -> None:
    with box.locked():
        for path, letter in box.read("letters").items():
            if "reason" in letter:
                files.remove(path)
                box.mark_erased(letter.get("path"), is_erased=False)


def _attempt(box: Outbox, path: str, timeout: float) -> None:
    if not (letter := files.read_json(path)):
        return  # Forgotten just now.
    if letter["version"] > outbox.VERSION:
        raise MemstoreError(f"{path} was queued by a newer memstore. Upgrade memstore.")
    try:
        _deliver(box, letter, timeout)
    except api.Down as error:
        files.write_json(box.path("down.json"), {"problem": str(error)})
        raise
    except (api.Failed, Unreachable) as error:
        files.remove(box.path("down.json"))
        with box.locked():
            if letter := files.read_json(path):
                failure = {"failures": letter.get("failures", 0) + 1, "failed_at": time.time(), "reason": str(error)}
                files.write_json(path, letter | failure, durable=True)
        if isinstance(error, Unreachable):
            raise
    else:
        files.remove(box.path("down.json"))
        with box.locked():
            files.remove(path)


def _deliver(box: Outbox, letter: Letter, timeout: float) -> None:
    if letter["job"] == ERASE:
        _erase(box, letter, timeout)
    elif letter["job"] == WRITE:
        api.call(box.reme.server, WRITE, letter["body"], timeout)
    # No path means that ReMe's model found nothing to keep.
    elif note := api.call(box.reme.server, RECORD, outbox.request_of(letter), timeout).metadata.get("path"):
        with box.locked():
            if os.path.exists(receipt := box.path("sent", letter["page"])):
                files.write_json(receipt, {**files.read_json(receipt), "path": note})
                box.mark_erased(note, is_erased=False)


def _erase(box: Outbox, letter: Letter, timeout: float) -> None:
    server, paths = box.reme.server, [letter["path"]]
    if letter["session_id"]:  # The model can rename a note, and another conversation's can then take its name.
        listed = api.call(server, "daily_list", {"date": letter["date"]}, timeout).listed("notes")
        paths = [str(note.get("path")) for note in listed if note.get("session_id") == letter["session_id"]]
    for path in paths:
        try:
            api.call(server, ERASE, {"path": path}, timeout)
        except api.Missing:
            continue
    # The day's page would go on showing the note's description.
    if day := letter["date"] or notes.day_of(letter["path"]):
        api.call(server, "daily_reindex", {"date": day}, timeout)
    with box.locked():
        for path in (*paths, letter["path"]):
            box.mark_erased(path, time.time())


def _is_resting(letter: Letter) -> bool:
    rest = min(_FIRST_REST_SECONDS * 2 ** (min(letter.get("failures", 0), 20) - 1), _LONGEST_REST_SECONDS)
    return bool(0 <= time.time() - letter.get("failed_at", 0) < rest)
