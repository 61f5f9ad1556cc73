"""The few lines of a turn that an agent is shown unasked."""

from __future__ import annotations

from setup_cli.base.text import shorten
from setup_cli.memory import notes
from setup_cli.memory.notes import Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from setup_cli.memory.types import Episode

_MAX_FILES = 130
_SENTENCE_ENDS = (". ", "! ", "? ", "。", " - ", " # ", " ## ", " ### ")


def of_turn(turn: Episode, max_answer: int, words: Collection[str] = ()) -> Episode:
    """Shorten each part on its own, so that none is lost to a longer one. The answer keeps what holds these words."""
    note = Note(turn["text"])
    # What was objected to matters less than what came of it.
    answer = _most_to_the_point(note.answer, max_answer // 2 if turn.get("followed_by") else max_answer, words)
    text = notes.write(start(subject(note), 180), answer, is_finished=note.is_finished, files=some_files(note.files))
    return {**turn, "text": text + (" (Its id gives the whole plan.)" if note.plan and not note.files else "")}


def subject(note: Note) -> str:
    """What was asked, without the words that introduce a pasted plan."""
    lead, heading, rest = note.asked.partition(": # ")
    return rest if heading and len(lead) < 60 else note.asked


def title(note: Note) -> str:
    return subject(note).partition(" ## ")[0]


def start(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    head = text[: limit - 1]
    return (head.rpartition(" ")[0] if " " in head[-20:] else head) + "…"


def some_files(paths: list[str]) -> list[str]:
    kept: list[str] = []
    for path in paths:
        if kept and sum(map(len, kept)) + len(path) > _MAX_FILES:
            return [*kept, f"and {len(paths) - len(kept)} more"]
        kept.append(shorten(path, _MAX_FILES))
    return kept


def _most_to_the_point(answer: str, limit: int, words: Collection[str]) -> str:
    if len(answer) <= limit or not words:
        return shorten(answer, limit)
    for end in _SENTENCE_ENDS:
        answer = answer.replace(end, f"\n{end}" if end[0] == " " else f"{end}\n")
    sentences = [sentence.strip() for sentence in answer.split("\n") if sentence.strip()]
    # An answer mostly leads with its result.
    worth = [
        sum(word in sentence.casefold() for word in words) + 1.5 / (1 + at) for at, sentence in enumerate(sentences)
    ]
    kept: dict[int, str] = {}
    for at in sorted(range(len(sentences)), key=lambda at: -worth[at]):
        if limit >= min(len(sentences[at]), 60):
            kept[at] = start(sentences[at], limit)
            limit -= len(kept[at]) + 1
    return " ".join(("[…] " if at and at - 1 not in kept else "") + kept[at] for at in sorted(kept))
