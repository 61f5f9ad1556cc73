"""The record of what conversations were told: ids, reasons and sizes, never words. The caller holds the transaction."""

from __future__ import annotations

import time

from setup_cli.base import clock
from setup_cli.memory import episodes
from setup_cli.memory.model import CONVERSATION, TEAM, TRACE, Selection, own_kind
from setup_cli.memory.reading import Condition, Reader
from setup_cli.memory.writing import Writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from setup_cli.memory.types import Episode, Recall, Report

DAYS = 90
MOST = 50_000
_FIELDS = ("id", "session", "created_at", "event", "reason", "size")


def add(owner: Writer, report: Report) -> None:
    """Store the report's recalls, less those that have been forgotten, and drop the oldest."""
    project, checkout, tombstones = report["project"], report.get("checkout", ""), owner.tombstones()
    for position, each in enumerate(report.get("recalls", ())):
        session, at = report["session"], each["created_at"]
        if not tombstones.cover(
            episodes.new(each["id"], "", TRACE, project, session=session, at=at, checkout=checkout)
        ):
            owner.database.execute(
                "INSERT INTO recalls (org, author, session, created_at, id, project, checkout, event, reason, size, "
                "position) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                [
                    *owner.key,
                    session,
                    at,
                    each["id"],
                    project,
                    checkout,
                    each["event"],
                    each["reason"],
                    each["size"],
                    position,
                ],
            )
    if report.get("recalls"):
        _drop_oldest(owner)


def newest(reader: Reader, selection: Selection, limit: int) -> list[Recall]:
    where, values = reader.own(selection)
    sql = f"SELECT {', '.join(_FIELDS)} FROM recalls WHERE {where} ORDER BY created_at DESC, position DESC LIMIT ?"
    found: list[Any] = [dict(zip(_FIELDS, row, strict=True)) for row in reader.database.execute(sql, [*values, limit])]
    return found


def by_hour(reader: Reader, since: str) -> list[tuple[str, int, int]]:
    """For each hour in UTC that had any: how many memories were told, and how many bytes."""
    sql = (
        "SELECT substr(created_at, 1, 13), count(nullif(id, '')), sum(size) FROM recalls "
        "WHERE org = ? AND author = ? AND created_at >= ? GROUP BY 1"
    )
    return reader.database.execute(sql, [*reader.key, since])


def forget(owner: Writer, selection: Selection, going: Condition, named: list[Episode]) -> bool:
    """Before these memories go: delete each mention of them, and what the selected turns were told."""
    org, (where, values) = owner.viewer.org, going
    conditions: list[Condition] = [
        (f"org = ? AND author = ? AND id IN (SELECT id FROM episodes WHERE {where})", [*owner.key, *values]),
        (f"org = ? AND id IN (SELECT id FROM episodes WHERE {where} AND audience = '{TEAM}')", [org, *values]),
        owner.own(selection.but(kinds=None)),
    ]
    for turn in (each for each in named if own_kind(each) == CONVERSATION and not each.get("version_of")):
        following = owner.turns(turn["session"], 1, projects=[turn["project"]], after=turn["created_at"])
        during, more = owner.own(
            Selection(session=turn["session"], before=next((t["created_at"] for t in following), None))
        )
        conditions.append((f"{during} AND created_at >= ?", [*more, turn["created_at"]]))
    deleted = [owner.database.execute(f"DELETE FROM recalls WHERE {sql} RETURNING 1", its) for sql, its in conditions]
    return any(deleted)


def _drop_oldest(owner: Writer) -> None:
    own = "FROM recalls WHERE org = ? AND author = ?"
    past_the_most = owner.database.execute(
        f"SELECT created_at {own} ORDER BY created_at DESC LIMIT 1 OFFSET ?", [*owner.key, MOST]
    )
    until = max([clock.stamp(time.time() - DAYS * 24 * 3600), *(at for (at,) in past_the_most)])
    owner.database.execute(f"DELETE {own} AND created_at <= ?", [*owner.key, until])
