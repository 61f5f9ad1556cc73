"""Merges the full-text index. Every write adds a segment to it, and every lookup has to open them all."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress

from setup_cli.base import locks
from setup_cli.base.errors import MemstoreError
from setup_cli.memory.sqlite.pauses import give_way

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.database import Database

MOST = 6
# Merging the small ones is cheap. With this margin, all are rewritten about once in 60 writes.
_MOST_AFTER_MERGING = 4
_PAGES_TO_MERGE = 1_000
# In SQLite 3.40 each merge of all segments adds levels to the index, and at 2,000 the index reads as damaged.
_MOST_LEVELS = 500


def count(database: Database) -> int:
    return int(database.execute("SELECT count(DISTINCT segid) FROM episode_index_idx")[0][0])


def keep_few(database: Database, path: str) -> None:
    """Merge if there are too many. The data is safe already, so a failure is left to the next writer."""
    with suppress(MemstoreError, OSError):
        if count(database) > MOST:
            with database.transaction():
                _command(database, "usermerge", 2)
                _merge(database, _PAGES_TO_MERGE)
            if count(database) > _MOST_AFTER_MERGING:
                with as_the_only_merger(path, 0):
                    merge_all(database)


def as_the_only_merger(path: str, lock_timeout: float) -> AbstractContextManager[None]:
    """A second merge of all segments would make the first start again."""
    return nullcontext() if path == ":memory:" else locks.held(f"{path}.lock", lock_timeout)


def merge_all(database: Database, *, leaves_no_deleted_word: bool = False) -> None:
    """In short transactions, between which others can write."""
    with database.transaction():
        levels = _levels(database)
        if len(levels) > _MOST_LEVELS or (leaves_no_deleted_word and not _would_merge_to_the_top(levels)):
            _command(database, "rebuild")
        _command(database, "usermerge", 2)
        _merge(database, -_PAGES_TO_MERGE)
        is_done = not _merge(database, 1)
    while not is_done:
        give_way()
        with database.transaction():
            # Asked again at once, or what others add between two transactions would keep this going.
            is_done = not (_merge(database, _PAGES_TO_MERGE) and _merge(database, 1))


def _merge(database: Database, pages: int) -> bool:
    """Returns whether there was anything to do. A negative number starts a merge of all segments."""
    [(before,)] = database.execute("SELECT total_changes()")
    _command(database, "merge", pages)
    return bool(database.execute("SELECT total_changes()")[0][0] - before > 1)


def _would_merge_to_the_top(levels: list[tuple[int, int]]) -> bool:
    """A deletion is an entry with the deleted words, and only a merge into the top level drops it.

    Segments that all share a level, or are all being merged, go just one level up.
    """
    is_spread = sum(bool(segments) for _, segments in levels) > 1 and not any(merging for merging, _ in levels)
    return is_spread or not levels or bool(levels[-1][1])


def _levels(database: Database) -> list[tuple[int, int]]:
    """For each level, how many segments are being merged and how many it has.

    See https://sqlite.org/fts5.html#structure_record_format.
    """
    records = database.execute("SELECT block FROM episode_index_data WHERE id = 10")
    numbers, levels = list(_varints(records[0][0][4:] if records else b"")), []
    at = 3
    while at + 1 < len(numbers):
        levels.append((numbers[at], numbers[at + 1]))
        at += 2 + 3 * numbers[at + 1]
    return levels


def _varints(record: bytes) -> Iterator[int]:
    number = 0
    for byte in record:
        number = number << 7 | byte & 0x7F
        if byte < 0x80:
            yield number
            number = 0


def _command(database: Database, name: str, value: int | None = None) -> None:
    database.execute("INSERT INTO episode_index (episode_index, rank) VALUES (?, ?)", [name, value])
