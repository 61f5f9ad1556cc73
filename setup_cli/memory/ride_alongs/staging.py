"""Holds an import's rows on disk, by kind: all are checked before any is stored, and a pipe cannot be read twice."""

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from itertools import islice
from typing import IO, Any

from setup_cli.memory import jsonl


class Staged(ExitStack):
    def __init__(self, folder: str) -> None:
        super().__init__()
        self._folder = folder
        self._files: dict[str, IO[str]] = {}

    def add(self, kind: str, row: Mapping[str, object]) -> None:
        if kind not in self._files:
            file = tempfile.TemporaryFile("w+", encoding="utf-8", dir=self._folder)  # noqa: SIM115
            self._files[kind] = self.enter_context(file)
        self._files[kind].write(jsonl.line_of(row))

    def rows(self, kind: str) -> Iterator[Any]:
        """From the start, each time."""
        if file := self._files.get(kind):
            file.seek(0)
            yield from map(json.loads, file)

    def batches(self, kind: str, size: int) -> Iterator[list[Any]]:
        rows = self.rows(kind)
        while batch := list(islice(rows, size)):
            yield batch
