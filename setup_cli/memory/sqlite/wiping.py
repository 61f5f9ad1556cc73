"""Blanks the unused space in a store's pages, while others go on using the store.

`secure_delete` blanks a deleted row, but not the copy that stayed behind when SQLite once moved that row. In SQL only
VACUUM reaches those, and it stops every writer until the whole file is rewritten.

This runs as a process of its own: on POSIX, closing a file drops every lock that the process has on it, SQLite's too.
"""

import os
import sys
import time
from contextlib import closing

from setup_cli.base.errors import MemstoreError
from setup_cli.memory.sqlite import SQLiteDatabase
from setup_cli.memory.sqlite.erasure import IS_BEING_READ, LONGEST_WAIT, NEEDS_VACUUM
from setup_cli.memory.sqlite.pages import Pages, Unexpected
from setup_cli.memory.sqlite.pauses import give_way

_PAGES_AT_ONCE = 2_000
_CHECKPOINT_TRIES = 20


def wipe(path: str) -> int:
    """Returns the exit status."""
    with (
        open(path, "r+b", buffering=0) as file,  # First, so that it is closed last.
        closing(SQLiteDatabase(path, LONGEST_WAIT)) as writer,
        closing(SQLiteDatabase(path, LONGEST_WAIT)) as reader,
    ):
        reader.execute("PRAGMA synchronous = FULL")
        pages = Pages(file, reader.execute("PRAGMA page_size")[0][0])
        _keep_the_log(reader)
        left, deadline = pages.with_leftovers(), time.monotonic() + LONGEST_WAIT
        while time.monotonic() < deadline:
            with writer.transaction():
                # Since they were read, leftovers may have moved to one of these.
                changed = pages.in_log(f"{os.path.realpath(path)}-wal")
                reader.execute("COMMIT")
                # With the lock held and the whole log copied, nobody else has anything to write to the file.
                if is_current := _copy_the_log(reader):
                    for number in sorted({*changed, *left[:_PAGES_AT_ONCE]}):
                        pages.wipe(number)
                    os.fsync(file.fileno())
                    # Any commit makes other connections drop their cached pages, which they could write back.
                    writer.execute(f"PRAGMA user_version = {writer.execute('PRAGMA user_version')[0][0]}")
                    if not (left := left[_PAGES_AT_ONCE:]):
                        pages.require_blank_free_pages()
                        return 0
                    deadline = time.monotonic() + LONGEST_WAIT
                _keep_the_log(reader)
            give_way(1 if is_current else _CHECKPOINT_TRIES)
    return IS_BEING_READ


def _keep_the_log(reader: SQLiteDatabase) -> None:
    """While a read is open, each page that is written stays in the log."""
    reader.execute("BEGIN")
    reader.execute("SELECT 1 FROM sqlite_master LIMIT 1")


def _copy_the_log(database: SQLiteDatabase) -> bool:
    """False if a long read of an earlier state is in the way."""
    for _ in range(_CHECKPOINT_TRIES):
        [(was_blocked, frames, copied)] = database.execute("PRAGMA wal_checkpoint(PASSIVE)")
        if not was_blocked and frames == copied >= 0:
            return True
        give_way()
    return False


if __name__ == "__main__":
    try:
        sys.exit(wipe(sys.argv[1]))
    except Unexpected:
        sys.exit(NEEDS_VACUUM)
    except (MemstoreError, OSError) as error:
        sys.exit(str(error))
