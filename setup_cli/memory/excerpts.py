"""The few lines of a turn that an agent is shown unasked."""

from __future__ import annotations

from setup_cli.base.text import shorten
from setup_cli.memory import notes, phrases
from setup_cli.memory.notes import Note
from setup_cli.memory.search.terms import Terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from setup_cli.memory.types import Episode

_MAX_FILES = 130
_SHORTEST_SENTENCE = 40
_SENTENCE_ENDS = (". ", "! ", "? ", "。", " - ", " # ", " ## ", " ### ")


def of_turn(turn: Episode, max_answer: int, words: Collection[str] = ()) -> Episode:
    """Shorten each part on its own, so that none is lost to a longer one. The answer keeps what holds these words."""
    note = Note(turn["text"])
    # What was objected to matters less than what came of it.
    limit = max_answer // 2 if turn.get("followed_by") else max_answer
    asked, files = start(subject(note), 180), some_files(note.files)
    if note.plan and not note.has_result():
        text = notes.write(asked, "", is_finished=False, files=files)
        text += f" Plan: {of_answer(' '.join(note.plan[2:]), limit, words)}"
    else:
        text = notes.write(asked, of_answer(note.answer, limit, words), is_finished=note.is_finished, files=files)
    text += " (Its id gives the whole plan.)" if note.plan and not note.files else ""
    return {**turn, "text": text}


def telling_roots(prompt: str) -> list[str]:
    terms = Terms(prompt[:2_000])
    return list(dict.fromkeys(phrases.root(word) for word, meaning in terms.words.items() if meaning == 1))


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


def of_answer(answer: str, limit: int, words: Collection[str] = ()) -> str:
    if len(answer) <= limit:
        return answer
    sentences = _sentences(answer)

    lowered = [sentence.casefold() for sentence in sentences]
    # A word that every sentence has tells them apart no better than none.
    weights = {word: 1 / count for word in words if (count := sum(word in sentence for sentence in lowered))}

    def worth(at: int) -> float:
        """An answer mostly leads with its result, and ends with an offer. Names from the code save a search."""
        sentence = lowered[at]
        shared = sum(weight for word, weight in weights.items() if word in sentence) / (1 + len(sentence) / 200)
        return shared + 1 / (1 + at) + ("`" in sentence) / 2 - 2 * sentence.endswith(("?", "？"))

    kept: dict[int, str] = {}
    for at in sorted(range(len(sentences)), key=worth, reverse=True):
        if limit >= min(len(sentences[at]), 60):
            kept[at] = start(sentences[at], limit)
            limit -= len(kept[at]) + 1
    return " ".join(("[…] " if at and at - 1 not in kept else "") + kept[at] for at in sorted(kept))


def _sentences(text: str) -> list[str]:
    """A short one, such as "1." or a heading, is joined to the next."""
    for end in _SENTENCE_ENDS:
        text = text.replace(end, f"\n{end}" if end[0] == " " else f"{end}\n")
    found = [""]
    for piece in text.split("\n"):
        if len(found[-1]) >= _SHORTEST_SENTENCE:
            found.append("")
        found[-1] += piece
    return [sentence.strip() for sentence in found]
