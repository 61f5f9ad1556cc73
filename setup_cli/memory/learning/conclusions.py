"""What follows from a session: its own advice, and verdicts on the advice that it was given.

The caller holds the transaction.
"""

from __future__ import annotations

from itertools import pairwise

from setup_cli.base.records import Record
from setup_cli.memory import episodes
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.learning import fixes, policy, traces
from setup_cli.memory.model import ADVICE, ADVICE_KINDS, BY_A_MODEL, TEAM, Selection
from setup_cli.memory.writing import Writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from setup_cli.memory.types import Episode

OF_A_SESSION = "org = ? AND author = ? AND session = ?"
# Later than any turn.
NO_TURN = "9999"
# Advice is learned from the first turn, which sets the task, and this many of the last.
_MAX_TURNS_READ = 200


class Snapshot(Record):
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
        return self.distilled == self.version

    @property
    def is_judged(self) -> bool:
        return self.judged == self.version


class Conclusions:
    def __init__(self, owner: Writer) -> None:
        self._owner = owner
        self._execute = owner.database.execute
        self._fixes = fixes.Fixes(owner)

    def update(self, session: str, since: str = "") -> None:
        """Learn and judge. Call it after every change: a rating can come before the last turn, or after the end.

        No turn older than `since` has changed.
        """
        [(has_ended, reward, rated_at)] = self._select("has_ended, reward, rated_at", "sessions", session)
        if reward is not None and since <= (rated_at or since):
            self.learn(session)
        elif since != NO_TURN:
            self._fixes.learn(session, since)
        if has_ended or reward is not None:
            self._judge(session, reward or 0)

    def learn(self, session: str) -> None:
        from setup_cli.memory.learning import lessons, sharing, track_record

        columns = "project, checkout, source, created_at, reward, reason"
        for project, checkout, harness, created_at, reward, reason in self._select(columns, "sessions", session):
            viewer, database = self._owner.viewer, self._owner.database
            lesson = None
            if reward and policy.Policy(database, viewer.org).learning != policy.OFF:
                lesson = lessons.lesson(traces.read(self._rated_turns(session)), reward, reason)
            distilled = self._distilled(session)
            origin = f"your {harness or 'earlier'} session rated {'good' if lesson and lesson.is_good else 'bad'}"
            advice: list[Episode] = []
            if lesson and (text := distilled or lesson.advice()):
                source = origin + (f", distilled {BY_A_MODEL}" if distilled else "")
                piece = episodes.new(_advice_id(session), text, ADVICE, project, source=source, session=session)
                advice.append({**piece, "created_at": created_at, "checkout": checkout})
            self._fixes.learn(session)
            track_record.replace(self._owner, Selection(session=session), advice, sparing=self._fixes.ids_in(session))
            if viewer.org:
                # Advice that its author has forgotten, or that is retired, counts toward nothing.
                sharing.offer(database, viewer, session, project, lesson if self.advice(session) else None)

    def snapshot(self, session: str) -> Snapshot | None:
        served = sorted(self.verdicts(session))
        for reward, reason, *marks in self._select("reward, reason, distilled, judged", "sessions", session):
            return Snapshot(self._rated_turns(session), reward or 0.0, reason, served, *marks)
        return None

    def turns(self, session: str, until: str | None = None) -> list[str]:
        """Return the trace of each turn, oldest first."""
        sql = f"SELECT created_at, seq, text FROM traces WHERE {OF_A_SESSION} AND created_at <= ? ORDER BY"
        values = [*self._owner.key, session, until or NO_TURN]
        first = self._execute(f"{sql} created_at, seq LIMIT 1", values)
        last = self._execute(f"{sql} created_at DESC, seq DESC LIMIT ?", [*values, _MAX_TURNS_READ])
        return [text for _, _, text in sorted({*first, *last})]

    def verdicts(self, session: str) -> dict[str, str]:
        """Return the verdict on each piece of advice that the session was given, by id."""
        return dict(self._select("advice, verdict", "advice_uses", session))

    def advice(self, session: str) -> Episode | None:
        return self._owner.get(_advice_id(session))

    def store_distilled(self, session: str, seen: Snapshot, text: str) -> None:
        """Give the session's advice a model's wording, unless the session has changed since it was `seen`."""
        if self._is_unchanged(session, seen):
            self._mark(session, "distilled", seen.version)
            if advice := self.advice(session):
                cut = self._owner.tombstones().cut({**advice, "text": text})
                self._owner.write({**advice, "text": cut, "edited_at": ""})  # An edited text then stays.
                self.learn(session)

    def store_verdicts(self, session: str, seen: Snapshot, verdicts: dict[str, str]) -> None:
        """Replace the rule-based verdicts with a model's, unless the session has changed since it was `seen`."""
        if self._is_unchanged(session, seen):
            self._mark(session, "judged", seen.version)
            for advice_id, verdict in verdicts.items():
                if advice := self._owner.get(advice_id):
                    self._give_verdict(session, advice, verdict)

    def _judge(self, session: str, reward: float) -> None:
        uses = self.verdicts(session)
        now = self.snapshot(session) if uses else None
        if not now or now.is_judged:
            return
        from setup_cli.memory.learning import lessons

        self._mark(session, "judged", "")
        trace, turns = traces.read(now.turns), [traces.read([turn]) for turn in now.turns]
        for advice_id, earlier in uses.items():
            if not (advice := self._owner.get(advice_id)):
                continue
            # What one person says in passing has no bearing on what the team is told.
            sign = reward or (0 if advice["audience"] == TEAM else _reaction_to(advice["text"], turns))
            verdict = "helped" if sign > 0 else "failed" if sign < 0 else "applied"
            verdict = verdict if lessons.was_applied(advice["text"], trace) else "not applied"
            if verdict != earlier:
                self._give_verdict(session, advice, verdict)

    def _give_verdict(self, session: str, advice: Episode, verdict: str) -> None:
        from setup_cli.memory.learning import sharing

        sql = f"UPDATE advice_uses SET verdict = ? WHERE {OF_A_SESSION} AND advice = ?"
        self._execute(sql, [verdict, *self._owner.key, session, advice["id"]])
        if advice["kind"] not in ADVICE_KINDS:
            return
        if advice["audience"] == TEAM:
            sharing.rebuild(self._owner.database, self._owner.viewer.org, [advice["project"]])
        else:
            self.learn(advice["session"])

    def _select(self, columns: str, table: str, session: str) -> list[tuple[Any, ...]]:
        return self._execute(f"SELECT {columns} FROM {table} WHERE {OF_A_SESSION}", [*self._owner.key, session])

    def _is_unchanged(self, session: str, seen: Snapshot) -> bool:
        now = self.snapshot(session)
        return now is not None and now.version == seen.version

    def _mark(self, session: str, column: str, version: str) -> None:
        sql = f"UPDATE sessions SET {column} = ? WHERE {OF_A_SESSION} AND {column} <> ?"
        self._execute(sql, [version, *self._owner.key, session, version])

    def _distilled(self, session: str) -> str:
        """The model's wording of the session's advice, if that still holds."""
        now, advice = self.snapshot(session), self.advice(session)
        if now and now.is_distilled and advice:
            return self._owner.tombstones().cut(advice)
        self._mark(session, "distilled", "")
        return ""

    def _rated_turns(self, session: str) -> list[str]:
        """Return the turns up to the rating, which says nothing of later work."""
        rated_at = self._select("rated_at", "sessions", session)
        return self.turns(session, until=rated_at[0][0] if rated_at else None)


def _reaction_to(advice: str, turns: list[traces.Trace]) -> int:
    """What the user said after the first turn that applied the advice."""
    from setup_cli.memory.learning import lessons

    following = (after for turn, after in pairwise(turns) if lessons.was_applied(advice, turn))
    return fixes.reaction(" ".join(next(following, traces.Trace()).prompts))


def _advice_id(session: str) -> str:
    return stable_id("advice", session, ADVICE, 0)
