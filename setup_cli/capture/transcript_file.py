"""Reads a JSON Lines file that a host is still writing, from where the last read stopped."""

import json
import os
from collections.abc import Iterator

from setup_cli.hosts.transcript import Row

# Longer lines are pasted images and tool output.
MAX_LINE_BYTES = 8_000_000


class TranscriptFile:
    def __init__(self, path: str, offset: int) -> None:
        self.path = path
        # The start of the row being handled, until the next one is asked for.
        self.offset = offset

    def rows(self, until: float) -> Iterator[Row]:
        """The whole rows that start before `until`. Other lines are skipped."""
        if not os.path.isfile(self.path) or not os.access(self.path, os.R_OK):
            return
        with open(self.path, "rb") as file:
            file.seek(self.offset)
            while self.offset < until and (line := file.readline(MAX_LINE_BYTES)):
                row = _parsed(line)
                if row is not None:
                    yield row
                elif len(line) < MAX_LINE_BYTES and not line.endswith(b"\n"):
                    return  # Still being written.
                self.offset += len(line)


def _parsed(line: bytes) -> Row | None:
    try:
        row = json.loads(line.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None
