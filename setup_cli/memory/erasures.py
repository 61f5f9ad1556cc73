"""A mark that the embedded store changes whenever it forgets, so that a copy can tell without comparing everything."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from setup_cli.memory.database import Database

_ERASURE, _IDENTITY = "last erasure", "identity"
_SET = "INSERT INTO policies (org, name, value) VALUES ('', ?, ?) ON CONFLICT (org, name) DO"


def note(database: Database) -> None:
    database.execute(f"{_SET} UPDATE SET value = excluded.value", [_ERASURE, os.urandom(8).hex()])


def last(database: Database) -> str:
    return _value(database, _ERASURE)


def identity(database: Database) -> str:
    """Tells this store from another machine's, and from an earlier one here, whose memories it has not forgotten."""
    if not _value(database, _IDENTITY):
        database.execute(f"{_SET} NOTHING", [_IDENTITY, os.urandom(4).hex()])
    return _value(database, _IDENTITY)


def _value(database: Database, name: str) -> str:
    rows = database.execute("SELECT value FROM policies WHERE org = '' AND name = ?", [name])
    return str(rows[0][0]) if rows else ""
