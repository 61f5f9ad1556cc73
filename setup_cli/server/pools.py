"""Shares connections among requests.

A request takes a connection for one statement or one transaction, on the thread that uses it. So whoever holds
a connection never waits for a thread, and the thread pool cannot deadlock with the connection pool.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, Protocol

from setup_cli.base.errors import MemstoreError
from setup_cli.base.text import storable
from setup_cli.memory import sqlite
from setup_cli.memory.database import Database
from setup_cli.server.errors import Refusal, Unavailable


class Pool(Protocol):
    def borrow(self, *, to_write: bool = False) -> AbstractContextManager[Database]: ...

    def close(self) -> None: ...


class SQLitePool:
    """At most one connection for each thread at work."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._idle = deque([sqlite.open_for_writing(path)])
        # SQLite's own waiting is sleep and retry, under which one writer of many can starve.
        self._writer = threading.RLock()

    @contextmanager
    def borrow(self, *, to_write: bool = False) -> Iterator[Database]:
        with self._writer if to_write else nullcontext():
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = sqlite.open_for_writing(self._path)
            try:
                yield connection
            finally:
                self._idle.append(connection)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


class PooledDatabase:
    """The Database protocol over a pool. Transactions nest, and every failure of the database is `Unavailable`."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._in_transaction: Database | None = None
        # It may raise, which undoes the transaction.
        self.before_commit: Callable[[], None] = lambda: None

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        if any(isinstance(value, str) and storable(value) != value for value in parameters):
            raise Refusal(422, "invalid", "The request holds a NUL or half of a surrogate pair. Remove it.")
        with self._connection(to_write=not sql.lstrip().startswith("SELECT")) as connection:
            return connection.execute(sql, parameters)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._in_transaction:
            with self._savepoint():
                yield
            return
        callers_error = None
        try:
            with self._pool.borrow(to_write=True) as self._in_transaction, self._in_transaction.transaction():
                try:
                    yield
                    self.before_commit()
                except MemstoreError as error:
                    callers_error = error
                    raise
        except MemstoreError as error:
            if error is callers_error:
                raise
            raise Unavailable(str(error)) from error
        finally:
            self._in_transaction = None

    def lock(self, name: str) -> None:
        assert self._in_transaction, "a lock lasts as long as its transaction"
        with self._connection() as connection:
            connection.lock(name)

    def index(self, seq: int, terms: Sequence[str], scopes: Sequence[str]) -> None:
        with self._connection(to_write=True) as connection:
            connection.index(seq, terms, scopes)

    def newest_holding(self, term: str | None, scopes: Sequence[str], limit: int) -> list[int]:
        with self._connection() as connection:
            return connection.newest_holding(term, scopes, limit)

    def which_hold(self, term: str, seqs: Sequence[int]) -> list[int]:
        with self._connection() as connection:
            return connection.which_hold(term, seqs)

    def erase_deleted(self) -> None:
        # Not as the one writer: it works in short transactions, and others write between them.
        with self._connection() as connection:
            connection.erase_deleted()

    @contextmanager
    def _connection(self, *, to_write: bool = False) -> Iterator[Database]:
        try:
            if self._in_transaction:
                yield self._in_transaction
            else:
                with self._pool.borrow(to_write=to_write) as connection:
                    yield connection
        except OverflowError as error:  # Not 503, or the client would retry it for ever.
            raise Refusal(422, "invalid", "A name or a number is too long for the database. Shorten it.") from error
        except MemstoreError as error:
            raise Unavailable(str(error)) from error

    @contextmanager
    def _savepoint(self) -> Iterator[None]:
        self.execute("SAVEPOINT nested")
        try:
            yield
        except BaseException:
            self.execute("ROLLBACK TO SAVEPOINT nested")
            raise
        finally:
            self.execute("RELEASE SAVEPOINT nested")
