"""Redacted writes, kept in order until the server acknowledges them. What it refuses for good is set aside."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from setup_cli.backends import team as team_files
from setup_cli.backends.outbox import Overflow, Queue, QueuedWrite
from setup_cli.base import files
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.memory.types import Episode, Report

# A write is {"operation", "body"}; the body has "episodes" or "selection". One that was set aside has a "reason".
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
        self.waiting = Queue(team_files.path(folders, key, "outbox"), VERSION)
        # Reports on sessions wait here, to go out together.
        self.held = Queue(team_files.path(folders, key, "held"), VERSION)
        self.refused = Queue(team_files.path(folders, key, "refused"), VERSION)
        self.overflow = Overflow(team_files.path(folders, key, "overflow.json"))

    def is_full(self) -> bool:
        return len(self.waiting.paths()) + len(self.refused.paths()) >= MAX_WRITES

    def add(self, operation: str, body: dict[str, Any]) -> None:
        if operation not in ("forget", "move") and self.is_full():
            raise OutboxFull
        self.waiting.add({"operation": operation, "body": body})

    def add_episodes(self, operation: str, episodes: Sequence[Episode], **options: object) -> None:
        for batch in _batches(episodes):
            self.add(operation, {"episodes": batch, **options})

    def hold(self, report: Report, turns: Sequence[Episode]) -> None:
        if len(self.held.paths()) >= MAX_WRITES:
            raise OutboxFull
        self.held.add({"at": time.time(), "body": {"report": report, "episodes": turns}}, durable=False)

    def release(self, *, everything: bool) -> None:
        """Queue, as one, the reports of each session that has ended or has been waiting for five minutes.

        With no room they stay held.
        """
        sessions: dict[str, dict[str, QueuedWrite]] = {}
        for path, letter in self._read(self.held):
            if letter:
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
                    self.waiting.add(
                        {"operation": "record", "body": {"report": bodies[-1]["report"], "episodes": batch}}
                    )
                for path in letters:
                    files.remove(path)

    def discard_refused(self) -> None:
        for path in self.refused.paths():
            files.remove(path)

    def episodes(self, *, wherever: bool = False) -> Iterator[Episode]:
        """Those that wait to be sent; with `wherever`, also those that are held or were refused."""
        for _, letter in self._read(self.waiting, *((self.held, self.refused) if wherever else ())):
            yield from letter.get("body", {}).get("episodes", ())

    def selections_to_forget(self) -> list[dict[str, Any]]:
        return [each["body"]["selection"] for _, each in self._read(self.waiting) if each.get("operation") == "forget"]

    def revise_reasons(self, revised: Callable[[str], str]) -> None:
        for path, letter in self._read(self.waiting, self.refused):
            if (reason := letter.get("body", {}).get("reason")) and revised(reason) != reason:
                files.write_json(path, {**letter, "body": {**letter["body"], "reason": revised(reason)}}, durable=True)

    def revise(self, revised: Callable[[Episode], Episode | None]) -> None:
        """Change or, for None, drop episodes wherever they wait."""
        for path, letter in self._read(self.waiting, self.held, self.refused):
            before = letter.get("body", {}).get("episodes", [])
            after = [kept for episode in before if (kept := revised(episode))]
            if after != before and after:
                files.write_json(path, {**letter, "body": {**letter["body"], "episodes": after}}, durable=True)
            elif after != before:
                files.remove(path)

    def _read(self, *queues: Queue) -> Iterator[tuple[str, QueuedWrite]]:
        return ((path, queue.read(path)) for queue in queues for path in queue.paths())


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
