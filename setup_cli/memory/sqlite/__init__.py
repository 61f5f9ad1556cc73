"""The engine's database as one SQLite file."""

from __future__ import annotations

import os
import sqlite3
import sys
import time

from setup_cli.base import files
from setup_cli.base.errors import CannotWrite, MemstoreError
from setup_cli.memory.model import SUPERSEDED
from setup_cli.memory.search.languages import ALL, HAS_STEMS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

SCHEMA_VERSION = 3
# Scopes share the index with words, and no word starts so: see `search.terms`.
_SCOPE_MARK = "º"
# Of the oldest and the newest episode that should be in the index, those that are not.
_UNINDEXED_ENDS = """
    SELECT seq FROM episodes WHERE seq IN (
        (SELECT seq FROM episodes WHERE kind != ? ORDER BY seq LIMIT 1),
        (SELECT seq FROM episodes WHERE kind != ? ORDER BY seq DESC LIMIT 1)
    ) AND NOT EXISTS (SELECT 1 FROM episode_index WHERE rowid = seq)
"""
_IMPOSSIBLE_VERSION = 10_000
_WRITER_LOCK_TIMEOUT = 30
# SQLite's own waiting slows to ten tries a second, which would miss the pauses between the steps of a long job.
_SECONDS_BETWEEN_TRIES = 0.003
# Only on a network disk does a reader wait for a commit.
_HOOK_LOCK_TIMEOUT = 0.3
_NOT_TEXT = "some of its text is not UTF-8"
# SQLite reports these as ordinary errors.
_SIGNS_OF_DAMAGE = ("unsupported file format", "invalid fts5 file format", "vtable constructor failed")
_REFUSED_WRITES = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR_SHM", "SQLITE_IOERR_WRITE")
_WORTH_WAITING = ("SQLITE_BUSY", "SQLITE_BUSY_RECOVERY")
_ROWS_AT_ONCE = 1_000
_UNLOCKED_TRIES = 5


class Damaged(MemstoreError):
    pass


