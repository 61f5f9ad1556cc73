"""Redacted writes, kept in order until the server acknowledges them. What it refuses for good is set aside."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from setup_cli.backends import team as team_files
from setup_cli.backends.outbox import Overflow
from setup_cli.base import files
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders

if TYPE_CHECKING:
    from setup_cli.memory.model import Episode, Report

# {"version", "operation", "body"}; the body has "episodes" or "selection". One that was set aside has a "reason".
QueuedWrite = dict[str, Any]

VERSION = 2
MAX_WRITES = 20_000
HOLD_SECONDS = 300
_MAX_WRITE_BYTES = 250_000
_MAX_EPISODES = 200


class OutboxFull(MemstoreError):
    def __init__(self) -> None:
        super().__init__(
            f"The queue for the team's server is full ({MAX_WRITES:,} writes), so this was not kept. "
            "Run `memstore flush` to see why."
        )


class Outbox:
    def __init__(self, folders: Folders, key: str) -> None:
        self._waiting = team_files.path(folders, key, "outbox")
        # Reports on sessions wait here, to go out together.
        self._held = team_files.path(folders, key, "held")
        self._refused = team_files.path(folders, key, "refused")
        self.overflow = Overflow(team_files.path(folders, key, "overflow.json"))

    def waiting(self) -> list[str]:
        return files.list_files(self._waiting, ".json")

    def refused(self) -> list[str]:
        return files.list_files(self._refused, ".json")

    def is_full(self) -> bool:
        return len(self.waiting()) + len(self.refused()) >= MAX_WRITES

    def add(self, operation: str, body: dict[str, Any]) -> None:
        if operation not in ("forget", "move") and self.is_full():
            raise OutboxFull
        self._append(operation, body)

    def add_episodes(self, operation: str, episodes: Sequence[Episode], **options: object) -> None:
        for batch in _batches(episodes):
            self.add(operation, {"episodes": batch, **options})

    def held(self) -> list[str]:
        return files.list_files(self._held, ".json")

    def hold(self, report: Report, turns: Sequence[Episode]) -> None:
        if len(held := self.held()) >= MAX_WRITES:
            raise OutboxFull
        letter = {"version": VERSION, "at": time.time(), "body": {"report": report, "episodes": turns}}
        files.write_json(files.next_in_order(self._held, held), letter)

    def release(self, *, everything: bool) -> None:
        """Queue, as one, the reports of each session that has ended or has been waiting for five minutes.

        With no room they stay held.
        """
        sessions: dict[str, dict[str, QueuedWrite]] = {}
        for path in self.held():
            if letter := read(path):
                sessions.setdefault(letter["body"]["report"]["session"], {})[path] = letter
            else:
                files.remove(path)
        for letters in sessions.values():
            if self.is_full():
                return
            bodies = [letter["body"] for letter in letters.values()]
            waited = abs(time.time() - next(iter(letters.values()))["at"])
            if everything or bodies[-1]["report"]["has_ended"] or waited >= HOLD_SECONDS:
                turns = {turn["id"]: turn for body in bodies for turn in body["episodes"]}
                for batch in list(_batches(list(turns.values()))) or [[]]:
                    self._append("record", {"report": bodies[-1]["report"], "episodes": batch})
                for path in letters:
                    files.remove(path)

    def set_aside(self, letter: QueuedWrite, reason: str) -> None:
        path = files.next_in_order(self._refused, self.refused())
        files.write_json(path, {**letter, "reason": reason}, durable=True)

    def retry_refused(self) -> None:
        for path in self.refused():
            files.replace(path, files.next_in_order(self._waiting, self.waiting()))

    def discard_refused(self) -> None:
        for path in self.refused():
            files.remove(path)

    def episodes(self, *, wherever: bool = False) -> Iterator[Episode]:
        """Those that wait to be sent; with `wherever`, also those that are held or were refused."""
        for path in self.waiting() + (self.held() + self.refused() if wherever else []):
            yield from read(path).get("body", {}).get("episodes", ())

    def selections_to_forget(self) -> list[dict[str, Any]]:
        letters = map(read, self.waiting())
        return [letter["body"]["selection"] for letter in letters if letter.get("operation") == "forget"]

    def revise_reasons(self, revised: Callable[[str], str]) -> None:
        for path in self.waiting() + self.refused():
            letter = read(path)
            if (reason := letter.get("body", {}).get("reason")) and revised(reason) != reason:
                files.write_json(path, {**letter, "body": {**letter["body"], "reason": revised(reason)}}, durable=True)

    def revise(self, revised: Callable[[Episode], Episode | None]) -> None:
        """Change or, for None, drop episodes wherever they wait."""
        for path in self.waiting() + self.held() + self.refused():
            letter = read(path)
            before = letter.get("body", {}).get("episodes", [])
            after = [kept for episode in before if (kept := revised(episode))]
            if after != before and after:
                files.write_json(path, {**letter, "body": {**letter["body"], "episodes": after}}, durable=True)
            elif after != before:
                files.remove(path)

    def _append(self, operation: str, body: dict[str, Any]) -> None:
        path = files.next_in_order(self._waiting, self.waiting())
        files.write_json(path, {"version": VERSION, "operation": operation, "body": body}, durable=True)


def read(path: str) -> QueuedWrite:
    """Empty if it is damaged. One of a later format stays where it is, and holds up those behind it."""
    letter = files.read_json(path)
    if letter and letter.get("version") not in range(1, VERSION + 1):
        raise MemstoreError(f"{path} was queued by a newer memstore. Upgrade memstore.")
    return letter


def _batches(episodes: Sequence[Episode]) -> Iterator[list[Episode]]:
    batch: list[Episode] = []
    total = 0
    for episode in episodes:
        size = len(json.dumps(episode))
        if batch and (total + size > _MAX_WRITE_BYTES or len(batch) == _MAX_EPISODES):
            yield batch
            batch, total = [], 0
        batch.append(episode)
        total += size
    if batch:
        yield batch
