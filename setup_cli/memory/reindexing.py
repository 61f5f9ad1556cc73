"""Gives the stored memories today's terms, newest first.

A large store takes longer than a worker may live. So each batch is a transaction of its own, and whoever opens the
store for writing goes on from there before doing anything else. Until then, hooks search the old terms.
"""

from __future__ import annotations

from setup_cli.memory.model import EXTRAS, FIELDS, Viewer
from setup_cli.memory.reading import episode_of, latest_write
from setup_cli.memory.search.terms import Terms
from setup_cli.memory.writing import Writer, indexed_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.database import Database

_BATCH = 500
_OWED = "reindex up to"
_MARK = f"org = '' AND name = '{_OWED}'"


def owe(database: Database) -> None:
    database.execute("INSERT INTO policies (org, name, value) VALUES ('', ?, ?)", [_OWED, str(latest_write(database))])


def finish(database: Database) -> None:
    """Do what is owed, if anything. Call it outside a transaction."""
    while (newest := _owed(database)) is not None:
        _do_a_batch(database, newest)


def _owed(database: Database) -> int | None:
    rows = database.execute(f"SELECT value FROM policies WHERE {_MARK}")
    return int(rows[0][0]) if rows else None


def _do_a_batch(database: Database, newest: int) -> None:
    columns = ", ".join((*FIELDS, *EXTRAS))
    sql = f"SELECT seq, org, size, {columns} FROM episodes WHERE seq <= ? ORDER BY seq DESC LIMIT {_BATCH}"
    rows = [(seq, org, size, episode_of(row)) for seq, org, size, *row in database.execute(sql, [newest])]
    # The slow part is done with no lock held, which gives other processes their turn.
    terms = {seq: Terms(indexed_text(episode)) for seq, _, _, episode in rows}
    with database.transaction():
        database.lock("reindexing")
        if _owed(database) != newest:  # Another process was quicker.
            return
        for seq, org, size, episode in reversed(rows):  # SQLite's index is quickest to write in this order.
            Writer(database, Viewer(org, episode["author"])).index(seq, episode, terms[seq])
            if size != terms[seq].size():
                database.execute("UPDATE episodes SET size = ? WHERE seq = ?", [terms[seq].size(), seq])
        if len(rows) < _BATCH:
            database.execute(f"DELETE FROM policies WHERE {_MARK}")
        else:
            database.execute(f"UPDATE policies SET value = ? WHERE {_MARK}", [str(rows[-1][0] - 1)])
