"""The engine's database on PostgreSQL."""

import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool

from setup_cli.base.errors import MemstoreError
from setup_cli.memory import reindexing, shared_schema
from setup_cli.memory.postgres.migrations import STEPS
from setup_cli.memory.search import languages, stems

_CONNECT_TIMEOUT = 10
_LITERAL_OR_PLACEHOLDER = re.compile(r"'[^']*'|\?")


class PostgresDatabase:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        with _explaining():
            cursor = self._connection.execute(_numbered(sql), list(parameters))
            return cursor.fetchall() if cursor.rownumber is not None else []

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with _explaining(), self._connection.transaction():
            yield

    def lock(self, name: str) -> None:
        self.execute("SELECT pg_advisory_xact_lock(hashtextextended(?, 0))", [f"memstore:{name}"])

    def migrate(self) -> None:
        with self.transaction():
            self.lock("migrations")
            self.execute("CREATE TABLE IF NOT EXISTS engine_versions (version INTEGER PRIMARY KEY)")
            [(version,)] = self.execute("SELECT count(*) FROM engine_versions")
            if version > len(STEPS):
                raise MemstoreError("The database was written by a newer memstore. Upgrade memstore to open it.")
            for number, step in enumerate(STEPS[version:], version + 1):
                shared_schema.run(self, step)
                self.execute("INSERT INTO engine_versions VALUES (?)", [number])

    def index(self, seq: int, terms: Sequence[str], scopes: Sequence[str]) -> None:
        self.execute(
            "INSERT INTO episode_index (seq, lexemes) VALUES (?, episode_lexemes(?, ?, ?)) "
            "ON CONFLICT (seq) DO UPDATE SET lexemes = excluded.lexemes",
            [seq, seq, list(terms), list(scopes)],
        )

    def newest_holding(self, term: str | None, scopes: Sequence[str], limit: int) -> list[int]:
        forms = _forms(term) if term else None
        [(seqs,)] = self.execute("SELECT newest_holding(?, ?, ?)", [forms, list(scopes), limit])
        return list(seqs)

    def which_hold(self, term: str, seqs: Sequence[int]) -> list[int]:
        # With ts_match_vq in the place of @@, the planner cannot choose to read every holder of the term.
        sql = "SELECT seq FROM episode_index WHERE seq = ANY(?) AND ts_match_vq(lexemes, (SELECT any_of(?)))"
        holders = {seq for (seq,) in self.execute(sql, [list(seqs), _forms(term)])}
        return [seq for seq in seqs if seq in holders]

    def erase_deleted(self) -> None:
        """Left to autovacuum: rewriting the tables would stop every replica, and the write-ahead log keeps a copy."""


class PostgresPool:
    def __init__(self, url: str, size: int) -> None:
        """Brings the engine's tables up to date."""
        options = _connection_options(url)
        with _first_connection(options) as connection:
            if connection.info.parameter_status("server_encoding") != "UTF8":
                raise MemstoreError(
                    "The database's encoding must be UTF8. Make it with `createdb -E UTF8 -T template0`."
                )
            database = PostgresDatabase(connection)
            database.migrate()
            reindexing.finish(database)
        self._pool = ConnectionPool(
            kwargs=options,
            min_size=1,
            max_size=size,
            timeout=_CONNECT_TIMEOUT,
            # Retries back off, so a long series would go on waiting after the database is back.
            reconnect_timeout=_CONNECT_TIMEOUT / 2,
            open=True,
        )

    @contextmanager
    def borrow(self, *, to_write: bool = False) -> Iterator[PostgresDatabase]:
        with _explaining():
            connection = self._pool.getconn()
        try:
            yield PostgresDatabase(connection)
        finally:
            if connection.broken:  # Most likely a restart, which broke the idle ones too.
                self._pool.drain()
            self._pool.putconn(connection)

    def close(self) -> None:
        self._pool.close()


def _forms(term: str) -> list[str]:
    return [term, *stems.to_look_up(term, languages.ALL)]


def _connection_options(url: str) -> dict[str, Any]:
    try:
        # With an @ or a / left bare in a password, its rest would be taken for a host or a name, and shown.
        if url.count("@") > 1 or "@" in url.partition("://")[2].partition("/")[2].partition("?")[0]:
            raise ValueError
        given = conninfo_to_dict(url)
    except (psycopg.Error, ValueError):
        raise MemstoreError(
            "The database URL must look like postgresql://USER:PASSWORD@HOST/NAME. "
            "Percent-encode any @, /, % or space in the password."
        ) from None
    defaults = {"connect_timeout": _CONNECT_TIMEOUT, "application_name": "memstore", "tcp_user_timeout": 30_000}
    return {**defaults, **given, "client_encoding": "UTF8", "autocommit": True, "cursor_factory": psycopg.RawCursor}


def _first_connection(options: dict[str, Any]) -> psycopg.Connection[Any]:
    try:
        return psycopg.connect(**options)
    except psycopg.Error as error:
        reason = str(error).partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip()
        place = ":".join(str(options[part]) for part in ("host", "port") if part in options)
        raise MemstoreError(
            f"Cannot connect to PostgreSQL{place and f' at {place}'} ({reason}). "
            "Check that it is running, and the database URL."
        ) from None


@lru_cache(maxsize=512)
def _numbered(sql: str) -> bytes:
    numbers = itertools.count(1)
    return _LITERAL_OR_PLACEHOLDER.sub(lambda found: f"${next(numbers)}" if found[0] == "?" else found[0], sql).encode()


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except psycopg.errors.ProgramLimitExceeded as error:
        raise OverflowError("too long for an index") from error
    except (psycopg.OperationalError, psycopg.InternalError, psycopg.errors.InsufficientPrivilege) as error:
        # Only the first line: the details can quote a row.
        reason = str(error).partition("\n")[0]
        raise MemstoreError(f"PostgreSQL cannot be used ({reason}). Check its state and its log.") from error
