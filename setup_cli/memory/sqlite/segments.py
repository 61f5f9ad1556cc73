"""Merges the full-text index. Every write adds a segment to it, and every lookup has to open them all."""

from contextlib import suppress

from setup_cli.base.errors import MemstoreError
from setup_cli.memory.database import Database

MOST = 6
# Merging the small ones is cheap. With this margin, all are rewritten about once in 60 writes.
_MOST_AFTER_MERGING = 4
_PAGES_TO_MERGE = 500
_LONGEST_STRUCTURE_BYTES = 1_000


def count(database: Database) -> int:
    return int(database.execute("SELECT count(DISTINCT segid) FROM episode_index_idx")[0][0])


def keep_few(database: Database) -> None:
    """Merge if there are too many. The data is safe already, so a failure is left to the next writer."""
    with suppress(MemstoreError):
        if count(database) > MOST:
            with database.transaction():
                _command(database, "usermerge", 2)
                _command(database, "merge", _PAGES_TO_MERGE)
                if count(database) > _MOST_AFTER_MERGING:
                    merge_all(database)


def merge_all(database: Database) -> None:
    # In SQLite 3.40 each `optimize` adds a level to the index's structure, and at 2,000 the index reads as damaged.
    [(structure_bytes,)] = database.execute("SELECT length(block) FROM episode_index_data WHERE id = 10")
    if structure_bytes > _LONGEST_STRUCTURE_BYTES:
        _command(database, "rebuild")
    _command(database, "optimize")


def _command(database: Database, name: str, value: int | None = None) -> None:
    database.execute("INSERT INTO episode_index (episode_index, rank) VALUES (?, ?)", [name, value])
