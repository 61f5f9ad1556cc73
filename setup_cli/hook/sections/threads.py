"""The conversations that an opening lists."""

from __future__ import annotations

import time
from itertools import islice

from setup_cli.base import clock
from setup_cli.hook.sections import handover
from setup_cli.memory import excerpts, reactions, threads
from setup_cli.memory.frame import Recalled, Section, entry
from setup_cli.memory.intents import Intent
from setup_cli.memory.model import SCRIPT
from setup_cli.memory.notes import Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.frame import Sections
    from setup_cli.memory.threads import Thread
    from setup_cli.memory.types import Episode
    from setup_cli.state.situation import Situation

_LISTED = 4
# Between the end that /clear causes and the next start.
_CLEAR_SECONDS = 60
# A conversation that was active this lately may still be open in another tab.
_OPEN_SECONDS = 2 * 3600


def opening(situation: Situation) -> Sections:
    """List the recent threads. After compaction or /clear, give the conversation's own work and no other."""
    conversation, (own, others) = situation.conversation, handover.recent(situation)
    if conversation.was_compacted and not conversation.is_resumed:
        if own:
            yield from handover.expanded(situation, own, others, "This conversation, before it was compacted")
        return
    if conversation.follows_clear_at:
        others = _before_clear(situation, others)
    elif conversation.is_resumed:
        others = [each for each in others if each.active_at > (own.active_at if own else "")]
    others = [each for each in others if not each.has_wrong_turn()]
    persons = [each for each in others if each.speaker != SCRIPT]
    here = [each for each in persons if each.is_in(situation.origin)]
    found = (list(islice(threads.with_work(each), _LISTED)) for each in (here, persons, others))
    listed = next(filter(None, found), [])
    conversation.threads = [each.session for each in listed] or conversation.threads
    records = [_line(situation, each) for each in listed]
    yield Section("Recent conversations:", [each for each in records if each.mark not in conversation.told])


def _before_clear(situation: Situation, others: list[Thread]) -> list[Thread]:
    """The conversation that /clear ended. Where the host does not say, the only one that it can have been."""
    host, began = situation.host.name, situation.conversation.follows_clear_at
    alike = [each for each in others if each.agent == host and each.is_in(situation.origin)][:20]
    states = [handover.state_of(situation, each) for each in alike]
    gaps = [abs(began - state.get("cleared_at", 0)) for state in states]
    if gaps and min(gaps) < _CLEAR_SECONDS:
        return [alike[gaps.index(min(gaps))]]
    lately = [each for each in alike if each.active_at > clock.stamp(time.time() - _OPEN_SECONDS)]
    return lately if len(lately) == 1 and not situation.host.events.ANNOUNCES_CLEAR else []


def _line(situation: Situation, thread: Thread) -> Recalled:
    """What it was about, and what came of it."""
    first, last = thread.first() or thread.turns[0], thread.last(3)
    text = excerpts.start(excerpts.title(Note(first["text"])), 90)
    text += _outcome(thread, first, last, Intent(text).roots())
    if first is not last[-1] and any(reactions.reverses(each.asked) for each in thread.objections(first)):
        text += " (Later taken back.)"
    shown: Episode = {**situation.placed(last[-1]), "text": text, "kind": ""}
    return Recalled(last[-1], "recent conversation", entry(shown, 400), mark=f"thread {last[-1]['id']}")


def _outcome(thread: Thread, first: Episode, last: list[Episode], words: list[str]) -> str:
    ending = Note(last[-1]["text"])
    if last[-1].get("rated"):
        return " (Rated bad.)"
    if thread.plan() and not thread.files():
        return " (It made a plan.)"
    if not ending.is_finished and first is not last[-1]:
        return f" Unfinished: {excerpts.start(f'{ending.asked} / {ending.answer}'.strip(' /'), 100)}"
    if not (answered := [turn for turn in last if Note(turn["text"]).has_result()]):
        return " (Unfinished.)"
    note = [Note(answered[-1]["text"]), *thread.objections(answered[-1])][-1]
    return f" Last: {excerpts.of_answer(note.answer, 100, words)}" if note.has_result() else " (The user objected.)"
