"""The flags that forgetting sets.

`note` changes a token, so that a copy can tell without comparing everything. `owe` stays set until `finish` has wiped
the text from the database's files, in case the process is killed in between.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from setup_cli.memory.database import Database
from setup_cli.memory.learning import policy

_ERASURE, _IDENTITY, _OWED = "last erasure", "identity", "erasure owed"
RESTORING = "restoring"
_put_off: ContextVar[str | None] = ContextVar("the org whose text is wiped later", default=None)


def note(database: Database) -> None:
    policy.store(database, "", _ERASURE, os.urandom(8).hex())


def owe(database: Database) -> None:
    policy.store(database, "", _OWED, os.urandom(8).hex())


def is_owed(database: Database) -> bool:
    return bool(_value(database, _OWED))


def finish(database: Database) -> None:
    """Wipe deleted text if that is owed. Call it outside a transaction."""
    if owed := _value(database, _OWED):
        database.erase_deleted()
        # What someone else has forgotten meanwhile is still owed.
        database.execute("DELETE FROM policies WHERE org = '' AND name = ? AND value = ?", [_OWED, owed])


@contextmanager
def putting_off(org: str) -> Iterator[None]:
    """Meanwhile this org's engines wipe nothing, so that the caller can `finish` once for all that they forget."""
    token = _put_off.set(org)
    try:
        yield
    finally:
        _put_off.reset(token)


def is_put_off(org: str) -> bool:
    return _put_off.get() == org


@contextmanager
def restoring(database: Database) -> Iterator[None]:
    """Inside a transaction: tombstones stored meanwhile are copies of old ones, and no new order to forget."""
    policy.store(database, "", RESTORING, "yes")
    yield
    database.execute("DELETE FROM policies WHERE org = '' AND name = ?", [RESTORING])


def last(database: Database) -> str:
    return _value(database, _ERASURE)


def identity(database: Database) -> str:
    """Return the store's id, made on first use. Another store's memories are absent here, not forgotten."""
    if not _value(database, _IDENTITY):
        sql = "INSERT INTO policies (org, name, value) VALUES ('', ?, ?) ON CONFLICT (org, name) DO NOTHING"
        database.execute(sql, [_IDENTITY, os.urandom(4).hex()])
    return _value(database, _IDENTITY)


def _value(database: Database, name: str) -> str:
    rows = database.execute("SELECT value FROM policies WHERE org = '' AND name = ?", [name])
    return str(rows[0][0]) if rows else ""
