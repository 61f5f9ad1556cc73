"""Reads a store beside which nothing can be written: on a full or read-only disk, or from an agent's sandbox."""

from __future__ import annotations

import os
import sqlite3
import sys

from setup_cli.base.errors import MemstoreError
from setup_cli.memory.sqlite import SQLiteDatabase, read_only_address

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_TRIES = 5


class UnlockedDatabase(SQLiteDatabase):
    """SQLite's readers announce themselves in a file, which this one cannot make.

    So a writer outside the sandbox may change the store under it. A statement that this happens to is run again.
    """

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        for _ in range(_TRIES):
            try:
                rows = super().execute(sql, parameters)
                if self._state() == self._opened_as:
                    return rows
            except MemstoreError:
                if self._state() == self._opened_as:
                    raise
            self._connection.close()
            self._connection = self._connect(0)
        raise MemstoreError(f"Another program keeps changing the store {self.path}. Try again.")

    def _connect(self, lock_timeout: float) -> sqlite3.Connection:
        self._opened_as = self._state()
        # An immutable file's log is ignored. Without locks, SQLite keeps the log's index in memory.
        how = f"vfs={'win32' if sys.platform == 'win32' else 'unix'}-none" if self._opened_as[1] else "immutable=1"
        address = read_only_address(self.path)
        connection = sqlite3.connect(f"{address}&{how}", uri=True, isolation_level=None, check_same_thread=False)
        for statement in ("PRAGMA locking_mode = EXCLUSIVE", *self._views):
            connection.execute(statement)
        return connection

    def _state(self) -> list[tuple[int, int] | None]:
        return [_size_and_time(self.path), _size_and_time(f"{self.path}-wal")]


def _size_and_time(path: str) -> tuple[int, int] | None:
    """None for a file that is missing or empty."""
    try:
        found = os.stat(path)
    except FileNotFoundError:
        return None
    return (found.st_size, found.st_mtime_ns) if found.st_size else None
