"""Reads what is left in a damaged store. `sqlite3 .recover` is missing or broken in too many builds to rely on."""

import io
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import chain
from typing import Any

from setup_cli.base import files
from setup_cli.base.paths import Folders
from setup_cli.memory import jsonl, sqlite, stores
from setup_cli.memory.forgetting import erasure_flags
from setup_cli.memory.model import EXTRAS, FIELDS, ME, TEAM
from setup_cli.memory.reading import episode_of
from setup_cli.memory.types import Episode

Row = tuple[Any, ...]

_COLUMNS = ", ".join((*FIELDS, *EXTRAS))
# Bounds the search where the highest number cannot be read.
_LEAST_ROW_BYTES = 8
_TABLES_OF_THE_FORGOTTEN = ("tombstones", "forgotten_periods")
# The second is for a message that quotes damaged bytes.
_UNREADABLE = (sqlite3.Error, UnicodeDecodeError)
# Where a database's header gives its number of pages. With 0 there, SQLite goes by the file's size.
_PAGE_COUNT_AT = 28
# The first byte of a table's leaf page.
_PAGE_OF_ROWS = 13


def episodes(path: str) -> Iterator["Episode"]:
    seen = set()
    # Only the first way sees the write-ahead log, and only the second gets past a damaged page that leads to others.
    found = _rows(path, "episodes", _COLUMNS) or _rows(path, "episodes", ", ".join(FIELDS))
    for row in chain(found, _rows_page_by_page(path)):
        # An older format has no extras.
        row = tuple("" if value is None and at >= len(FIELDS) else value for at, value in enumerate(row))
        # No stored text has a NUL: it stands where the file was cut short or wiped, and "port 80" may have been 8080.
        is_whole = all(isinstance(value, str) and "\0" not in value for value in row)
        with suppress(ValueError, RecursionError):  # Of a damaged list.
            if is_whole and (episode := episode_of(row))["id"] not in seen and _can_be_imported(episode):
                seen.add(episode["id"])
                yield episode


def _can_be_imported(episode: "Episode") -> bool:
    """Check it first: one bad line would make the import refuse the whole file."""
    [found] = jsonl.read(io.StringIO(jsonl.line_of(episode)), str)
    return episode["audience"] in (ME, TEAM) and not isinstance(found, str)


def forgotten(path: str) -> dict[str, list[Row]]:
    return {table: rows for table in _TABLES_OF_THE_FORGOTTEN if (rows := _rows(path, table, "*"))}


def keep_forgotten(folders: Folders, found: dict[str, list[Row]]) -> None:
    """Copy the tombstones to the new store, or capture and imports would bring back what was forgotten."""
    for table, rows in found.items():
        with stores.local(folders) as memory, memory.transaction(), erasure_flags.restoring(memory.database):
            names = [name for (name,) in memory.database.execute("SELECT name FROM pragma_table_info(?)", [table])]
            for row in rows:  # One of an older format has fewer columns.
                columns, marks = ", ".join(names[: len(row)]), ", ".join("?" * len(row))
                memory.database.execute(f"INSERT OR IGNORE INTO {table} ({columns}) VALUES ({marks})", row)


def _rows(path: str, table: str, columns: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(*_UNREADABLE), closing(sqlite3.connect(sqlite.read_only_address(path), uri=True)) as store:
        # With this, SQLite also opens a file that has been cut short.
        store.execute("PRAGMA writable_schema = ON")
        store.execute(f"SELECT {columns} FROM {table} LIMIT 0")
        # One at a time, so that a bad page costs only its own rows.
        for number in range(1, _last_number(store, table, os.path.getsize(path) // _LEAST_ROW_BYTES) + 1):
            with suppress(*_UNREADABLE):
                rows += store.execute(f"SELECT {columns} FROM {table} WHERE rowid = ?", [number]).fetchall()
    return rows


def _last_number(store: sqlite3.Connection, table: str, guess: int) -> int:
    highest = f"SELECT coalesce(max(rowid), 0) FROM {table}"
    for sql in (highest, f"SELECT max(seq) FROM sqlite_sequence WHERE name = '{table}'"):
        with suppress(*_UNREADABLE):
            if isinstance(last := store.execute(sql).fetchone()[0], int) and last < guess + 1_000_000:
                return last
    return guess


def _rows_page_by_page(path: str) -> Iterator[Row]:
    """Read rows without the file's header or the pages that lead to them.

    A copy gets a new first page, which lists one table. SQLite is told that each page of rows in turn is that table.
    """
    first_page = _first_page()
    copy = f"{path}.salvage{files.TEMPORARY_SUFFIX}"
    try:
        with open(path, "rb") as damaged, open(copy, "wb", opener=files.private_opener) as file:
            damaged.seek(len(first_page))
            file.write(first_page)
            with_rows = []
            for number, page in enumerate(iter(partial(damaged.read, len(first_page)), b""), start=2):
                file.write(page)
                with_rows += [number] if page[0] == _PAGE_OF_ROWS else []
        with closing(sqlite3.connect(copy, isolation_level=None)) as store:
            store.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            for number in with_rows:
                with suppress(*_UNREADABLE):
                    store.execute("PRAGMA writable_schema = ON")
                    store.execute("UPDATE sqlite_master SET rootpage = ?", [number])
                    store.execute("PRAGMA writable_schema = RESET")
                    yield from store.execute(f"SELECT {_COLUMNS} FROM episodes").fetchall()
    finally:
        files.remove(copy)


def _first_page() -> bytearray:
    with closing(sqlite.open_empty()) as sound:
        columns = [name for (name,) in sound.execute("SELECT name FROM pragma_table_info('episodes')")]
    with closing(sqlite3.connect(":memory:")) as empty:
        empty.execute(f"CREATE TABLE episodes ({', '.join(columns)})")
        page = bytearray(empty.serialize()[: empty.execute("PRAGMA page_size").fetchone()[0]])
    page[_PAGE_COUNT_AT : _PAGE_COUNT_AT + 4] = bytes(4)
    return page
