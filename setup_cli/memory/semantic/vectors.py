"""The vectors in a SQLite store. Each is deleted with its episode, and an episode that changes is a new row."""

from collections.abc import Sequence

from setup_cli.memory.database import Database
from setup_cli.memory.learning import policy
from setup_cli.memory.model import SUPERSEDED, Selection
from setup_cli.memory.reading import Reader

_MADE_BY = "vectors made by"
_SEARCHABLE = f"kind <> '{SUPERSEDED}'"
_WAITING = f"{_SEARCHABLE} AND seq NOT IN (SELECT seq FROM vectors)"


def made_by(database: Database) -> str:
    """Return the fingerprint of the model that the vectors are from; empty if there is none."""
    rows = database.execute("SELECT value FROM policies WHERE org = '' AND name = ?", [_MADE_BY])
    return str(rows[0][0]) if rows else ""


def keep_only(database: Database, fingerprint: str) -> None:
    """Erase any other model's vectors, from the files too. With an empty fingerprint, that is all of them."""
    if (before := made_by(database)) != fingerprint:
        with database.transaction():
            database.execute("DELETE FROM vectors")
            policy.store(database, "", _MADE_BY, fingerprint)
        if before:
            database.erase_deleted()


def count_waiting(database: Database, fingerprint: str) -> int:
    condition = _WAITING if made_by(database) == fingerprint else _SEARCHABLE
    return int(database.execute(f"SELECT count(*) FROM episodes WHERE {condition}")[0][0])


def waiting(database: Database, limit: int, after: int = 0) -> list[tuple[int, str]]:
    """Return the `seq` and text of episodes that have no vector. Oldest first, which fills SQLite's pages."""
    sql = f"SELECT seq, text FROM episodes WHERE seq > ? AND {_WAITING} ORDER BY seq LIMIT ?"
    return database.execute(sql, [after, limit])


def store(database: Database, fingerprint: str, made: Sequence[tuple[int, str, bytes]]) -> None:
    """Store each `seq`'s vector, unless its text was forgotten or the model was changed while it was being made."""
    sql = "INSERT OR REPLACE INTO vectors (vector, seq) SELECT ?, seq FROM episodes WHERE seq = ? AND text = ?"
    with database.transaction():
        if made_by(database) == fingerprint:
            for seq, text, vector in made:
                database.execute(sql, [vector, seq, text])


def readable(reader: Reader, projects: Sequence[str] | None, fingerprint: str) -> list[tuple[int, str, bytes | None]]:
    """Return the `seq`, id and vector of all that a search may find. One that this model has not made is None."""
    where, values = reader.readable(Selection(projects=projects))
    vector = "vector" if made_by(reader.database) == fingerprint else "NULL"
    sql = f"SELECT seq, id, {vector} FROM episodes LEFT JOIN vectors USING (seq) WHERE {where} AND {_SEARCHABLE}"
    return reader.database.execute(sql, values)
