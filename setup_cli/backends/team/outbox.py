"""Redacted writes, kept in order until the server acknowledges them. What it refuses for good is set aside."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from setup_cli.backends import team as team_files
from setup_cli.backends.outbox import Overflow, Queue, QueuedWrite
from setup_cli.base import files, locks
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.memory.types import Episode, Report

# A write is {"operation", "body"}; the body has "episodes" or "selection". One that was set aside has a "reason".
VERSION = 2
MAX_WRITES = 20_000
HOLD_SECONDS = 300
MAX_RECALLS = 1_000
_MAX_WRITE_BYTES = 250_000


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
        self.locked = partial(locks.held, team_files.lock_path(folders, key))

    def unsent(self) -> int:
        return len(self.waiting.paths()) + len(self.refused.paths())

    def add(self, operation: str, body: dict[str, Any]) -> None:
        if operation not in ("forget", "cut", "move") and self.unsent() >= MAX_WRITES:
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
        for path, write in self._read(self.held):
            if write:
                sessions.setdefault(write["body"]["report"]["session"], {})[path] = write
            else:
                files.remove(path)
        for writes in sessions.values():
            if self.unsent() >= MAX_WRITES:
                return
            bodies = [write["body"] for write in writes.values()]
            waited = abs(time.time() - next(iter(writes.values()))["at"])
            # A report of recalls says nothing of how the session stands.
            report = [bodies[0], *(body for body in bodies if "recalls" not in body["report"])][-1]["report"]
            if recalls := [each for body in bodies for each in body["report"].get("recalls", ())]:
                report = {**report, "recalls": recalls[-MAX_RECALLS:]}
            if everything or report["has_ended"] or waited >= HOLD_SECONDS:
                turns = {turn["id"]: turn for body in bodies for turn in body["episodes"]}
                for batch in list(_batches(list(turns.values()))) or [[]]:
                    self.waiting.add({"operation": "record", "body": {"report": report, "episodes": batch}})
                for path in writes:
                    files.remove(path)

    def episodes(self, *, wherever: bool = False) -> Iterator[Episode]:
        """The waiting episodes; with `wherever`, the held and refused ones too."""
        for _, write in self._read(self.waiting, *((self.held, self.refused) if wherever else ())):
            yield from write.get("body", {}).get("episodes", ())

    def selections_to_forget(self) -> list[dict[str, Any]]:
        return [each["body"]["selection"] for _, each in self._read(self.waiting) if each.get("operation") == "forget"]

    def revise(self, revised: Callable[[Episode], Episode | None], cut: Callable[[str], str]) -> None:
        """Rewrite every write: change or, for None, drop its episodes, and `cut` a rating's reason."""
        for path, write in self._read(self.waiting, self.held, self.refused):
            body = dict(write.get("body", {}))
            if body.get("reason"):
                body["reason"] = cut(body["reason"])
            if body.get("episodes"):
                body["episodes"] = list(filter(None, map(revised, body["episodes"])))
                if not body["episodes"]:
                    files.remove(path)
                    continue
            if body != write.get("body", {}):
                files.write_json(path, {**write, "body": body}, durable=True)

    def _read(self, *queues: Queue) -> Iterator[tuple[str, QueuedWrite]]:
        return ((path, queue.read(path)) for queue in queues for path in queue.paths())


def _batches(episodes: Sequence[Episode]) -> Iterator[list[Episode]]:
    batch: list[Episode] = []
    total = 0
    for episode in episodes:
        size = len(json.dumps(episode))
        if batch and (total + size > _MAX_WRITE_BYTES or len(batch) == 200):
            yield batch
            batch, total = [], 0
        batch.append(episode)
        total += size
    if batch:
        yield batch
