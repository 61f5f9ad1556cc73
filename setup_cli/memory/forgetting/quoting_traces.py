"""Finds the traces and ratings that quote forgotten passages. They are in no index, so all within reach are read."""

from collections.abc import Iterator, Mapping
from typing import Any

from setup_cli.memory.forgetting.tombstones import Passage, rough_test, without_passages
from setup_cli.memory.writing import Writer

# A table, and its columns for a row's key and for its text.
Place = tuple[str, str, str]
TRACES, RATINGS = ("traces", "id", "text"), ("sessions", "session", "reason")
_AT_ONCE = 200


def find(owner: Writer, buried: Mapping[Passage, str]) -> list[tuple[Place, str]]:
    """Each row's place and key. `buried` has each passage's text, or '' where only its hash is known."""
    if not (projects := owner.tombstones().reach_of(buried)):
        return []
    may_hold = rough_test(buried)
    rated = "SELECT session, reason FROM sessions WHERE org = ? AND author = ? AND reason <> ''"
    if "" in projects:
        sql = "SELECT DISTINCT project FROM traces WHERE org = ? AND author = ?"
        projects = {project for (project,) in owner.database.execute(sql, owner.key)}
    return [
        (place, row[0])
        for place, rows in (
            *((TRACES, _traces(owner, project)) for project in sorted(projects)),
            (RATINGS, owner.database.execute(rated, owner.key)),
        )
        for row in rows
        if may_hold(row[1]) and without_passages(row[1], buried) != row[1]
    ]


def _traces(owner: Writer, project: str) -> Iterator[tuple[Any, ...]]:
    sql = (
        "SELECT id, text, created_at, seq FROM traces WHERE org = ? AND author = ? AND project = ? "
        f"AND (created_at, seq) > (?, ?) ORDER BY created_at, seq LIMIT {_AT_ONCE}"
    )
    last: tuple[object, ...] = ("", 0)
    while rows := owner.database.execute(sql, [*owner.key, project, *last]):
        yield from rows
        last = rows[-1][2:]
