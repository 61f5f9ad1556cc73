"""Chooses what to offer for a prompt, from what passes the bar in each store."""

from __future__ import annotations

import os

from setup_cli.base.text import one_line
from setup_cli.memory import phrases
from setup_cli.memory.model import CONVERSATION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from setup_cli.memory.notes import Note
    from setup_cli.memory.reading import Reader
    from setup_cli.memory.types import Episode

_MOST_TURNS = 3
_SHARE_OF_BEST = 0.65
_SUBSTANTIAL = 200
_NON_ANSWERS = """
    not sure, dont know, do not know, no idea, couldnt find, could not find, cant find, cant tell, cannot tell,
    no lo se, nao sei, weiss nicht, weiss es nicht, ne sais pas, 不确定, 不知道, わかりません, 分かりません,
    ^ done $, ^ ok $, ^ okay $, ^ private $, ^ cancelled $
"""


def for_prompt(
    readers: Sequence[Reader], prompt: str, projects: Sequence[str], *, in_view: str | None, is_first: bool
) -> list[Episode]:
    """Statements and then up to three turns, each best first. The session `in_view` is left out."""
    found = [
        (episode, reader)
        for reader in readers
        for episode in reader.relevant(prompt, projects, not_from_session=in_view, is_first=is_first)
    ]
    found.sort(key=lambda each: -each[0]["score"])
    statements = [episode for episode, _ in found if episode["kind"] != CONVERSATION]
    if turns := [each for each in found if each[0]["kind"] == CONVERSATION]:
        from setup_cli.memory.intents import Intent  # Most prompts match no turn.

        if not (intent := Intent(prompt)).is_routine():
            turns = [each for each in turns if intent.may_be_about(each[0]["text"])]
            if intent.sets_a_rule():
                turns = [each for each in turns if not _matches_by_its_rule(each[0], statements, intent.roots())]
            return _with_turns(readers, statements, turns)
    return statements


def _matches_by_its_rule(turn: Episode, statements: Sequence[Episode], roots: Sequence[str]) -> bool:
    """Whether all that it shares with the prompt is in a rule that was stated in it, which comes by itself."""
    rules = phrases.plain(" ".join(each["text"] for each in statements if each.get("turn") == turn["id"]))
    text = phrases.plain(turn["text"])
    return bool(rules) and all(root in rules for root in roots if root in text)


def _with_turns(
    readers: Sequence[Reader], statements: list[Episode], turns: list[tuple[Episode, Reader]]
) -> list[Episode]:
    from setup_cli.memory.follow_ups import of_each
    from setup_cli.memory.notes import Note

    chosen: list[Episode] = []
    follow_ups = of_each(readers)
    seen: set[str] = set()
    for turn, reader in turns:
        if len(chosen) == _MOST_TURNS or (chosen and turn["score"] < chosen[0]["score"] * _SHARE_OF_BEST):
            break
        note, retractions = Note(turn["text"]), follow_ups[reader].retractions
        if retractions.are_all_of(turn):
            statements += [{**each.newer, "score": turn["score"]} for each in retractions.against(turn) if each.newer]
            continue
        if replaced := follow_ups[reader].replaced_in(turn):
            newer = filter(None, map(follow_ups[reader].successor, replaced))
            statements += [{**each, "score": turn["score"]} for each in newer]
            note = Note(follow_ups[reader].without_replaced(turn)["text"])
        # Unless it did work too, its answer only agrees to what no longer holds.
        if (
            (note.files or not replaced)
            and not (turn.get("rated") or _only_repeats(note, statements))
            and can_help(note)
        ):
            chosen.append(follow_ups[reader].added_to(turn))
    # A turn that comes as another's follow-up need not come again, nor the same prompt twice.
    for turn in chosen:
        asked = Note(turn["text"]).asked[:100]
        if not asked or not (asked in seen or any(asked in each.get("followed_by", "") for each in chosen)):
            statements.append(turn)
        seen.add(asked)
    return statements


def can_help(note: Note) -> bool:
    from setup_cli.memory.intents import Intent

    if not note.asked:
        return True
    if not (note.has_result() or note.plan or not all(map(os.path.isabs, note.files))):
        return False
    intent = Intent(note.asked)
    if intent.is_routine():
        return intent.is_acknowledgement() and bool(note.files or note.plan or len(note.answer) >= _SUBSTANTIAL)
    is_empty = len(note.answer) < 100 and phrases.holds(phrases.plain(note.answer), _NON_ANSWERS)
    return not (intent.asks_for_state() or (is_empty and intent.is_question() and not note.files))


def _only_repeats(note: Note, statements: Sequence[Episode]) -> bool:
    """Whether the turn did no more than make one of these statements."""
    return not note.files and any(
        one_line(each["text"]) in note.asked and len(each["text"]) * 2 > len(note.asked) + len(note.answer) / 4
        for each in statements
    )
