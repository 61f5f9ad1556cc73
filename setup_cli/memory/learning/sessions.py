"""One person's sessions: their traces and their ratings. The caller holds the transaction."""

from __future__ import annotations

import time
from collections.abc import Sequence

from setup_cli.base import clock
from setup_cli.memory import episodes
from setup_cli.memory.forgetting.tombstones import passage
from setup_cli.memory.learning import rated_turns, traces
from setup_cli.memory.learning.conclusions import NO_TURN, OF_A_SESSION, Conclusions
from setup_cli.memory.learning.fixes import Fixes
from setup_cli.memory.model import AGENT, CONVERSATION, FIX, ME, STATED_KINDS, TRACE, Selection
from setup_cli.memory.notes import Note
from setup_cli.memory.writing import Writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from setup_cli.memory.forgetting.quoting_traces import Place
    from setup_cli.memory.types import Episode, Rating, Report, Session

IDLE_MINUTES = 30

_FIELDS = ("session", "project", "source", "created_at", "active_at", "has_ended", "reward", "reason")


def idle_since() -> str:
    """Return the time before which an inactive session counts as ended."""
    return clock.stamp(time.time() - IDLE_MINUTES * 60)


class Sessions:
    def __init__(self, owner: Writer) -> None:
        self._owner = owner
        self._execute = owner.database.execute
        self._conclusions = Conclusions(owner)

    def record(self, report: Report, turns: Sequence[Episode]) -> None:
        """Store the turns and the report, opening or resuming the session, and update its advice."""
        session, checkout = report["session"], report.get("checkout", "")
        key, tombstones = [*self._owner.key, session], self._owner.tombstones()
        for turn in (turn for turn in turns if not tombstones.cover(turn)):
            self._execute(
                "INSERT INTO traces (org, author, session, project, checkout, id, created_at, text) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (org, id, author) DO UPDATE SET text = excluded.text",
                [*key, report["project"], checkout, turn["id"], turn["created_at"], tombstones.cut(turn)],
            )
        self.adopt(turns)
        self._open(session, report["project"], report["harness"], report["at"], checkout)
        self._execute(
            f"UPDATE sessions SET has_ended = ?, active_at = ? WHERE {OF_A_SESSION} AND active_at <= ?",
            [int(report["has_ended"]), report["at"], *key, report["at"]],
        )
        for advice in report["served"]:
            self._execute(
                "INSERT INTO advice_uses (org, author, session, advice, verdict) VALUES (?, ?, ?, ?, '') "
                "ON CONFLICT DO NOTHING",
                [*key, advice],
            )
        rated_turns.mark(self._owner, session)
        self._conclusions.update(session, since=min((turn["created_at"] for turn in turns), default=NO_TURN))
        self.end_idle()

    def rate(self, rating: Rating) -> str | None:
        """Rate the named session, or else the project's latest. Returns that session, or None."""
        if session := rating["session"]:
            self._open(session, rating["projects"][0], "", rating["at"])
        else:
            where, values = self._owner.own(Selection(projects=rating["projects"]))
            sql = f"SELECT session FROM traces WHERE {where} AND created_at <= ? ORDER BY created_at DESC LIMIT 1"
            if not (latest := self._execute(sql, [*values, rating["at"]])):
                return None
            session = latest[0][0]
        said = episodes.new("", rating["reason"], TRACE, rating["projects"][0], session=session)
        reason = self._owner.tombstones().cut(said)
        self._execute(
            f"UPDATE sessions SET reward = ?, reason = ?, rated_at = ? WHERE {OF_A_SESSION}",
            [rating["reward"], reason, rating["at"], *self._owner.key, session],
        )
        rated_turns.mark(self._owner, session)
        self._conclusions.update(session)
        return session

    def end_idle(self) -> None:
        sql = "UPDATE sessions SET has_ended = 1 WHERE org = ? AND author = ? AND has_ended = 0 AND active_at < ?"
        for (session,) in self._execute(f"{sql} RETURNING session", [*self._owner.key, idle_since()]):
            self._conclusions.update(session, since=NO_TURN)

    def newest(self, selection: Selection, limit: int) -> list[Session]:
        """List sessions, with the trace if one session is selected."""
        where, values = self._owner.own(selection)
        sql = f"SELECT {', '.join(_FIELDS)} FROM sessions WHERE {where} ORDER BY active_at DESC LIMIT ?"
        found: list[Any] = [dict(zip(_FIELDS, row, strict=True)) for row in self._execute(sql, [*values, limit])]
        for session in found:
            session["has_ended"] = bool(session["has_ended"])
            session["advice"] = self._conclusions.verdicts(session["session"])
            session["trace"] = self._conclusions.turns(session["session"]) if selection.session else []
            session |= self._outline(session["session"])
        return found

    def _outline(self, session: str) -> dict[str, object]:
        """Its subject, its branch and the number of its turns."""
        from setup_cli.memory import excerpts
        from setup_cli.memory.intents import Intent

        where, values = self._owner.own(Selection(session=session))
        # Appending '' keeps the planner to the index of sessions.
        turns = f"FROM episodes WHERE {where} AND kind || '' = '{CONVERSATION}'"
        first = self._execute(f"SELECT text {turns} ORDER BY created_at, seq LIMIT 5", values)
        branches = self._execute(f"SELECT branch {turns} ORDER BY created_at, seq", values)
        asked = [excerpts.title(Note(text)) for (text,) in first]
        subject = next((each for each in asked if not Intent(each).is_routine()), "".join(asked[:1]))
        return {
            "subject": excerpts.start(subject, 120),
            "branch": "".join(branches[-1]) if branches else "",
            "turns": len(branches),
        }

    def forget(self, selection: Selection, named: Sequence[Episode], *, is_preview: bool = False) -> bool:
        """Delete the selected turns, cut out the buried `named` texts, and relearn. Returns whether any changed."""
        from setup_cli.memory.forgetting import quoting_traces

        where, values = self._owner.own(selection.but(kinds=None))
        fixes = Fixes(self._owner)
        for fix in (episode for episode in named if (episode["id"], episode["kind"]) == (selection.id, FIX)):
            fixes.forget(fix)
        fixes.rebuild(fixes.withdraw((where, values)))
        touched = {row[0] for row in self._execute(f"DELETE FROM traces WHERE {where} RETURNING session", values)}
        if named:
            texts = {passage(episode["text"]): episode["text"] for episode in named}
            # A preview shows no traces, only what follows from them.
            touched |= self._cut(quoting_traces.find(self._owner, texts, only_if_learned_from=is_preview))
        for episode in named:  # It may have been its session's advice.
            self._conclusions.learn(episode["session"])
        if selection.id is None:
            touched.update(row[0] for row in self._execute(f"SELECT session FROM sessions WHERE {where}", values))
        for session in touched:
            is_empty = not self._conclusions.turns(session)
            if is_empty:
                self._execute(f"UPDATE sessions SET reward = NULL WHERE {OF_A_SESSION}", [*self._owner.key, session])
            self._conclusions.learn(session)
            for table in ("sessions", "advice_uses") if is_empty else ():
                self._execute(f"DELETE FROM {table} WHERE {OF_A_SESSION}", [*self._owner.key, session])
        return bool(touched)

    def cut(self, found: Sequence[tuple[Place, str]]) -> bool:
        """Cut buried passages from these traces and ratings, and relearn. Returns whether any changed."""
        for session in (touched := self._cut(found)):
            self._conclusions.learn(session)
        return bool(touched)

    def adopt(self, turns: Sequence[Episode]) -> None:
        """Link what the remember tool stored to its turn. The tool is not told which conversation calls it."""
        for turn in turns:
            for memory_id in traces.remembered_ids(traces.read([turn["text"]])):
                where, values = self._owner.own(Selection(id=memory_id, kinds=STATED_KINDS))
                self._execute(
                    f"UPDATE episodes SET session = ?, turn = ? WHERE {where} AND audience = ? AND speaker = ? "
                    "AND turn = ''",
                    [turn["session"], turn["id"], *values, ME, AGENT],
                )

    def _cut(self, found: Sequence[tuple[Place, str]]) -> set[str]:
        touched = set()
        tombstones = self._owner.tombstones()
        for (table, key, column), name in found:
            where, values = f"org = ? AND author = ? AND {key} = ?", [*self._owner.key, name]
            sql = f"SELECT {column}, session, project, created_at FROM {table} WHERE {where}"
            for text, session, project, at in self._execute(sql, values):
                if (rest := tombstones.cut(episodes.new("", text, TRACE, project, session=session, at=at))) != text:
                    self._execute(f"UPDATE {table} SET {column} = ? WHERE {where}", [rest, *values])
                    touched.add(session)
        return touched

    def _open(self, session: str, project: str, harness: str, at: str, checkout: str = "") -> None:
        self._execute(
            "INSERT INTO sessions (org, author, session, project, checkout, source, created_at, active_at) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (org, author, session) "
            "DO UPDATE SET source = coalesce(nullif(sessions.source, ''), excluded.source), "
            "checkout = coalesce(nullif(sessions.checkout, ''), excluded.checkout)",
            [*self._owner.key, session, project, checkout, harness, at, at],
        )
