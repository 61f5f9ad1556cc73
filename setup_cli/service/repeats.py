"""Drops repeats from what several stores give: a memory imported into a team is also in the embedded store."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

from setup_cli.base.errors import MemstoreError
from setup_cli.memory.types import Episode


def once_each(episodes: Iterable[Episode]) -> list[Episode]:
    first: dict[str, Episode] = {}
    for episode in episodes:
        first.setdefault(episode["id"], episode)
    return list(first.values())


def once_each_of_many(episodes: Iterable[Episode]) -> Iterator[Episode]:
    """In constant memory: SQLite moves the ids that it has seen to a temporary file."""
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE ids (id TEXT PRIMARY KEY) WITHOUT ROWID")
        for episode in episodes:
            try:
                is_new = seen.execute("INSERT OR IGNORE INTO ids VALUES (?)", [episode["id"]]).rowcount
            except sqlite3.OperationalError as error:
                raise MemstoreError(f"The temporary folder cannot be written ({error}). Make room there.") from error
            if is_new:
                yield episode
