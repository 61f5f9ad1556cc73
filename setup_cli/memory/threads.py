"""Recent conversations as threads of work, the likeliest to be carried on first."""

from __future__ import annotations

import time
from itertools import islice

from setup_cli.base import clock
from setup_cli.memory import offers, phrases
from setup_cli.memory.follow_ups import FollowUps, of_each
from setup_cli.memory.intents import Intent
from setup_cli.memory.model import SCRIPT
from setup_cli.memory.notes import PLAN_LINE, Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any

    from setup_cli.memory.reading import Reader
    from setup_cli.memory.types import Episode

_TURNS_LISTED = 300
_TURNS_READ = 40
_MOST_OPENED = 24
_A_PLAN = "plan, plano, 计划, 规划, 計画, プラン"
_DAY = 24 * 3600


class Thread:
    """A conversation. Its place is that of its last turn, and its turns are read when first needed."""

    def __init__(self, reader: Reader, follow_ups: FollowUps, projects: Sequence[str], row: tuple[Any, ...]) -> None:
        self._reader = reader
        self._projects = projects
        self.session, self.active_at, self.speaker, self.checkout, self.worktree, self.branch, self.agent = row
        self._turns: list[Episode] | None = None
        self._follow_ups = follow_ups

    @property
    def turns(self) -> list[Episode]:
        """Oldest first. A long conversation's middle is left out."""
        if self._turns is None:
            self._turns = self._reader.turns(self.session, _TURNS_READ, projects=self._projects)
            if len(self._turns) == _TURNS_READ:
                opening = self._reader.turns(self.session, 3, projects=self._projects, after="")
                self._turns[:0] = [turn for turn in opening if turn not in self._turns]
            retractions = self._follow_ups.retractions
            standing = (retractions.taken_out_of(turn) for turn in self._turns if not retractions.are_all_of(turn))
            self._turns = list(map(self._follow_ups.without_replaced, standing))
        return self._turns

    def first(self) -> Episode | None:
        """The turn that set its subject."""
        named = (turn for turn in self._work(self.turns) if not Intent(Note(turn["text"]).asked).is_routine())
        return next(named, None) or next(self._work(self.turns), None)

    def last(self, count: int) -> list[Episode]:
        """Where its work stands, oldest first. Chores do not count."""
        return list(islice(self._work(self.turns[::-1]), count))[::-1]

    def plan(self) -> Episode | None:
        """Its latest plan. A short list in answer to a question about that is none."""
        found = None
        for turn in (turn for turn in self.turns if f"\n{PLAN_LINE}" in turn["text"] and not turn.get("rated")):
            is_aside = (
                found and len(turn["text"]) < len(found["text"]) and Intent(Note(turn["text"]).asked).is_question()
            )
            found = found if is_aside else turn
        return found

    def open_plan(self) -> Episode | None:
        """Its plan, unless the conversation has moved on from that."""
        plan = self.plan()
        return plan if plan and len(self.work_after(plan)) < 4 else None

    def calls_it_a_plan(self) -> bool:
        """An answer to "how would you do this?" is kept as a plan, but is less likely to be "the plan"."""
        note = Note(plan["text"] if (plan := self.plan()) else "")
        return phrases.holds(phrases.plain(" ".join([note.asked[:300], *note.plan])[:4_000]), _A_PLAN)

    def work_after(self, turn: Episode) -> list[Episode]:
        return list(self._work([each for each in self.turns if each["created_at"] > turn["created_at"]]))

    def files_since(self, turn: Episode) -> bool:
        """Whether code has changed in that turn or later."""
        later = (each for each in self.turns if each["created_at"] >= turn["created_at"])
        return any(not path.endswith(".md") for each in later for path in Note(each["text"]).files)

    def count_held(self, words: Sequence[str], matches: Sequence[Episode]) -> int:
        """How many of the words are in its beginning, its end, its plan or one of these turns."""
        own = [turn for turn in (*matches, self.plan()) if turn and turn["session"] == self.session]
        text = phrases.plain(" ".join(turn["text"][:2_000] for turn in (*self.turns[:1], *self.turns[-2:], *own)))
        return sum(f" {phrases.root(word)}" in text or (not word.isascii() and word in text) for word in words)

    def files(self) -> list[str]:
        return list(dict.fromkeys(path for turn in self.turns[::-1] for path in Note(turn["text"]).files))

    def is_side_question(self) -> bool:
        if not (first := self.first()) or len(self.turns) > 4 or self.files() or self.plan():
            return False
        return Intent(Note(first["text"]).asked).is_question()

    def has_wrong_turn(self) -> bool:
        return self._follow_ups.retractions.has_wrong_turn(self.session)

    def is_in(self, place: Mapping[str, str]) -> bool:
        return is_in({"checkout": self.checkout, "worktree": self.worktree}, place)

    def objections(self, turn: Episode) -> list[Note]:
        return [Note(each["text"]) for each in self._follow_ups.objections(turn)]

    def corrected(self, turn: Episode) -> Episode:
        return self._follow_ups.added_to(turn)

    def _work(self, turns: list[Episode]) -> Iterator[Episode]:
        for turn in turns:
            note = Note(turn["text"])
            intent = Intent(note.asked)
            if not (note.asked and intent.is_routine()) or (
                intent.is_acknowledgement() and (note.files or note.plan or len(note.answer) > 200)
            ):
                yield turn


def is_in(turn: Mapping[str, object], place: Mapping[str, str]) -> bool:
    """Whether it ran in this working tree. A turn of the first format names no checkout, so it may have."""
    if not turn.get("checkout"):
        return True
    return (turn["checkout"], turn.get("worktree", "")) == (place.get("checkout"), place.get("worktree", ""))


def recent(readers: Sequence[Reader], projects: Sequence[str], place: Mapping[str, str]) -> list[Thread]:
    """A person's before a script's, then this working tree's, then this branch's, and then the latest first."""
    rows = [(row, reader) for reader in readers for row in reader.latest_turns(projects, _TURNS_LISTED)]
    follow_ups = of_each(readers)  # Each reads its replaced statements once.
    found: dict[str, Thread] = {}
    for row, reader in sorted(rows, key=lambda each: each[0][1], reverse=True):
        if row[0] not in found:
            found[row[0]] = Thread(reader, follow_ups[reader], projects, row)
    tomorrow = clock.stamp(time.time() + _DAY)  # A later date was given by a clock that was ahead.

    def rank(thread: Thread) -> tuple[bool, ...]:
        is_on_branch = thread.branch in ("", place.get("branch", ""))
        return thread.speaker != SCRIPT and thread.active_at < tomorrow, thread.is_in(place), is_on_branch

    return sorted(found.values(), key=rank, reverse=True)


def with_work(threads: Sequence[Thread]) -> Iterator[Thread]:
    """Leave out greetings, chores and questions that got no answer, and put side questions last."""
    side_questions = []
    for thread in threads[:_MOST_OPENED]:
        if thread.is_side_question():
            side_questions += [thread] if any(offers.can_help(Note(turn["text"])) for turn in thread.turns) else []
        elif thread.first():
            yield thread
    yield from side_questions
