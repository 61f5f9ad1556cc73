"""Reads a JSON Lines file that a host is still writing, from where the last read stopped."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterator
from itertools import islice

from setup_cli.base.nesting import MAX_DEPTH, is_too_deep
from setup_cli.hosts.transcript import Row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

    from setup_cli.hosts.transcript import HostTranscript

# Longer lines are pasted images and tool output.
MAX_LINE_BYTES = 8_000_000
OVERSIZED = f"skipped a line of a transcript: it has over {MAX_LINE_BYTES:,} bytes or {MAX_DEPTH} levels"


class _Oversized(Exception):
    pass


class TranscriptFile:
    def __init__(self, form: HostTranscript, path: str, offset: int) -> None:
        self._form = form
        self.path = path
        # The start of the row being handled, until the next one is asked for.
        self.offset = offset
        self.has_skipped_an_oversized_line = False

    def rows(self, until: float) -> Iterator[Row]:
        """The whole rows that start before `until`. Other lines are skipped."""
        if not (file := _readable(self._form, self.path)):
            return
        with file:
            file.seek(self.offset)
            while self.offset < until and (line := file.readline(MAX_LINE_BYTES)):
                try:
                    if (row := _parsed(line)) is not None:
                        yield row
                    elif not line.endswith(b"\n"):
                        return  # Still being written.
                except (_Oversized, RecursionError):
                    self.has_skipped_an_oversized_line = True
                self.offset += len(line)


def first_rows(form: HostTranscript, path: str) -> Iterator[Row]:
    return islice(TranscriptFile(form, path, 0).rows(math.inf), 200)


def own_part_at(form: HostTranscript, path: str) -> int:
    """The offset after what a fork has copied from its parent."""
    file = TranscriptFile(form, path, 0)
    form.pass_inherited(file.rows(math.inf))
    return file.offset


def size_of(form: HostTranscript, path: str) -> int:
    """Raises `OSError` if it cannot be read."""
    with form.opened(path) as file:
        return file.seek(0, os.SEEK_END)


def _readable(form: HostTranscript, path: str) -> BinaryIO | None:
    try:
        return None if form.changed_at(path) is None else form.opened(path)
    except OSError:
        return None


def _parsed(line: bytes) -> Row | None:
    if len(line) == MAX_LINE_BYTES:
        raise _Oversized
    try:
        row = json.loads(line.decode(errors="replace").removeprefix("\ufeff"))
    except ValueError:
        return None
    if line.count(b"{") + line.count(b"[") > MAX_DEPTH and is_too_deep(row):
        raise _Oversized
    return row if isinstance(row, dict) else None
