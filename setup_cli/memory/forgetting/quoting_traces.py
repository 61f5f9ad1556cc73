"""Finds the traces and ratings that quote forgotten passages. They are in no index, so all within reach are read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import chain

from setup_cli.memory.forgetting.tombstones import Passage, rough_test, without_passages
from setup_cli.memory.reading import placeholders
from setup_cli.memory.writing import Writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A table, and its columns for a row's key and for its text.
Place = tuple[str, str, str]
TRACES, RATINGS = ("traces", "id", "text"), ("sessions", "session", "reason")
_AT_ONCE = 200


def find(
    owner: Writer, buried: Mapping[Passage, str], *, only_if_learned_from: bool = False
) -> list[tuple[Place, str]]:
    """Each row's place and key. `buried` has each passage's text, or '' where only its hash is known."""
    if not (projects := owner.tombstones().reach_of(buried)):
        return []
    may_hold = rough_test(buried)
    sql = "SELECT session, reason FROM sessions WHERE org = ? AND author = ? AND reason <> ''"
    ratings = owner.database.execute(sql, owner.key)
    traces = (_learned_from if only_if_learned_from else _all)(owner, projects)
    return [
        (place, row[0])
        for place, rows in ((TRACES, traces), (RATINGS, ratings))
        for row in rows
        if may_hold(row[1]) and without_passages(row[1], buried) != row[1]
    ]


def _all(owner: Writer, projects: set[str]) -> Iterator[tuple[Any, ...]]:
    if "" in projects and not owner.viewer.org:
        return _of_the_store(owner)
    if "" in projects:
        sql = "SELECT DISTINCT project FROM traces WHERE org = ? AND author = ?"
        projects = {project for (project,) in owner.database.execute(sql, owner.key)}
    return chain.from_iterable(_of_project(owner, project) for project in sorted(projects))


def _learned_from(owner: Writer, projects: set[str]) -> Iterator[tuple[Any, ...]]:
    """Those of the sessions that advice or a fix rests on."""
    execute, own = owner.database.execute, "org = ? AND author = ?"
    sessions = execute(
        f"SELECT session FROM sessions WHERE {own} AND reward IS NOT NULL "
        f"UNION SELECT session FROM remedies CROSS JOIN traces WHERE seq = trace AND {own}",
        owner.key * 2,
    )
    names = [] if "" in projects else sorted(projects)
    # Appending '' keeps the planner to the index of sessions.
    within = f" AND project || '' IN ({placeholders(names)})" if names else ""
    for (session,) in sessions:
        yield from execute(
            f"SELECT id, text FROM traces WHERE {own} AND session = ?{within}", [*owner.key, session, *names]
        )


def _of_the_store(owner: Writer) -> Iterator[tuple[Any, ...]]:
    """The embedded store is all one person's, and is quickest to read in the order of its file."""
    sql, last = f"SELECT id, text, seq FROM traces WHERE seq > ? ORDER BY seq LIMIT {_AT_ONCE}", 0
    while rows := owner.database.execute(sql, [last]):
        yield from rows
        last = rows[-1][2]


def _of_project(owner: Writer, project: str) -> Iterator[tuple[Any, ...]]:
    sql = (
        "SELECT id, text, created_at, seq FROM traces WHERE org = ? AND author = ? AND project = ? "
        f"AND (created_at, seq) > (?, ?) ORDER BY created_at, seq LIMIT {_AT_ONCE}"
    )
    last: tuple[object, ...] = ("", 0)
    while rows := owner.database.execute(sql, [*owner.key, project, *last]):
        yield from rows
        last = rows[-1][2:]
