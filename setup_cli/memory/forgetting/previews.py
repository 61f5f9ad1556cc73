"""Finds what forgetting would do by doing it and rolling back, so that a preview cannot be wrong."""

from collections.abc import Sequence
from typing import Any, cast

from setup_cli.memory.database import Database
from setup_cli.memory.forgetting import erasing
from setup_cli.memory.model import CONVERSATION, SUPERSEDED, Selection
from setup_cli.memory.reading import Condition, latest_write
from setup_cli.memory.types import Changes
from setup_cli.memory.writing import Writer


def preview(owner: Writer, selection: Selection, limit: int) -> Changes:
    watched = _Watched(owner.database, owner.readable(Selection()))
    try:
        with owner.database.transaction():
            owner.lock()
            last = latest_write(owner.database)
            erasing.erase(type(owner)(cast(Database, watched), owner.viewer), selection, is_preview=True)
            # A memory that changes is deleted, and written again with a new `seq`.
            written = owner.database.execute("SELECT seq FROM episodes WHERE seq > ?", [last])
            raise _RollBack(owner.at([seq for (seq,) in written]))
    except _RollBack as rolled_back:
        [rewritten] = rolled_back.args
    staying = {(each["author"], each["id"]) for each in rewritten}
    gone = [(kind, seq) for author, key, seq, kind in watched.deleted if seq <= last and (author, key) not in staying]
    # Statements first: those are what a person looks for.
    erased = sorted((kind == CONVERSATION, -seq) for kind, seq in gone)
    changed = [(was, now) for now in rewritten if (was := owner.get(now["id"]))]
    shortened = [was for was, now in changed if now["text"] != was["text"]]
    restored = [was for was, now in changed if was["kind"] == SUPERSEDED != now["kind"]]
    return {
        "erased": [episode for _, seq in erased[:limit] for episode in owner.at([-seq])],
        "shortened": shortened[:limit],
        "restored": restored[:limit],
        "counts": {"erased": len(erased), "shortened": len(shortened), "restored": len(restored)},
    }


class _RollBack(Exception):
    pass


class _Watched:
    """A database that notes the readable episodes which are deleted. Comparing the store with itself takes too long."""

    def __init__(self, database: Database, readable: Condition) -> None:
        self._database = database
        self._readable = readable
        self.deleted: list[list[Any]] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._database, name)

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        if not sql.startswith("DELETE FROM episodes "):
            return self._database.execute(sql, parameters)
        where, values = self._readable
        rows = self._database.execute(f"{sql} RETURNING author, id, seq, kind, ({where})", [*parameters, *values])
        self.deleted += [row for *row, is_readable in rows if is_readable]
        return []
