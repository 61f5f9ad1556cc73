"""The conversations that an opening lists."""

from __future__ import annotations

import time

from setup_cli.base import clock, files
from setup_cli.hook.sections import handover
from setup_cli.memory import excerpts, threads
from setup_cli.memory.frame import Recalled, Section, entry
from setup_cli.memory.intents import Intent
from setup_cli.memory.notes import Note
from setup_cli.state.conversation import SUFFIX, file_stem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.frame import Sections
    from setup_cli.memory.threads import Thread
    from setup_cli.memory.types import Episode
    from setup_cli.state.situation import Situation

_LISTED = 3
# Between the end that /clear causes and the next start.
_CLEAR_SECONDS = 60
# A conversation that was active this lately may still be open in another tab.
_OPEN_SECONDS = 2 * 3600


def opening(situation: Situation) -> Sections:
    """List the recent threads. After compaction or /clear, give the conversation's own work and no other."""
    conversation, (own, others) = situation.conversation, handover.recent(situation)
    if conversation.was_compacted and not conversation.is_resumed:
        yield from handover.expanded(situation, own, "This conversation, before it was compacted") if own else ()
        return
    if conversation.follows_clear_at:
        others = _before_clear(situation, others)
    elif conversation.is_resumed:
        others = [each for each in others if each.active_at > (own.active_at if own else "")]
    here = [each for each in others if each.is_in(situation.origin)]
    listed = [each for _, each in zip(range(_LISTED), threads.with_work(here or others), strict=False)]
    conversation.threads = [each.session for each in listed] or conversation.threads
    records = [_line(situation, each) for each in listed]
    yield Section("Recent conversations:", [each for each in records if each.mark not in conversation.told])


def _before_clear(situation: Situation, others: list[Thread]) -> list[Thread]:
    """The conversation that /clear ended. Where the host does not say, the only one that it can have been."""
    host, began = situation.host.name, situation.conversation.follows_clear_at
    alike = [each for each in others if each.agent == host and each.is_in(situation.origin)][:20]
    states = [files.read_json(file_stem(situation.folders, host, each.session) + SUFFIX) for each in alike]
    gaps = [abs(began - state.get("cleared_at", 0)) for state in states]
    if gaps and min(gaps) < _CLEAR_SECONDS:
        return [alike[gaps.index(min(gaps))]]
    lately = [each for each in alike if each.active_at > clock.stamp(time.time() - _OPEN_SECONDS)]
    return lately if len(lately) == 1 and not situation.host.events.ANNOUNCES_CLEAR else []


def _line(situation: Situation, thread: Thread) -> Recalled:
    """What it was about, and what came of it."""
    first, last = thread.first() or thread.turns[0], thread.last(3)
    text = excerpts.start(excerpts.title(Note(first["text"])), 90)
    answers = [note.answer for turn in last if (note := Note(turn["text"])).has_result()]
    if last[-1].get("rated"):
        text += " (Rated bad.)"
    elif thread.plan() and not thread.files():
        text += " (It made a plan.)"
    elif not (ending := Note(last[-1]["text"])).is_finished and first is not last[-1]:
        text += f" Unfinished: {excerpts.start(f'{ending.asked} / {ending.answer}'.strip(' /'), 100)}"
    elif answers:
        text += f" Last: {excerpts.of_answer(answers[-1], 100, Intent(text).roots())}"
    else:
        text += " (Unfinished.)"
    if first is not last[-1] and thread.was_reversed(first):
        text += " (Later taken back.)"
    shown: Episode = {**situation.placed(last[-1]), "text": text, "kind": ""}
    return Recalled(last[-1], "recent conversation", entry(shown, 400), mark=f"thread {last[-1]['id']}")
