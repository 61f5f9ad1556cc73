"""Whether this Python's SQLite can hold a store. The installers ask the same before they choose a Python."""

import sqlite3
from contextlib import closing
from functools import cache

from setup_cli.base.errors import MemstoreError

# For RETURNING.
OLDEST = (3, 35)
REMEDY = "Install a Python with a complete, current SQLite (uv's and python.org's have one), then `memstore upgrade`."


@cache
def require() -> None:
    if sqlite3.sqlite_version_info < OLDEST:
        needed = ".".join(map(str, OLDEST))
        raise MemstoreError(f"This Python has SQLite {sqlite3.sqlite_version}, and memstore needs {needed}. {REMEDY}")
    with closing(sqlite3.connect(":memory:")) as trial:
        try:
            trial.execute("CREATE VIRTUAL TABLE trial USING fts5 (text)")
        except sqlite3.OperationalError:
            raise MemstoreError(f"This Python's SQLite lacks FTS5, which memstore searches with. {REMEDY}") from None
