"""Finds what came after a turn and counts against it: an objection, a newer statement, a bad rating."""

from __future__ import annotations

from setup_cli.base.text import one_line, shorten
from setup_cli.memory import excerpts, phrases, reactions
from setup_cli.memory.intents import Intent
from setup_cli.memory.model import CONVERSATION, GENERAL, SUPERSEDED, Selection
from setup_cli.memory.notes import Note
from setup_cli.memory.retractions import Retractions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from setup_cli.memory.reading import Reader
    from setup_cli.memory.types import Episode

_TURNS_READ = 12
_MOST_REPLACED = 500


class FollowUps:
    def __init__(self, reader: Reader, retractions: Retractions | None = None) -> None:
        self.retractions = retractions or Retractions([reader])
        self._reader = reader
        self._replaced: list[Episode] | None = None

    def added_to(self, turn: Episode) -> Episode:
        """Set `followed_by` if anything counts against it, and take out the words that no longer hold."""
        if turn["kind"] != CONVERSATION:
            return self.retractions.taken_out_of(turn)
        newer = filter(None, map(self.successor, self.replaced_in(turn)))
        later = [f"Since replaced by: {shorten(each['text'], 200)}" for each in newer]
        objections = self.objections(turn)
        # The first says what was wrong, and the last how it ended.
        for note in (Note(each["text"]) for each in (*objections[:1], *objections[1:][-1:])):
            later.append(f"The user then said: {excerpts.start(note.asked, 140)}")
            later += [f"Answered: {excerpts.of_answer(note.answer, 180)}"] if note.has_result() else []
        if turn.get("rated"):
            later.append("The user rated this conversation bad.")
        later += filter(None, [turn.get("followed_by")])
        turn = {**self.without_replaced(turn), "followed_by": " ".join(later)} if later else turn
        return self.retractions.taken_out_of(turn)

    def without_replaced(self, turn: Episode) -> Episode:
        for older in self.replaced_in(turn):
            turn = {**turn, "text": turn["text"].replace(one_line(older["text"]), "[…]")}
        return turn

    def replaced_in(self, turn: Episode) -> list[Episode]:
        """The statements made in this turn that no longer hold."""
        if self._replaced is None:
            where, values = self._reader.own(Selection())
            self._replaced = self._reader.where(
                (f"{where} AND kind = '{SUPERSEDED}' AND version_of || marked = ''", values), _MOST_REPLACED
            )
        here = (older for older in self._replaced if older["project"] in (turn["project"], GENERAL))
        return [older for older in here if _was_said_in(turn, older)]

    def successor(self, older: Episode) -> Episode | None:
        newer: Episode | None = older
        for _ in range(10):
            if not newer or newer["kind"] != SUPERSEDED:
                return newer
            newer = self._reader.get(newer.get("replaced_by", ""))
        return None

    def objections(self, turn: Episode) -> list[Episode]:
        """The turns that objected to this one, or to the attempts that followed it."""
        if not (turn["session"] and turn["text"].startswith("Asked: ")):
            return []
        found, is_next = [], True
        later = self._reader.turns(turn["session"], _TURNS_READ, projects=[turn["project"]], after=turn["created_at"])
        for each in later:
            asked = Note(each["text"]).asked
            if is_next and (reactions.objects(asked) or (reactions.complains(asked) and _is_about(turn, asked))):
                found.append(each)
            elif is_next and Intent(asked).is_routine():
                continue
            else:
                # Further on, it has to say what it objects to.
                is_next = reactions.objects(asked) and _shared(turn, asked) >= (1 if reactions.reverses(asked) else 2)
                found += [each] if is_next else []
        return found


def _is_about(turn: Episode, prompt: str) -> bool:
    """Whether the turn has half of the prompt's subject. With none, it can only be about the turn before."""
    roots, text = Intent(prompt).roots(), phrases.plain(turn["text"][:4_000])
    return sum(root in text for root in roots) >= len(roots) / 2


def _shared(turn: Episode, prompt: str) -> int:
    return len({*Intent(Note(turn["text"]).asked).roots()} & {*Intent(prompt).roots()})


def _was_said_in(turn: Episode, older: Episode) -> bool:
    """The turn that replaces a statement often quotes it."""
    is_earlier = turn["created_at"] < older.get("changed_at", "")
    return older.get("turn") == turn["id"] or (is_earlier and one_line(older["text"]) in turn["text"])


def of_each(readers: Sequence[Reader]) -> dict[Reader, FollowUps]:
    retractions = Retractions(readers)
    return {reader: FollowUps(reader, retractions) for reader in readers}
