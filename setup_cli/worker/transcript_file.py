"""Reads a JSON Lines file that a host is still writing, from where the last read stopped."""

import json
import math
import os
from collections.abc import Iterator
from itertools import islice

from setup_cli.base.nesting import MAX_DEPTH, is_too_deep
from setup_cli.hosts.transcript import Row

# Longer lines are pasted images and tool output.
MAX_LINE_BYTES = 8_000_000
OVERSIZED = f"skipped a line of a transcript: it has over {MAX_LINE_BYTES:,} bytes or {MAX_DEPTH} levels"


class _Oversized(Exception):
    pass


class TranscriptFile:
    def __init__(self, path: str, offset: int) -> None:
        self.path = path
        # The start of the row being handled, until the next one is asked for.
        self.offset = offset
        self.has_skipped_an_oversized_line = False

    def rows(self, until: float) -> Iterator[Row]:
        """The whole rows that start before `until`. Other lines are skipped."""
        if not os.path.isfile(self.path) or not os.access(self.path, os.R_OK):
            return
        with open(self.path, "rb") as file:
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


def first_rows(path: str) -> Iterator[Row]:
    return islice(TranscriptFile(path, 0).rows(math.inf), 200)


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
