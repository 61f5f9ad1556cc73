"""One person's sessions: their traces, outcomes and the advice that follows. The caller holds the transaction."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from setup_cli import clock
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.learning import evidence, lessons, policy, sharing, traces
from setup_cli.memory.model import ADVICE, ADVICE_KINDS, BY_A_MODEL, FIX, ME, TEAM, Selection
from setup_cli.memory.tombstones import Passage, Tombstones, without_passages

if TYPE_CHECKING:
    from setup_cli.memory.model import Episode, Rating, Report, Session
    from setup_cli.memory.writing import Writer

IDLE_MINUTES = 30
# Advice is learned from the first turn, which sets the task, and the last of these.
MAX_TURNS_READ = 200

_FIELDS = ("session", "project", "source", "created_at", "active_at", "has_ended", "reward", "reason")
_THE_ONE = "org = ? AND author = ? AND session = ?"


@dataclass(frozen=True)
class Snapshot:
    """A session as a model is shown it. What the model made of it holds for as long as `version` does."""

    turns: list[str]
    reward: float
    reason: str
    served: list[str]
    distilled: str
    judged: str

    @property
    def version(self) -> str:
        return stable_id(self.turns, self.reward, self.reason, self.served)

    @property
    def is_distilled(self) -> bool:
        return bool(self.distilled) and self.distilled == self.version

    @property
    def is_judged(self) -> bool:
        return bool(self.judged) and self.judged == self.version


class Sessions:
    def __init__(self, owner: Writer) -> None:
        self._owner = owner
        self._execute = owner.database.execute
        self._whose = [owner.viewer.org, owner.viewer.person]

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
        self._open(session, report["project"], report["harness"], report["at"])
        self._execute(
            f"UPDATE sessions SET has_ended = ?, active_at = ? WHERE {_THE_ONE} AND active_at <= ?",
            [int(report["has_ended"]), report["at"], *self._whose, session, report["at"]],
        )
        for advice in report["served"]:
            self._execute(
                "INSERT INTO advice_uses (org, author, session, advice, verdict) VALUES (?, ?, ?, ?, '') "
                "ON CONFLICT DO NOTHING",
                [*self._whose, session, advice],
            )
        self._conclude(session)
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
            f"UPDATE sessions SET reward = ?, reason = ?, rated_at = ? WHERE {_THE_ONE}",
            [rating["reward"], reason, rating["at"], *self._whose, session],
        )
        self._conclude(session)
        return session

    def end_idle(self) -> None:
        since = clock.stamp(time.time() - IDLE_MINUTES * 60)
        sql = "UPDATE sessions SET has_ended = 1 WHERE org = ? AND author = ? AND has_ended = 0 AND active_at < ?"
        for (session,) in self._execute(f"{sql} RETURNING session", [*self._whose, since]):
            self._conclude(session)

    def newest(self, selection: Selection, limit: int) -> list[Session]:
        """With the trace, if one session is selected."""
        where, values = self._owner.own(selection)
        sql = f"SELECT {', '.join(_FIELDS)} FROM sessions WHERE {where} ORDER BY active_at DESC LIMIT ?"
        found: list[Any] = [dict(zip(_FIELDS, row, strict=True)) for row in self._execute(sql, [*values, limit])]
        for session in found:
            key = [*self._whose, session["session"]]
            session["has_ended"] = bool(session["has_ended"])
            session["advice"] = dict(self._execute(f"SELECT advice, verdict FROM advice_uses WHERE {_THE_ONE}", key))
            session["trace"] = self._turns(session["session"]) if selection.session else []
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
            self._learn(of_session)
        if selection.id is None:
            touched.update(row[0] for row in self._execute(f"SELECT session FROM sessions WHERE {where}", values))
        for session in touched:
            is_empty = not self._turns(session)
            if is_empty:
                self._execute(f"UPDATE sessions SET reward = NULL WHERE {_THE_ONE}", [*self._whose, session])
            self._learn(session)
            for table in ("sessions", "advice_uses") if is_empty else ():
                self._execute(f"DELETE FROM {table} WHERE {_THE_ONE}", [*self._whose, session])
        return bool(touched)

    def snapshot(self, session: str) -> Snapshot | None:
        key = [*self._whose, session]
        served = sorted(name for (name,) in self._execute(f"SELECT advice FROM advice_uses WHERE {_THE_ONE}", key))
        for reward, reason, *marks in self._execute(
            f"SELECT reward, reason, distilled, judged FROM sessions WHERE {_THE_ONE}", key
        ):
            return Snapshot(self._rated_turns(session), reward or 0.0, reason, served, *marks)
        return None

    def advice(self, session: str) -> Episode | None:
        return self._owner.get(_advice_id(session, ADVICE, 0))

    def distil(self, session: str, seen: Snapshot, text: str) -> None:
        """Give the session's advice a model's wording, unless the session has changed since it was `seen`."""
        if self._is_as(session, seen):
            self._mark(session, "distilled", seen.version)
            if advice := self.advice(session):
                forgotten = Tombstones(self._owner.database, self._owner.viewer).passages()
                self._owner.write({**advice, "text": without_passages(text, forgotten)})
                self._learn(session)

    def overrule(self, session: str, seen: Snapshot, verdicts: dict[str, str]) -> None:
        """Take a model's verdicts for the rules', unless the session has changed since it was `seen`."""
        if self._is_as(session, seen):
            self._mark(session, "judged", seen.version)
            for advice_id, verdict in verdicts.items():
                if advice := self._owner.get(advice_id):
                    self._give_verdict(session, advice, verdict)

    def _is_as(self, session: str, seen: Snapshot) -> bool:
        now = self.snapshot(session)
        return now is not None and now.version == seen.version

    def _mark(self, session: str, column: str, version: str) -> None:
        sql = f"UPDATE sessions SET {column} = ? WHERE {_THE_ONE} AND {column} <> ?"
        self._execute(sql, [version, *self._whose, session, version])

    def _distilled(self, session: str) -> str:
        """The model's wording of the session's advice, if that still holds."""
        now, advice = self.snapshot(session), self.advice(session)
        if now and now.is_distilled and advice:
            return without_passages(advice["text"], Tombstones(self._owner.database, self._owner.viewer).passages())
        self._mark(session, "distilled", "")
        return ""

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

    def _rated_turns(self, session: str) -> list[str]:
        """A rating says nothing of the work that comes after it."""
        rated_at = self._execute(f"SELECT rated_at FROM sessions WHERE {_THE_ONE}", [*self._whose, session])
        return self._turns(session, until=rated_at[0][0] if rated_at else None)

    def _turns(self, session: str, until: str | None = None) -> list[str]:
        sql = f"SELECT created_at, seq, text FROM traces WHERE {_THE_ONE} AND created_at <= ? ORDER BY"
        values = [*self._whose, session, until or "9999"]
        first = self._execute(f"{sql} created_at, seq LIMIT 1", values)
        last = self._execute(f"{sql} created_at DESC, seq DESC LIMIT ?", [*values, MAX_TURNS_READ])
        return [text for _, _, text in sorted({*first, *last})]

    def _conclude(self, session: str) -> None:
        """A rating can come before the last of the trace, or after the end, so this follows every change."""
        [(has_ended, reward)] = self._execute(
            f"SELECT has_ended, reward FROM sessions WHERE {_THE_ONE}", [*self._whose, session]
        )
        if reward is not None:
            self._learn(session)
        if has_ended or reward is not None:
            self._judge(session, reward or 0)

    def _learn(self, session: str) -> None:
        sql = f"SELECT project, source, created_at, reward, reason FROM sessions WHERE {_THE_ONE}"
        for project, harness, created_at, reward, reason in self._execute(sql, [*self._whose, session]):
            viewer, database = self._owner.viewer, self._owner.database
            lesson = None
            if reward and policy.Policy(database, viewer.org).learning != policy.OFF:
                lesson = lessons.lesson(traces.read(self._rated_turns(session)), reward, reason)
            distilled = self._distilled(session)
            origin = f"your {harness or 'earlier'} session rated {'good' if lesson and lesson.is_good else 'bad'}"
            texts = [(ADVICE, distilled or lesson.advice()), *((FIX, fix) for fix in lesson.fixes())] if lesson else []
            advice: list[Episode] = [
                {
                    "id": _advice_id(session, kind, position),
                    "text": text,
                    "kind": kind,
                    "source": origin + (f", distilled {BY_A_MODEL}" if distilled and kind == ADVICE else ""),
                    "session": session,
                    "author": "",
                    "audience": ME,
                    "project": project,
                    "created_at": created_at,
                }
                for position, (kind, text) in enumerate(texts)
                if text
            ]
            evidence.replace(self._owner, Selection(session=session), advice)
            if viewer.org:
                # Advice that its author has forgotten, or that is retired, counts toward nothing.
                sharing.offer(database, viewer, session, project, lesson if self.advice(session) else None)

    def _judge(self, session: str, reward: float) -> None:
        key = [*self._whose, session]
        uses = self._execute(f"SELECT advice, verdict FROM advice_uses WHERE {_THE_ONE}", key)
        now = self.snapshot(session) if uses else None
        if not now or now.is_judged:
            return
        self._mark(session, "judged", "")
        trace = traces.read(now.turns)
        for advice_id, earlier in uses:
            if not (advice := self._owner.get(advice_id)):
                continue
            verdict = "helped" if reward > 0 else "failed" if reward < 0 else "applied"
            verdict = verdict if lessons.was_applied(advice["text"], trace) else "not applied"
            if verdict != earlier:
                self._give_verdict(session, advice, verdict)

    def _give_verdict(self, session: str, advice: Episode, verdict: str) -> None:
        sql = f"UPDATE advice_uses SET verdict = ? WHERE {_THE_ONE} AND advice = ?"
        self._execute(sql, [verdict, *self._whose, session, advice["id"]])
        if advice["kind"] in ADVICE_KINDS and advice["audience"] == TEAM:
            sharing.rebuild(self._owner.database, self._owner.viewer.org, [advice["project"]])
        elif advice["kind"] in ADVICE_KINDS:
            self._learn(advice["session"])


def _advice_id(session: str, kind: str, position: int) -> str:
    return stable_id("advice", session, kind, position)
