"""Finds what came after a turn and counts against it: an objection, a newer statement, a bad rating."""

from __future__ import annotations

from setup_cli.base.text import one_line, shorten
from setup_cli.memory import excerpts, phrases, reactions
from setup_cli.memory.intents import Intent
from setup_cli.memory.model import CONVERSATION, GENERAL, SUPERSEDED, WRONG, Selection, is_corrected, said_at
from setup_cli.memory.notes import Note
from setup_cli.memory.search.terms import Terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.reading import Reader
    from setup_cli.memory.types import Episode

_TURNS_READ = 12
_MOST_REPLACED = 500
# Any fewer are in many turns by chance.
_FEWEST_WORDS = 4


class FollowUps:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._replaced: list[Episode] | None = None
        # By a corrected memory's id: its telling words, and those of them that the correction took out.
        self._telling: dict[str, tuple[set[str], set[str]]] = {}

    def added_to(self, turn: Episode) -> Episode:
        """Set `followed_by` if anything counts against it, and take out the words of a replaced statement."""
        if turn["kind"] != CONVERSATION:
            return turn
        replaced = self.replaced_in(turn)
        newer = dict.fromkeys(each["text"] for each in map(self.successor, replaced) if each)
        later = [f"Since replaced by: {shorten(text, 200)}" for text in newer]
        if any(older.get("marked") == WRONG for older in replaced):
            later.append("The user has marked what it says as wrong.")
        objections = self.objections(turn)
        # The first says what was wrong, and the last how it ended.
        for note in (Note(each["text"]) for each in (*objections[:1], *objections[1:][-1:])):
            later.append(f"The user then said: {excerpts.start(note.asked, 140)}")
            later += [f"Answered: {excerpts.of_answer(note.answer, 180)}"] if note.has_result() else []
        if turn.get("rated"):
            later.append("The user rated this conversation bad.")
        return {**self.without_replaced(turn), "followed_by": " ".join(later)} if later else turn

    def without_replaced(self, turn: Episode) -> Episode:
        for older in self.replaced_in(turn):
            turn = {**turn, "text": turn["text"].replace(one_line(older["text"]), "[…]")}
        return turn

    def replaced_in(self, turn: Episode) -> list[Episode]:
        """The statements made in this turn that no longer hold."""
        here = (older for older in self._all_replaced() if older["project"] in (turn["project"], GENERAL))
        return [older for older in here if _was_said_in(turn, older) or self._repeats(turn, older)]

    def has_wrong_turn(self, session: str) -> bool:
        wrong = (each for each in self._all_replaced() if each.get("marked") == WRONG)
        return any((each["session"], each.get("former_kind")) == (session, CONVERSATION) for each in wrong)

    def _all_replaced(self) -> list[Episode]:
        if self._replaced is None:
            self._replaced = self._reader.of_rare_kind(SUPERSEDED, _MOST_REPLACED)
            if self._reader.viewer.org:  # A teammate's correction counts too.
                where, values = self._reader.readable(Selection())
                theirs = (f"{where} AND version_of > '' AND version_of <> '' AND author <> ?", [*values, values[1]])
                self._replaced += self._reader.where(theirs, _MOST_REPLACED)
        return self._replaced

    def is_disowned(self, turn: Episode) -> bool:
        """Whether it did no more than say what the user has since corrected, or marked wrong."""
        if not any(map(is_corrected, self.replaced_in(turn))):
            return False
        return not ((note := Note(turn["text"])).files or note.plan)

    def _repeats(self, turn: Episode, older: Episode) -> bool:
        """An agent that was told a wrong memory has said it again, in words of its own."""
        if not is_corrected(older) or turn["id"] == older.get("version_of") or said_at(turn) > older["changed_at"]:
            return False
        if older["id"] not in self._telling:
            newer = self.successor(older) if older.get("version_of") else None
            words = _telling_words(older)
            self._telling[older["id"]] = (words, words - _telling_words(newer) if newer else set())
        words, taken_out = self._telling[older["id"]]
        held = words & _words_of(turn["text"])
        if older.get("version_of"):
            return (
                bool(taken_out & held) and len(taken_out & held) >= len(taken_out) / 2 and len(held) >= len(words) / 2
            )
        return len(words) >= _FEWEST_WORDS and len(held) >= len(words) * 0.75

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


def _telling_words(memory: Episode) -> set[str]:
    """Of a turn, those of its answer."""
    said = Note(memory["text"]).answer[:1_000]
    terms = Terms(said).words
    return {_root(word) for word in terms if terms[word] == 1 or word.isdecimal()}


def _words_of(text: str) -> set[str]:
    return set(map(_root, Terms(text[:4_000]).words))


def _root(word: str) -> str:
    """Only its start tells a word, but all of a number or a version does."""
    return word[:5] if word.isalpha() else word


def _is_about(turn: Episode, prompt: str) -> bool:
    """Whether the turn has half of the prompt's subject. With none, it can only be about the turn before."""
    roots, text = Intent(prompt).roots(), phrases.plain(turn["text"][:4_000])
    return sum(root in text for root in roots) >= len(roots) / 2


def _shared(turn: Episode, prompt: str) -> int:
    return len({*Intent(Note(turn["text"]).asked).roots()} & {*Intent(prompt).roots()})


def _was_said_in(turn: Episode, older: Episode) -> bool:
    """The turn that replaces a statement often quotes it."""
    if turn["id"] == older.get("version_of"):
        return False
    is_earlier = turn["created_at"] < older.get("changed_at", "")
    return older.get("turn") == turn["id"] or (is_earlier and one_line(older["text"]) in turn["text"])