class SQLiteDatabase:
    def __init__(self, path: str, lock_timeout: float) -> None:
        self.path = path
        self._lock_timeout = lock_timeout
        self._has_indexed = False
        self._views: Sequence[str] = ()
        # The languages that the index has stems in, and the state of the store when that was so.
        self._languages: tuple[object, list[str]] = (None, [])
        try:
            self._connection = self._connect(lock_timeout)
        except sqlite3.Error as error:
            raise _explained(error, path) from error

    def _connect(self, lock_timeout: float) -> sqlite3.Connection:
        timeout = min(lock_timeout, _SECONDS_BETWEEN_TRIES)
        return sqlite3.connect(self.path, timeout=timeout, isolation_level=None, check_same_thread=False)

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        try:
            return self._when_unlocked(sql, parameters)
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except sqlite3.DatabaseError as error:
            raise _explained(error, self.path) from error
        except UnicodeDecodeError as error:  # SQLite's own message quotes the damaged bytes.
            raise _damaged(self.path, _NOT_TEXT) from error

    def _when_unlocked(self, sql: str, parameters: Sequence[object]) -> list[tuple[Any, ...]]:
        deadline = 0.0
        while True:
            try:
                return self._connection.execute(sql, parameters).fetchall()
            except sqlite3.OperationalError as error:
                deadline = deadline or time.monotonic() + self._lock_timeout
                if getattr(error, "sqlite_errorname", "") not in _WORTH_WAITING or time.monotonic() >= deadline:
                    raise
            time.sleep(_SECONDS_BETWEEN_TRIES / 3)  # SQLite does not always wait before it gives up.

    def transaction(self) -> SQLiteDatabase:
        return self

    def __enter__(self) -> None:
        self.execute("BEGIN IMMEDIATE")

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if not failure:
                self.execute("COMMIT")
        finally:
            self._connection.rollback()
            self._languages = (None, [])

    def lock(self, name: str) -> None:
        """A transaction already has the whole file to itself."""

    def close(self) -> None:
        try:
            if self._has_indexed:
                from setup_cli.memory.sqlite import segments

                segments.keep_few(self, self.path)
        finally:
            self._connection.close()

    def version(self) -> int:
        version = int(self.execute("PRAGMA user_version")[0][0])
        if not 0 <= version < _IMPOSSIBLE_VERSION or (version == 0 and self._has_tables_but_no_version()):
            raise _damaged(self.path, "its version is lost")
        if version > SCHEMA_VERSION:
            raise MemstoreError(f"The store {self.path} was written by a newer memstore. Upgrade memstore to open it.")
        return version

    def _has_tables_but_no_version(self) -> bool:
        # In one statement, since another process may be creating the store.
        sql = "SELECT 1 FROM sqlite_master, pragma_user_version WHERE name = 'episodes' AND user_version = 0"
        return bool(self.execute(sql))

    def read_as_if_migrated(self) -> bool:
        """Add views that let an old store be read. Returns False if it is too old."""
        from setup_cli.memory.sqlite import migrations

        if self.version() == migrations.READABLE_VERSION:
            for statement in migrations.VIEWS:
                self.execute(statement)
            self._views = migrations.VIEWS
        return bool(self._views)

    def migrate(self) -> None:
        from setup_cli.memory import shared_schema
        from setup_cli.memory.sqlite.migrations import STEPS

        with self.transaction():
            for step in STEPS[self.version() :]:
                shared_schema.run(self, step)
            self.execute(f"PRAGMA user_version = {len(STEPS)}")

    def index(self, seq: int, terms: Sequence[str], scopes: Sequence[str]) -> None:
        self._has_indexed = True
        self._languages = (None, [])
        self.execute(
            "INSERT OR REPLACE INTO episode_index (rowid, terms, scopes) VALUES (?, ?, ?)",
            [seq, " ".join(terms), " ".join(_SCOPE_MARK + scope for scope in scopes)],
        )

    def newest_holding(self, term: str | None, scopes: Sequence[str], limit: int) -> list[int]:
        mark = "" if self._views else _SCOPE_MARK  # A store that has yet to be migrated has none.
        query = _any_of(*(mark + scope for scope in scopes)) + (f" AND {self._in_any_form(term)}" if term else "")
        sql = "SELECT rowid FROM episode_index WHERE episode_index MATCH ? ORDER BY rowid DESC LIMIT ?"
        return [seq for (seq,) in self.execute(sql, [query, limit])]

    def which_hold(self, term: str, seqs: Sequence[int]) -> list[int]:
        sql = "SELECT 1 FROM episode_index WHERE episode_index MATCH ? AND rowid = ?"
        query = self._in_any_form(term)
        return [seq for seq in seqs if self.execute(sql, [query, seq])]

    def _in_any_form(self, term: str) -> str:
        """A store that is all in English loads no stemmer."""
        if not (stemmed := self._stemmed_languages()):
            return _any_of(term)
        from setup_cli.memory.search import stems

        return _any_of(term, *stems.to_look_up(term, stemmed))

    def _stemmed_languages(self) -> list[str]:
        def is_indexed(term: str) -> bool:
            sql = "SELECT 1 FROM episode_index WHERE episode_index MATCH ? LIMIT 1"
            return bool(self.execute(sql, [_any_of(term)]))

        # It changes when another connection writes.
        if (state := self.execute("PRAGMA data_version")) != self._languages[0]:
            found = [language for language in ALL if is_indexed(language + HAS_STEMS)] if is_indexed(HAS_STEMS) else []
            self._languages = (state, found)
        return self._languages[1]

    def erase_deleted(self) -> None:
        from setup_cli.memory.sqlite import erasure

        erasure.erase_deleted(self, self.path)


class UnlockedDatabase(SQLiteDatabase):
    """Reads a store beside which nothing can be written: on a full or read-only disk, or in an agent's sandbox.

    It cannot make the file in which SQLite's readers announce themselves, so a writer outside the sandbox may change
    the store during a statement. That statement is run again.
    """

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        for _ in range(_UNLOCKED_TRIES):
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


def open_for_writing(path: str, lock_timeout: float = _WRITER_LOCK_TIMEOUT) -> SQLiteDatabase:
    """Open the store, creating or migrating it. If it is read-only it still opens, and writes fail."""
    if not os.path.exists(path):
        files.make_private_folder(os.path.dirname(path))
        # SQLite gives its side files the mode of this one.
        os.close(files.private_opener(path, os.O_CREAT))
    database = _open(path, lock_timeout)
    try:
        _prepare_for_writing(database)
    except BaseException as error:
        if not (isinstance(error, CannotWrite | OSError) and database.read_as_if_migrated()):
            database.close()  # Or it could not be set aside on Windows.
            raise
    return database


