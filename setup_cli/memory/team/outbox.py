"""Redacted writes, kept in order until the server acknowledges them. What it refuses for good is set aside."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from setup_cli import files
from setup_cli.errors import MemstoreError
from setup_cli.memory import team as team_files
from setup_cli.paths import Folders

if TYPE_CHECKING:
    from setup_cli.memory.model import Episode

# {"version", "operation", "body"}; the body has "episodes" or "selection". One that was set aside has a "reason".
Letter = dict[str, Any]

MAX_LETTERS = 20_000
_MAX_LETTER_BYTES = 250_000
_MAX_EPISODES = 200


class OutboxFull(MemstoreError):
    pass


class Outbox:
    def __init__(self, folders: Folders, key: str) -> None:
        self._waiting = team_files.path(folders, key, "outbox")
        self._refused = team_files.path(folders, key, "refused")

    def waiting(self) -> list[str]:
        return files.list_files(self._waiting, ".json")

    def refused(self) -> list[str]:
        return files.list_files(self._refused, ".json")

    def add(self, operation: str, body: dict[str, Any]) -> str:
        waiting = self.waiting()
        if operation != "forget" and len(waiting) + len(self.refused()) >= MAX_LETTERS:
            raise OutboxFull(
                f"{MAX_LETTERS:,} writes are waiting for the team server. Run `memstore flush` to see why."
            )
        path = files.next_in_order(self._waiting, waiting)
        files.write_json(path, {"version": 1, "operation": operation, "body": body}, durable=True)
        return path

    def add_episodes(self, operation: str, episodes: Sequence[Episode]) -> list[str]:
        return [self.add(operation, {"episodes": batch}) for batch in _batches(episodes)]

    def set_aside(self, letter: Letter, reason: str) -> None:
        path = files.next_in_order(self._refused, self.refused())
        files.write_json(path, {**letter, "reason": reason}, durable=True)

    def retry_refused(self) -> None:
        for path in self.refused():
            os.replace(path, files.next_in_order(self._waiting, self.waiting()))

    def discard_refused(self) -> None:
        for path in self.refused():
            files.remove(path)

    def episodes(self, *, refused_too: bool = False) -> Iterator[Episode]:
        for path in self.waiting() + (self.refused() if refused_too else []):
            yield from files.read_json(path).get("body", {}).get("episodes", ())

    def selections_to_forget(self) -> list[dict[str, Any]]:
        letters = map(files.read_json, self.waiting())
        return [letter["body"]["selection"] for letter in letters if letter.get("operation") == "forget"]

    def revise(self, revised: Callable[[Episode], Episode | None]) -> None:
        """Change or, for None, drop episodes wherever they wait."""
        for path in self.waiting() + self.refused():
            letter = files.read_json(path)
            before = letter.get("body", {}).get("episodes", [])
            after = [kept for episode in before if (kept := revised(episode))]
            if after != before and after:
                files.write_json(path, {**letter, "body": {"episodes": after}}, durable=True)
            elif after != before:
                files.remove(path)


def _batches(episodes: Sequence[Episode]) -> Iterator[list[Episode]]:
    batch: list[Episode] = []
    total = 0
    for episode in episodes:
        size = len(json.dumps(episode))
        if batch and (total + size > _MAX_LETTER_BYTES or len(batch) == _MAX_EPISODES):
            yield batch
            batch, total = [], 0
        batch.append(episode)
        total += size
    if batch:
        yield batch
