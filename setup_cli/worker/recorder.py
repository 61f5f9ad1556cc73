"""Gathers what an event changes in a conversation's turns, and gives it to the writer and to whoever listens."""

from __future__ import annotations

import re
from collections.abc import Sequence

from setup_cli.addons.contract import Listener
from setup_cli.base import clock, tool_names
from setup_cli.base.projects import names
from setup_cli.hosts import events
from setup_cli.memory.episodes import stable_id, with_origin
from setup_cli.memory.model import CONVERSATION, PERSON, SCRIPT, Selection
from setup_cli.memory.statements import stated
from setup_cli.worker.turns import Turn, Turns, whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from setup_cli.memory.types import Episode, OfflineWriter, Report
    from setup_cli.state.queued_event import Item

    class TurnTaker(Protocol):
        """A writer that wants each completed turn whole, as well as its note."""

        takes_turns: bool

        def add_turn(self, note: Episode, key: str, asked: str, answer: str) -> None:
            """The same `key` is never sent twice."""


_COMMAND = re.compile(r"[/$]([A-Za-z][\w:.-]*+)(?:\s++|\Z)")


class Recorder:
    def __init__(self, writer: OfflineWriter, turns: Turns, item: Item, listeners: Sequence[Listener]) -> None:
        self._writer = writer
        any_writer: Any = writer
        self._turn_taker: TurnTaker | None = any_writer if getattr(writer, "takes_turns", False) else None
        self._turns = turns
        self._item = item
        self._listeners = listeners
        self._changed: dict[str, Turn] = {}
        # Each text, with whether it is a prompt.
        self._heard: list[tuple[Turn, str, bool]] = []
        self._stated: list[tuple[Turn, Episode]] = []
        self._marks = list(turns.secret_marks)
        # The open turn as it stands in the store already.
        self._stored = self._open_note()

    def store_if_many(self) -> None:
        if len(self._changed) >= 200:
            self.store()

    def mark_changed(self, turn: Turn | None) -> None:
        if turn:
            self._changed[turn.id] = self._placed(turn)

    def hear_prompt(self, prompt: str, turn: Turn) -> None:
        if turn.is_partly_private and not turn.follows_private:
            return  # What is left of a sentence can mean something else.
        said = _without_command(self._turns.cleaner.clean(prompt))
        if self._listeners:
            self._heard.append((turn, said, True))
        item, project = self._item, self._placed(turn).project
        folder = turn.origin.get("folder", "")
        found = stated.statements(
            said, project, source=item["host"], session=item["session"], at=turn.at, folder=folder
        )
        self._stated += [(turn, statement) for statement in found]

    def hear_answer(self, answer: str, turn: Turn) -> None:
        if self._listeners and not turn.is_partly_private:
            self._heard.append((turn, self._turns.cleaner.clean(answer), False))

    def keep_whole(self, prompt: str, turn: Turn) -> None:
        if self._turn_taker and not (turn.is_dropped or turn.is_partly_private):
            turn.whole_asked = whole(self._turns.cleaner.clean(prompt))

    def store(self) -> None:
        item = self._item
        turns, self._changed = self._changed.values(), {}
        kept = [turn for turn in turns if not turn.is_dropped]
        if self._turns.secret_marks != self._marks:
            for turn in kept:
                turn.hide_repeated_secrets(self._turns.cleaner)
        notes = [note for turn in kept if (note := self._note(turn)) != self._stored]
        notes += [
            with_origin(statement, {**turn.known_origin, "turn": turn.id})
            for turn, statement in self._stated
            if _counts(turn, is_prompt=True)
        ]
        heard = [text for turn, text, is_prompt in self._heard if _counts(turn, is_prompt=is_prompt)]
        self._stated, self._heard = [], []
        for listener in self._listeners if heard else ():
            listener(heard)
        if notes:
            self._writer.capture(notes)
        if self._turn_taker:
            for turn in filter(self._is_complete, kept):
                # With an earlier answer, the agent has spoken again after a background task.
                key = stable_id(turn.id, turn.earlier_answer) if turn.earlier_answer else turn.id
                asked = "" if turn.earlier_answer else turn.whole_asked
                self._turn_taker.add_turn(self._note(turn), key, asked, turn.whole_answer)
        if item["kind"] != events.TOOL:
            self._writer.record(report_of(item), [turn.trace(item["host"], item["session"]) for turn in kept])
        for turn in turns:
            if turn.is_dropped and self._stored and self._stored["id"] == turn.id:
                self._writer.forget(Selection(id=turn.id, kinds=[CONVERSATION]))  # Not the rules that it stated.
        self._stored = self._open_note()

    def _placed(self, turn: Turn) -> Turn:
        """Give the turn its origin, and the project's new name if that changed meanwhile."""
        item = self._item
        turn.origin = turn.origin or {"agent": item["host"], **item.get("origin", {})}
        is_elsewhere = turn.project != item["project"][0]
        if is_elsewhere and names.reach(item["project"]).get(turn.project, [""])[0] == names.ONLY:
            turn.project = item["project"][0]
        return turn

    def _is_complete(self, turn: Turn) -> bool:
        # Where hooks follow a turn, one that they did not see end was cut short.
        is_over = turn.has_ended or (
            not turn.seen_by_hook and (turn is not self._turns.open or self._item["kind"] == events.END)
        )
        is_whole = turn.is_answered and turn.whole_asked and turn.whole_answer and not turn.is_partly_private
        return bool(is_over and is_whole)

    def _open_note(self) -> Episode | None:
        turn = self._turns.open
        return self._note(turn) if turn and not turn.is_dropped else None

    def _note(self, turn: Turn) -> Episode:
        return turn.note(self._item["host"], self._item["session"])


def _counts(turn: Turn, *, is_prompt: bool) -> bool:
    """Whether its words can state a rule. This is asked late: a transcript can name a script after its prompt."""
    return not turn.is_dropped and (turn.speaker in ("", PERSON) if is_prompt else turn.speaker != SCRIPT)


def _without_command(prompt: str) -> str:
    """Strip a leading command. After one of ours nothing stays: those words are its input."""
    command = _COMMAND.match(prompt)
    return prompt if not command else "" if command[1].startswith(tool_names.SERVER) else prompt[command.end() :]


def report_of(item: Item) -> Report:
    return {
        "session": item["session"],
        "harness": item["host"],
        "project": item["project"][0],
        "at": clock.stamp(item["at"]),
        "served": item["served"],
        "has_ended": item["kind"] == events.END,
        "checkout": item.get("origin", {}).get("checkout", ""),
    }
