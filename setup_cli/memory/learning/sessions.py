"""One person's sessions: their traces and their ratings. The caller holds the transaction."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from setup_cli import clock
from setup_cli.memory.learning import rows, traces
from setup_cli.memory.learning.conclusions import Conclusions
from setup_cli.memory.learning.rows import OF_A_SESSION
from setup_cli.memory.model import ME, STATED_KINDS, Selection
from setup_cli.memory.tombstones import Passage, Tombstones, without_passages

if TYPE_CHECKING:
    from setup_cli.memory.model import Episode, Rating, Report, Session
    from setup_cli.memory.writing import Writer

IDLE_MINUTES = 30

_FIELDS = ("session", "project", "source", "created_at", "active_at", "has_ended", "reward", "reason")


def idle_since() -> str:
    """A session that was last active before this has ended."""
    return clock.stamp(time.time() - IDLE_MINUTES * 60)


class Sessions:
    def __init__(self, owner: Writer) -> None:
        self._owner = owner
        self._execute = owner.database.execute
        self._whose = [owner.viewer.org, owner.viewer.person]
        self._conclusions = Conclusions(owner)

    def record(self, report: Report, turns: Sequence[Episode]) -> None:
        """Opens the session, or goes on with it even if it had ended."""
        session = report["session"]
        tombstones = Tombstones(self._owner.database, self._owner.viewer)
        forgotten = tombstones.passages() if turns else set()
        for turn in (turn for turn in turns if not tombstones.cover(turn)):
            self._execute(
                "INSERT INTO traces (org, author, session, id, project, created_at, text) VALUES (?, ?, ?, ?, ?, ?, ?) "
                "ON CONFLICT (org, id, author) DO UPDATE SET text = excluded.text",
                [
                    *self._whose,
                    session,
                    turn["id"],
                    report["project"],
                    turn["created_at"],
                    without_passages(turn["text"], forgotten),
                ],
            )
        self._adopt(session, traces.read(turn["text"] for turn in turns))
        self._open(session, report["project"], report["harness"], report["at"])
        self._execute(
            f"UPDATE sessions SET has_ended = ?, active_at = ? WHERE {OF_A_SESSION} AND active_at <= ?",
            [int(report["has_ended"]), report["at"], *self._whose, session, report["at"]],
        )
        for advice in report["served"]:
            self._execute(
                "INSERT INTO advice_uses (org, author, session, advice, verdict) VALUES (?, ?, ?, ?, '') "
                "ON CONFLICT DO NOTHING",
                [*self._whose, session, advice],
            )
        self._conclusions.draw(session)
        self.end_idle()

    def rate(self, rating: Rating) -> str | None:
        """The session that was rated: the one named, or else the latest in the project. None if there is none."""
        if session := rating["session"]:
            self._open(session, rating["projects"][0], "", rating["at"])
        else:
            where, values = self._owner.own(Selection(projects=rating["projects"]))
            sql = f"SELECT session FROM traces WHERE {where} AND created_at <= ? ORDER BY created_at DESC LIMIT 1"
            if not (latest := self._execute(sql, [*values, rating["at"]])):
                return None
            session = latest[0][0]
        reason = without_passages(rating["reason"], Tombstones(self._owner.database, self._owner.viewer).passages())
        self._execute(
            f"UPDATE sessions SET reward = ?, reason = ?, rated_at = ? WHERE {OF_A_SESSION}",
            [rating["reward"], reason, rating["at"], *self._whose, session],
        )
        self._conclusions.draw(session)
        return session

    def end_idle(self) -> None:
        sql = "UPDATE sessions SET has_ended = 1 WHERE org = ? AND author = ? AND has_ended = 0 AND active_at < ?"
        for (session,) in self._execute(f"{sql} RETURNING session", [*self._whose, idle_since()]):
            self._conclusions.draw(session)

    def newest(self, selection: Selection, limit: int) -> list[Session]:
        """With the trace, if one session is selected."""
        where, values = self._owner.own(selection)
        sql = f"SELECT {', '.join(_FIELDS)} FROM sessions WHERE {where} ORDER BY active_at DESC LIMIT ?"
        found: list[Any] = [dict(zip(_FIELDS, row, strict=True)) for row in self._execute(sql, [*values, limit])]
        for session in found:
            key = [*self._whose, session["session"]]
            session["has_ended"] = bool(session["has_ended"])
            session["advice"] = dict(
                self._execute(f"SELECT advice, verdict FROM advice_uses WHERE {OF_A_SESSION}", key)
            )
            session["trace"] = rows.turns(self._owner, session["session"]) if selection.session else []
        return found

    def forget(self, selection: Selection, passages: Collection[Passage], of_session: str = "") -> bool:
        """Remove the selected turns and cut these passages, then learn again. Returns whether anything changed.

        `of_session` is the session of a single forgotten episode, which may have been its advice.
        """
        where, values = self._owner.own(selection)
        touched = {row[0] for row in self._execute(f"DELETE FROM traces WHERE {where} RETURNING session", values)}
        if any(length for length, _ in passages):
            touched |= self._cut(passages)
        if of_session:
            self._conclusions.learn(of_session)
        if selection.id is None:
            touched.update(row[0] for row in self._execute(f"SELECT session FROM sessions WHERE {where}", values))
        for session in touched:
            is_empty = not rows.turns(self._owner, session)
            if is_empty:
                self._execute(f"UPDATE sessions SET reward = NULL WHERE {OF_A_SESSION}", [*self._whose, session])
            self._conclusions.learn(session)
            for table in ("sessions", "advice_uses") if is_empty else ():
                self._execute(f"DELETE FROM {table} WHERE {OF_A_SESSION}", [*self._whose, session])
        return bool(touched)

    def _adopt(self, session: str, trace: traces.Trace) -> None:
        """A tool is not told which conversation calls it, so what it stored learns its session from the trace."""
        for memory_id in traces.remembered_ids(trace):
            where, values = self._owner.own(Selection(id=memory_id, session="", kinds=STATED_KINDS))
            self._execute(f"UPDATE episodes SET session = ? WHERE {where} AND audience = ?", [session, *values, ME])

    def _cut(self, passages: Collection[Passage]) -> set[str]:
        touched = set()
        for table, key, column in (("traces", "id", "text"), ("sessions", "session", "reason")):
            own = "org = ? AND author = ?"
            for name, session, text in self._execute(
                f"SELECT {key}, session, {column} FROM {table} WHERE {own}", self._whose
            ):
                if (rest := without_passages(text, passages)) != text:
                    self._execute(
                        f"UPDATE {table} SET {column} = ? WHERE {own} AND {key} = ?", [rest, *self._whose, name]
                    )
                    touched.add(session)
        return touched

    def _open(self, session: str, project: str, harness: str, at: str) -> None:
        self._execute(
            "INSERT INTO sessions (org, author, session, project, source, created_at, active_at) "
            "VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (org, author, session) "
            "DO UPDATE SET source = coalesce(nullif(sessions.source, ''), excluded.source)",
            [*self._whose, session, project, harness, at, at],
        )