def _prepare_for_writing(database: SQLiteDatabase) -> None:
    from contextlib import suppress

    from setup_cli.memory import reindexing
    from setup_cli.memory.sqlite import disks, library

    library.require()
    database.execute("PRAGMA synchronous = FULL")
    database.execute("PRAGMA foreign_keys = ON")
    database.execute("PRAGMA secure_delete = ON")
    database.execute("PRAGMA temp_store = MEMORY")
    version = database.version()
    # A write-ahead log needs memory that all its users share, which two machines do not. A store that has once been
    # without it stays so: the machine that serves the disk sees it as local.
    leaves_wal = database.execute("PRAGMA journal_mode") == [("wal",)] and disks.is_shared(database.path)
    if version < SCHEMA_VERSION or (leaves_wal and os.access(database.path, os.W_OK)):
        from setup_cli.base.locks import held

        # Two processes that change the mode at once get "locked" from SQLite without waiting.
        with held(f"{database.path}.lock", _WRITER_LOCK_TIMEOUT):
            if disks.is_shared(database.path):
                database.execute("PRAGMA journal_mode = DELETE")
            elif not database.version():
                database.execute("PRAGMA journal_mode = WAL")
            database.migrate()
    # Outside the lock, so that other writers lend a hand and do not time out.
    with suppress(CannotWrite):
        reindexing.finish(database)


def _open(path: str, lock_timeout: float) -> SQLiteDatabase:
    database = SQLiteDatabase(path, lock_timeout)
    try:
        database.execute("PRAGMA user_version")  # The first read makes the side files.
    except BaseException as error:
        database.close()
        # A journal holds the other half of an unfinished write, which only a writer can undo.
        if not isinstance(error, CannotWrite) or os.path.exists(f"{path}-journal"):
            raise
        return UnlockedDatabase(path, lock_timeout)
    return database


def read_only_address(path: str) -> str:
    """Return a read-only URI. `Path.as_uri` spells a Windows share in a form that SQLite refuses."""
    name = os.path.abspath(path).replace(os.sep, "/").replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    return f"file://{'' if name.startswith('/') else '/'}{name}?mode=ro"


def open_empty() -> SQLiteDatabase:
    from setup_cli.memory.sqlite import library

    library.require()
    database = SQLiteDatabase(":memory:", 0)
    database.execute("PRAGMA foreign_keys = ON")
    database.migrate()
    return database


def open_for_hook(path: str) -> SQLiteDatabase | None:
    """None if there is no store yet."""
    if not (os.path.exists(path) and os.path.getsize(path)):
        return None
    database = _open(path, _HOOK_LOCK_TIMEOUT)
    return database if database.version() == SCHEMA_VERSION or database.read_as_if_migrated() else None


def inspect(path: str, *, every_page: bool, every_entry: bool) -> int:
    """Check the store and count its episodes. With neither option, only the header and one index are read."""
    database = _open(path, _WRITER_LOCK_TIMEOUT)
    try:
        if not database.version():
            return 0
        check = "integrity_check" if every_entry else "quick_check"
        if every_page and (verdict := database.execute(f"PRAGMA {check}(1)")[0][0]) != "ok":
            raise _damaged(path, " ".join(verdict.split()))
        if database.execute(_UNINDEXED_ENDS, [SUPERSEDED] * 2):
            raise _damaged(path, "its search index lacks memories")
        if every_entry:
            _read_every_entry(database)
        return int(database.execute("SELECT count(*) FROM episodes")[0][0])
    finally:
        database.close()


def _read_every_entry(database: SQLiteDatabase) -> None:
    """Check the full-text index and that all text is UTF-8, which SQLite's own checks skip."""
    database.execute("INSERT INTO episode_index (episode_index) VALUES ('integrity-check')")
    for table in ("episodes", "traces", "sessions", "tombstones"):
        sql, last = f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT {_ROWS_AT_ONCE}", 0
        while rows := database.execute(sql, [last]):
            last = rows[-1][0]


def _any_of(*terms: str) -> str:
    return "(" + " OR ".join('"' + term.replace('"', "") + '"' for term in terms) + ")"


def _explained(error: sqlite3.Error, path: str) -> MemstoreError:
    name = getattr(error, "sqlite_errorname", "")
    if str(error).startswith("Could not decode"):  # The rest of the message is the text itself.
        return _damaged(path, _NOT_TEXT)
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or str(error).startswith(_SIGNS_OF_DAMAGE):
        return _damaged(path, str(error))
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return MemstoreError(f"Another program keeps the store {path} locked. Close it, or try again.")
    kind = CannotWrite if name.startswith(_REFUSED_WRITES) or "it is a view" in str(error) else MemstoreError
    return kind(f"The store {path} cannot be used ({error}). Check its permissions and the free disk space.")


def _damaged(path: str, reason: str) -> MemstoreError:
    return Damaged(
        f"The store {path} is damaged ({reason}). Run `memstore doctor --fix` to set it aside and save what is left."
    )
