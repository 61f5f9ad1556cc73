"""What the user has taken back, by an edit or a mark, and the turns and advice that still say it. Hooks import this.

An agent that was told a wrong memory repeats it in words of its own, and that turn would be recalled in its place.
"""

from __future__ import annotations

from setup_cli.base.text import one_line, shorten
from setup_cli.memory.model import ADVICE, CONVERSATION, GENERAL, INSIGHT, SUPERSEDED, Selection, said_at
from setup_cli.memory.notes import Note
from setup_cli.memory.search.terms import Terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from setup_cli.memory.reading import Reader
    from setup_cli.memory.types import Episode

GAP = "[…]"
_MOST = 500
_LONGEST = 4_000
# Any fewer are in many turns by chance.
_FEWEST_WORDS = 3
# With so many words of its own, an answer says more than what was taken back.
_OWN_WORDS = 4


class Retraction:
    def __init__(self, older: Episode, reader: Reader) -> None:
        self.older = older
        # What it was corrected to. None if it was marked wrong.
        newer = None if older.get("marked") else reader.get(older.get("version_of", ""))
        self.newer = newer if newer and newer["kind"] != SUPERSEDED else None
        self._words = _telling_words(older["text"])
        self._new_words = set(_telling_words(self.newer["text"])) if self.newer else set()
        values = [word for word in self._words if not word.isalpha()]
        # The words that made it wrong, as far as that can be told.
        self.suspects = set(self._words) - self._new_words if self.newer else set(values or self._words[-1:])

    def is_said_in(self, memory: Episode) -> bool:
        old = one_line(self.older["text"])
        if self.newer and one_line(self.newer["text"]).startswith(old.rstrip(".")):  # It was only added to.
            return False
        if self.older.get("turn") == memory["id"] or old in memory["text"]:
            return True
        held = _roots(memory["text"]).intersection(self._words)
        # The first word is mostly its subject: the analytics database may well have the same port.
        subject = [word for word in self._words if word not in self.suspects][:1]
        if len(self._words) < _FEWEST_WORDS or not held.issuperset(subject):
            return False
        if self.newer:
            return 2 * len(held & self.suspects) >= len(self.suspects) > 0 and 2 * len(held) >= len(self._words)
        return held >= self.suspects and len(held) >= 0.7 * len(self._words)

    def taken_out_of(self, text: str) -> str:
        lines = text.replace(one_line(self.older["text"]), GAP).split("\n")
        return "\n".join(line if line.startswith("Files changed: ") else self._without_suspects(line) for line in lines)

    def is_all_of(self, turn: Episode) -> bool:
        note = Note(turn["text"])
        own = set(_telling_words(note.answer)).difference(self._words, self._new_words, _roots(note.asked))
        return not (note.files or note.plan) and len(own) < _OWN_WORDS

    def remark(self) -> str:
        if self.newer:
            return f"Since corrected to: {shorten(self.newer['text'], 200)}"
        return "Part of it has since been marked wrong."

    def _without_suspects(self, line: str) -> str:
        label, *words = line.split(" ")  # The first says which part of a note this is.
        lowered = (word.casefold() for word in words)
        is_suspect = (any(each in word for each in self.suspects) and self.suspects & _roots(word) for word in lowered)
        return " ".join([label, *(GAP if goes else word for word, goes in zip(words, is_suspect, strict=True))])


class Retractions:
    """Those of several stores: a general memory can have been repeated in a team's project."""

    def __init__(self, readers: Sequence[Reader]) -> None:
        self._readers = readers
        self._rows: list[tuple[Episode, Reader]] | None = None
        self._read: dict[str, Retraction] = {}

    def against(self, memory: Episode) -> list[Retraction]:
        if memory["kind"] not in (CONVERSATION, ADVICE, INSIGHT) or not self._all():
            return []
        lowered, found = memory["text"][:_LONGEST].casefold(), []
        for older, reader in self._all():
            is_earlier = said_at(memory) <= older["changed_at"] and memory["id"] != older.get("version_of")
            is_near = older["project"] in (memory["project"], GENERAL)
            if is_earlier and is_near and (older.get("turn") == memory["id"] or _may_be_in(older["text"], lowered)):
                if older["id"] not in self._read:
                    self._read[older["id"]] = Retraction(older, reader)
                found += [self._read[older["id"]]] if self._read[older["id"]].is_said_in(memory) else []
        return found

    def taken_out_of(self, memory: Episode) -> Episode:
        """Without the wrong words, and with the correction in `followed_by`."""
        if not (found := self.against(memory)):
            return memory
        text = memory["text"]
        for each in found:
            text = each.taken_out_of(text)
        remarks = dict.fromkeys([memory.get("followed_by", ""), *(each.remark() for each in found)])
        return {**memory, "text": text, "followed_by": " ".join(remarks).strip()}

    def are_all_of(self, turn: Episode) -> bool:
        """Whether the turn did no more than say what was taken back."""
        return any(each.is_all_of(turn) for each in self.against(turn))

    def has_wrong_turn(self, session: str) -> bool:
        marked = (older for older, _ in self._all() if older.get("marked"))
        return any((each["session"], each.get("former_kind")) == (session, CONVERSATION) for each in marked)

    def _all(self) -> list[tuple[Episode, Reader]]:
        if self._rows is None:
            self._rows = []
            for reader in self._readers:
                where, values = reader.readable(Selection())
                condition = (f"{where} AND kind = '{SUPERSEDED}' AND version_of || marked <> ''", values)
                self._rows += [(older, reader) for older in reader.where(condition, _MOST)]
        return self._rows


def _may_be_in(old: str, lowered: str) -> bool:
    """A quick first test, since splitting every text into terms would take a hook too long."""
    starts = [word[:4] for word in old[:1_000].casefold().split() if len(word) > 3]
    return not old.isascii() or 3 * sum(start in lowered for start in starts) >= len(starts)


def _telling_words(text: str) -> list[str]:
    """In their order."""
    note = Note(text[:_LONGEST])
    words = Terms(f"{note.asked} {note.answer}"[:1_000]).words
    return list(dict.fromkeys(_root(word) for word in words if words[word] == 1 or word.isdecimal()))


def _roots(text: str) -> set[str]:
    return set(map(_root, Terms(text[:_LONGEST]).words))


def _root(word: str) -> str:
    """Its start tells a word, but it takes all of a number or a version."""
    return word[:5] if word.isalpha() else word
