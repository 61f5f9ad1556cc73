"""Takes deleted text out of a store's files: the full-text index, unused space, and the write-ahead log."""

import subprocess
import time

from setup_cli.base import processes
from setup_cli.base.errors import MemstoreError
from setup_cli.memory.database import Database
from setup_cli.memory.sqlite import pages, segments
from setup_cli.memory.sqlite.pauses import give_way

# Up to here a vacuum takes an instant, and it also gives the free pages back to the disk.
MOST_BYTES_TO_VACUUM = 8_000_000
LONGEST_WAIT = 30
_LONGEST_WAIT_FOR_ANOTHER = 600
# How wiping.py can end.
NEEDS_VACUUM, IS_BEING_READ = 3, 4


def erase_deleted(database: Database, path: str) -> None:
    with segments.as_the_only_merger(path, _LONGEST_WAIT_FOR_ANOTHER):
        segments.merge_all(database, leaves_no_deleted_word=True)
        if not (_is_for_wiping(database) and _wipe(database, path)):
            database.execute("VACUUM")
        _empty_the_log(database, path)


def _is_for_wiping(database: Database) -> bool:
    """Not on a network disk, where a store has no write-ahead log."""
    names = ("journal_mode", "auto_vacuum", "page_size", "page_count", "freelist_count")
    mode, auto_vacuum, size, count, free = (database.execute(f"PRAGMA {name}")[0][0] for name in names)
    is_large = (count - free) * size > MOST_BYTES_TO_VACUUM
    return bool(is_large and mode == "wal" and not auto_vacuum and count < pages.MOST_PAGES // 2)


def _wipe(database: Database, path: str) -> bool:
    """False if it takes a vacuum after all."""
    _empty_the_log(database, path)  # Each page in it would be read again, with writers waiting.
    done = subprocess.run(
        processes.python_running("setup_cli.memory.sqlite.wiping", path),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        creationflags=processes.NO_WINDOW,
    )
    if done.returncode == IS_BEING_READ:
        raise _being_read(path)
    if done.returncode not in (0, NEEDS_VACUUM):
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"status {done.returncode}"
        raise MemstoreError(
            f"It is forgotten, but its text may still be in {path} ({reason}). The next forget takes it out."
        )
    return not done.returncode


def _empty_the_log(database: Database, path: str) -> None:
    deadline = time.monotonic() + LONGEST_WAIT
    while True:
        database.execute("PRAGMA wal_checkpoint(PASSIVE)")  # The bulk, with no writer waiting.
        [(was_blocked, _, _)] = database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if not was_blocked:
            return
        if time.monotonic() > deadline:
            raise _being_read(path)
        give_way()


def _being_read(path: str) -> MemstoreError:
    return MemstoreError(
        f"It is forgotten, but another program is reading {path}, so its text stays in the store's files. "
        "Close that program, and the next forget takes it out."
    )
