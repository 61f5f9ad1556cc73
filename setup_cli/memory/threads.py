"""Recent conversations as threads of work, the likeliest to be carried on first."""

from __future__ import annotations

import time

from setup_cli.base import clock
from setup_cli.memory import phrases, reactions
from setup_cli.memory.follow_ups import FollowUps
from setup_cli.memory.intents import Intent
from setup_cli.memory.model import SCRIPT
from setup_cli.memory.notes import Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any

    from setup_cli.memory.reading import Reader
    from setup_cli.memory.types import Episode

_TURNS_LISTED = 300
_TURNS_READ = 40
_MOST_OPENED = 8
_DAY = 24 * 3600


class Thread:
    """A conversation. Its place is that of its last turn, and its turns are read when first needed."""

    def __init__(self, reader: Reader, projects: Sequence[str], row: tuple[Any, ...]) -> None:
        self.reader = reader
        self._projects = projects
        self.session, self.active_at, self.speaker, self.checkout, self.worktree, self.branch, self.agent = row
        self._turns: list[Episode] | None = None
        self._follow_ups = FollowUps(reader)

    @property
    def turns(self) -> list[Episode]:
        """Oldest first. A long conversation's middle is left out."""
        if self._turns is None:
            self._turns = self.reader.turns(self.session, _TURNS_READ, projects=self._projects)
            if len(self._turns) == _TURNS_READ:
                opening = self.reader.turns(self.session, 3, projects=self._projects, after="")
                self._turns[:0] = [turn for turn in opening if turn not in self._turns]
        return self._turns

    def first(self) -> Episode | None:
        """The turn that set its subject."""
        named = (turn for turn in self._work(self.turns) if not Intent(Note(turn["text"]).asked).is_routine())
        return next(named, None) or next(self._work(self.turns), None)

    def last(self, count: int) -> list[Episode]:
        """Where its work stands, oldest first. Chores do not count."""
        return [turn for _, turn in zip(range(count), self._work(self.turns[::-1]), strict=False)][::-1]

    def plan(self) -> Episode | None:
        return next((turn for turn in self.turns[::-1] if Note(turn["text"]).plan and not turn.get("rated")), None)

    def open_plan(self) -> Episode | None:
        """Its plan, unless the conversation has moved on from that."""
        plan = self.plan()
        return plan if plan and sum(turn["created_at"] > plan["created_at"] for turn in self.last(4)) < 4 else None

    def has_built_its_plan(self) -> bool:
        """Whether the turn that brought the plan also changed files, and came to its end."""
        plan = self.plan()
        return plan is not None and bool((note := Note(plan["text"])).files) and note.is_finished

    def count_held(self, words: Sequence[str]) -> int:
        text = phrases.plain(" ".join(turn["text"][:2_000] for turn in (*self.turns[:1], *self.turns[-2:])))
        return sum(f" {phrases.root(word)}" in text or (not word.isascii() and word in text) for word in words)

    def files(self) -> list[str]:
        return list(dict.fromkeys(path for turn in self.turns[::-1] for path in Note(turn["text"]).files))

    def is_side_question(self) -> bool:
        if not (first := self.first()) or len(self.turns) > 4 or self.files() or self.plan():
            return False
        return Intent(Note(first["text"]).asked).is_question()

    def is_in(self, place: Mapping[str, str]) -> bool:
        return is_in({"checkout": self.checkout, "worktree": self.worktree}, place)

    def was_reversed(self, turn: Episode) -> bool:
        objection = self._follow_ups.objection(turn)
        return objection is not None and reactions.reverses(Note(objection["text"]).asked)

    def corrected(self, turn: Episode) -> Episode:
        return self._follow_ups.added_to(turn)

    def _work(self, turns: list[Episode]) -> Iterator[Episode]:
        for turn in turns:
            note = Note(turn["text"])
            intent = Intent(note.asked)
            is_work = not (note.asked and intent.is_routine()) or (
                intent.is_acknowledgement() and (note.files or note.plan or len(note.answer) > 200)
            )
            if is_work and not self._follow_ups.replaced_in(turn):
                yield turn


def is_in(turn: Mapping[str, object], place: Mapping[str, str]) -> bool:
    """Whether it ran in this working tree. A turn of the first format names no checkout, so it may have."""
    if not turn.get("checkout"):
        return True
    return (turn["checkout"], turn.get("worktree", "")) == (place.get("checkout"), place.get("worktree", ""))


def recent(readers: Sequence[Reader], projects: Sequence[str], place: Mapping[str, str]) -> list[Thread]:
    """A person's before a script's, then this working tree's, then this branch's, and then the latest first."""
    rows = [(row, reader) for reader in readers for row in reader.latest_turns(projects, _TURNS_LISTED)]
    found: dict[str, Thread] = {}
    for row, reader in sorted(rows, key=lambda each: each[0][1], reverse=True):
        if row[0] not in found:
            found[row[0]] = Thread(reader, projects, row)
    tomorrow = clock.stamp(time.time() + _DAY)  # A later date was given by a clock that was ahead.

    def rank(thread: Thread) -> tuple[bool, ...]:
        is_on_branch = thread.branch in ("", place.get("branch", ""))
        return thread.speaker != SCRIPT and thread.active_at < tomorrow, thread.is_in(place), is_on_branch

    return sorted(found.values(), key=rank, reverse=True)


def with_work(threads: Sequence[Thread]) -> Iterator[Thread]:
    """Leave out greetings and chores, and put side questions last."""
    side_questions = []
    for thread in threads[:_MOST_OPENED]:
        if thread.is_side_question():
            side_questions.append(thread)
        elif thread.first():
            yield thread
    yield from side_questions
