"""Keeps one fix for each error in a project, from the remedies that its conversations hold.

The table `remedies` has a row for each time that an error was got past, and is made from the traces alone. A fix
has the words, the id and the session of one such row. The caller holds the transaction.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator

from setup_cli.base.records import Record
from setup_cli.memory import episodes, reactions
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.learning import errors, known_fixes, policy, remedies, traces
from setup_cli.memory.model import FIX, Selection
from setup_cli.memory.reading import Condition
from setup_cli.memory.writing import Writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.types import Episode

# What one conversation counts for a remedy, and what they have to come to.
_SEEN, _SURE, _RATED = 1, 2, 4
_ENOUGH = 2
# The success can come so many turns after the error.
_LATER_TURNS = 2
_MOST_PERIODS = 5
_WITH_TRACES = "remedies r JOIN traces t ON t.seq = r.trace"


def reaction(prompt: str) -> int:
    """1 if the prompt says that the turn before it worked, -1 if that it did not, else 0."""
    return -1 if reactions.objects(prompt) else int(reactions.approves(prompt))


class _Case(Record):
    """One time that an error was got past."""

    # Where it was.
    fix: Episode
    steps: tuple[str, ...]
    weight: int


class Fixes:
    def __init__(self, owner: Writer) -> None:
        self._owner = owner
        self._execute = owner.database.execute

    def learn(self, session: str, since: str = "") -> None:
        """Read the session's turns again from that time on, with the few before them that they can bear on."""
        self.rebuild(self.find_remedies(session, since))

    def find_remedies(self, session: str, since: str = "") -> dict[str, str]:
        """`learn`, short of choosing the fixes. Returns the errors for `rebuild`."""
        where, values = self._owner.own(Selection(session=session))
        sql = f"SELECT created_at FROM traces WHERE {where} AND created_at < ? ORDER BY created_at DESC LIMIT ?"
        since = min([since, *(at for (at,) in self._execute(sql, [*values, since, _LATER_TURNS + 1]))])
        where, values = f"{where} AND created_at >= ?", [*values, since]
        changed = self.withdraw((where, values))
        if policy.Policy(self._owner.database, self._owner.viewer.org).learning != policy.OFF:
            sql = f"SELECT seq, id, text FROM traces WHERE {where} ORDER BY created_at, seq"
            rows = self._execute(sql, values)
            turns = [traces.read([text]) for *_, text in rows]
            for at, (seq, turn, _) in enumerate(rows):
                changed |= self._store(seq, turn, turns[at : at + _LATER_TURNS + 2])
        return changed

    def withdraw(self, turns: Condition) -> dict[str, str]:
        """Delete the rows of these turns. Returns the error of each by its id, for `rebuild`."""
        sql = f"DELETE FROM remedies WHERE trace IN (SELECT seq FROM traces WHERE {turns[0]}) RETURNING id, signature"
        return dict(self._execute(sql, turns[1]))

    def forget(self, fix: Episode) -> None:
        """Bury every case of the fix's error, or the next would take its place."""
        where, values = self._owner.own(Selection())
        sql = f"DELETE FROM remedies WHERE id = ? AND trace IN (SELECT seq FROM traces WHERE {where} AND id = ?)"
        for case in self._cases(_signature(known_fixes.error_of(fix["text"]))):
            if case.fix["project"] == fix["project"]:
                self._execute(sql, [case.fix["id"], *values, case.fix["turn"]])
                if case.fix["id"] != fix["id"]:
                    self._owner.tombstones().bury({**case.fix, "text": ""})

    def steps_for(self, fix: Episode) -> set[str]:
        """What got past the fix's error in any conversation of its project."""
        cases = self._cases(_signature(known_fixes.error_of(fix["text"])))
        return {step for case in cases if case.fix["project"] == fix["project"] for step in case.steps}

    def ids_in(self, session: str) -> set[str]:
        sql = f"SELECT r.id FROM {_WITH_TRACES} WHERE t.org = ? AND t.author = ? AND t.session = ?"
        return {key for (key,) in self._execute(sql, [*self._owner.key, session])}

    def rebuild(self, changed: dict[str, str]) -> set[str]:
        """Choose the fix anew for the errors of these rows. Returns the ids of those that were chosen."""
        kept = set()
        for signature in set(changed.values()):
            by_project: dict[str, list[_Case]] = defaultdict(list)
            for case in self._cases(signature):
                by_project[case.fix["project"]].append(case)
            served = self._served(signature)
            for cases in by_project.values():
                if fix := _best(cases, served):
                    self._owner.write(fix)
                    kept.add(fix["id"])
            changed = changed | dict.fromkeys(self._fixes_of(signature), signature)
        for key in changed.keys() - kept:
            self._owner.delete(self._owner.own(Selection(id=key)))
        return kept

    def _store(self, seq: int, turn: str, turns: list[traces.Trace]) -> dict[str, str]:
        """Store the remedies for the failures in the first of `turns`."""
        stored: dict[str, str] = {}
        for remedy, said in _with_reactions(turns):
            signature = _signature(remedy.error)
            key = stable_id(FIX, turn, signature)
            if key not in stored and not self._owner.forgotten_among([key]):
                stored[key] = signature
                steps = map(json.dumps, (remedy.steps, remedy.rated_steps))
                self._execute(
                    "INSERT INTO remedies (trace, id, signature, command, error, steps, rated_steps, is_sure, "
                    "reaction) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    [seq, key, signature, remedy.command, remedy.error, *steps, int(remedy.is_sure), said],
                )
        return stored

    def _cases(self, signature: str) -> list[_Case]:
        """Oldest first."""
        rows = self._execute(
            "SELECT r.id, r.command, r.error, r.steps, r.rated_steps, r.is_sure, r.reaction, t.id, t.session, "
            "t.project, t.checkout, t.created_at, s.source, CASE WHEN t.created_at <= s.rated_at THEN s.reward END "
            f"FROM {_WITH_TRACES} JOIN sessions s ON s.org = t.org AND s.author = t.author AND s.session = t.session "
            "WHERE r.signature = ? AND t.org = ? AND t.author = ? ORDER BY t.created_at, t.seq",
            [signature, *self._owner.key],
        )
        cases = []
        for key, command, error, unrated, rated, is_sure, said, turn, session, project, checkout, at, *rating in rows:
            harness, reward = rating
            is_good = bool(reward and reward > 0)
            steps = tuple(json.loads(rated if is_good else unrated))
            source = f"your {harness or 'earlier'} session" + " rated good" * is_good
            text = known_fixes.write(command, error, steps)
            fix = episodes.new(key, text, FIX, project, source=source, session=session, at=at, checkout=checkout)
            weight = -_SEEN if said < 0 else _SURE if is_sure or said else _SEEN
            cases.append(_Case({**fix, "turn": turn}, steps, _RATED if is_good else -_RATED if reward else weight))
        return cases

    def _served(self, signature: str) -> list[tuple[str, str, int]]:
        """The id, session and weight of each time that a fix for this error was told, and helped or failed."""
        rows = self._execute(
            "SELECT u.advice, u.session, u.verdict, s.reward FROM remedies r JOIN advice_uses u ON u.advice = r.id "
            "JOIN sessions s ON s.org = u.org AND s.author = u.author AND s.session = u.session "
            "WHERE r.signature = ? AND u.org = ? AND u.author = ? AND u.verdict IN ('helped', 'failed')",
            [signature, *self._owner.key],
        )
        return [
            (key, session, (_SURE if reward else _SEEN) * (1 if verdict == "helped" else -1))
            for key, session, verdict, reward in rows
        ]

    def _fixes_of(self, signature: str) -> list[str]:
        sql = "SELECT id FROM remedies JOIN episodes USING (id) WHERE signature = ? AND org = ? AND author = ?"
        return [key for (key,) in self._execute(sql, [signature, *self._owner.key])]


