"""Reads what is left in a damaged store. `sqlite3 .recover` is missing or broken in too many builds to rely on."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, cast

from setup_cli.memory.model import FIELDS

if TYPE_CHECKING:
    from setup_cli.memory.model import Episode

# Bounds the search where the highest number cannot be read.
_LEAST_ROW_BYTES = 8


def episodes(path: str) -> Iterator["Episode"]:
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True)) as store:
        # With this, SQLite also opens a file that has been cut short.
        store.execute("PRAGMA writable_schema = ON")
        store.execute("SELECT seq FROM episodes LIMIT 0")
        # One at a time, so that a bad page costs only its own rows.
        for seq in range(1, _last_seq(store, os.path.getsize(path) // _LEAST_ROW_BYTES) + 1):
            with suppress(sqlite3.Error):
                row = store.execute(f"SELECT {', '.join(FIELDS)} FROM episodes WHERE seq = ?", [seq]).fetchone()
                if row and all(isinstance(value, str) for value in row):
                    yield cast("Episode", dict(zip(FIELDS, row, strict=True)))


def _last_seq(store: sqlite3.Connection, guess: int) -> int:
    for sql in ("SELECT max(seq) FROM episodes", "SELECT max(seq) FROM sqlite_sequence"):
        with suppress(sqlite3.Error):
            if isinstance(last := store.execute(sql).fetchone()[0], int) and last < guess + 1_000_000:
                return last
    return guess
