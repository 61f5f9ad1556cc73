"""Looks at a user's sync from outside, without a command that could set it off."""

import sqlite3
import threading
import time
from contextlib import closing, contextmanager, suppress

from setup_cli.base import locks


def data_of(user):
    return user.home / ".local" / "share" / "memstore"


def _finds(user, sql, *values):
    with closing(sqlite3.connect(data_of(user) / "memory.db", timeout=30)) as database:
        return bool(database.execute(sql, values).fetchall())


def is_idle(user):
    """No sync is running or wanted, and no event waits."""
    data = data_of(user)
    with suppress(locks.LockBusy), locks.held(str(data / "locks" / "sync.lock"), 0.001):
        if (data / "sync" / "wanted").exists() or list((data / "queue").glob("*.json")):
            return False
        return not _finds(user, "SELECT 1 FROM sync_changed UNION SELECT 1 FROM sync_rows WHERE place_in_line > 0")
    return False


def has_arrived(user, words):
    is_stored = _finds(user, "SELECT 1 FROM episodes WHERE instr(text, ?)", words)
    return is_stored and not _finds(user, "SELECT 1 FROM sync_due WHERE task = 'announce'")


def has_left_home(user, words):
    return has_arrived(user, words) and is_idle(user)


@contextmanager
def on_arrival(user, words, then):
    """While the block runs, call `then` once the words have arrived, or after a minute."""

    def watch():
        deadline = time.monotonic() + 60
        while not has_arrived(user, words) and time.monotonic() < deadline:
            time.sleep(0.1)
        then()

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield
    finally:
        watcher.join()