def _with_reactions(turns: list[traces.Trace]) -> Iterator[tuple[remedies.Remedy, int]]:
    """The remedies for the first turn's failures, each with what the user said after the turn of its success."""
    if not any(call.failed for call in turns[0].calls):
        return
    for end in range(1, min(len(turns), _LATER_TURNS + 1) + 1):
        later = [call for turn in turns[1:end] for call in turn.calls]
        for remedy in remedies.found_in(turns[0].calls, later):
            yield remedy, reaction(" ".join(turns[end].prompts)) if end < len(turns) else 0


def _best(cases: list[_Case], served: list[tuple[str, str, int]]) -> Episode | None:
    """The fix with most behind it, if that is enough. Each conversation counts once."""
    ranked: list[tuple[int, list[str], int, Episode]] = []
    for steps in dict.fromkeys(case.steps for case in cases if case.steps):
        its_own = [case for case in cases if case.steps == steps]
        agreeing = {case.fix["session"]: case for case in cases if set(steps) <= set(case.steps)}
        ids = {case.fix["id"] for case in its_own}
        votes = {session: weight for key, session, weight in served if key in ids}
        votes |= {session: case.weight for session, case in agreeing.items()}
        # The first of the weightiest, so that the fix keeps its id.
        first = max(its_own, key=lambda case: case.weight)
        if first.weight > 0 and sum(votes.values()) >= _ENOUGH:
            times = sorted(case.fix["created_at"] for case in agreeing.values() if case.weight > 0)
            source = f"{len(times)} sessions" if len(times) > 1 else first.fix["source"]
            fix: Episode = {**first.fix, "source": source, "periods": [[at, at] for at in times[-_MOST_PERIODS:]]}
            ranked.append((sum(votes.values()), times[-1:], -len(ranked), fix))
    return max(ranked)[-1] if ranked else None


def _signature(error: str) -> str:
    return stable_id(sorted(errors.signature(error)))
