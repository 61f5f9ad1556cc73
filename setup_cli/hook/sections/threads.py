"""The work of earlier conversations: listed in an opening, and handed over to the prompt that carries one on."""

from __future__ import annotations

import time

from setup_cli.base import clock, files
from setup_cli.hook.sections import plans
from setup_cli.memory import excerpts, threads
from setup_cli.memory.frame import Recalled, Section, entry, inert
from setup_cli.memory.notes import Note
from setup_cli.state.conversation import SUFFIX, file_stem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from setup_cli.memory.frame import Sections
    from setup_cli.memory.intents import Intent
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
    conversation, (own, others) = situation.conversation, _recent(situation)
    if conversation.was_compacted and not conversation.is_resumed:
        yield from _expanded(situation, own, "This conversation, before it was compacted") if own else ()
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


def handed_over(situation: Situation, intent: Intent, matches: Sequence[Episode]) -> Sections:
    """The thread or the plan that the prompt takes up, if any. `matches` are the turns that share its words."""
    conversation, wants_plan = situation.conversation, intent.takes_up_a_plan()
    own, others = _recent(situation)
    named = [each for each in others if intent.names(each.agent) and not (own and each.agent == own.agent)]
    subject = [word for word in intent.subject() if not any(word.startswith(each.agent) for each in named)]
    matched = [each for match in matches for each in others if each.session == match["session"]]
    if conversation.follows_clear_at and not (named or matched):
        others = [each for each in others if each.session in conversation.threads]
    likely = [each for each in matched if each in (named or others)] if subject else []
    candidates = [*likely, *threads.with_work(named or others)]
    if wants_plan:
        planned = next(((each, plan) for each in candidates if (plan := each.plan())), None)
        if planned and (named or not _has_its_own_plan(own, planned[1])):
            yield from _with_plan(situation, *planned)
            return
    is_own_work = own is not None and own.first() is not None and not named
    if (likely or named or not subject) and candidates and not is_own_work and (named or intent.continues()):
        yield from _expanded(situation, candidates[0], "The conversation that this seems to continue")


def _recent(situation: Situation) -> tuple[Thread | None, list[Thread]]:
    """The conversation's own thread, and the others."""
    found = threads.recent(situation.readers, situation.project.names, situation.origin)
    own = next((each for each in found if each.session == situation.event.session), None)
    return own, [each for each in found if each is not own]


def _has_its_own_plan(own: Thread | None, other_plan: Episode) -> bool:
    """Whether "the plan" is something in this conversation: it has done work since the other plan was made."""
    return own is not None and any(turn["created_at"] > other_plan["created_at"] for turn in own.last(1))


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
    answers = [note.answer for turn in last if (note := Note(turn["text"])).answer and note.is_finished]
    if last[-1].get("rated"):
        text += " (Rated bad.)"
    elif thread.plan() and not thread.files():
        text += " (It made a plan.)"
    elif not (ending := Note(last[-1]["text"])).is_finished and first is not last[-1]:
        text += f" Unfinished: {excerpts.start(f'{ending.asked} / {ending.answer}'.strip(' /'), 100)}"
    elif answers:
        text += f" Last: {excerpts.start(answers[-1], 100)}"
    else:
        text += " (Unfinished.)"
    if first is not last[-1] and thread.was_reversed(first):
        text += " (Later taken back.)"
    shown: Episode = {**situation.placed(last[-1]), "text": text, "kind": ""}
    return Recalled(last[-1], "recent conversation", entry(shown, 400), mark=f"thread {last[-1]['id']}")


def _expanded(situation: Situation, thread: Thread, heading: str) -> Sections:
    """How it began, where it stands, and its plan if the work is still to be done."""
    first, last, plan = thread.first(), thread.last(2), thread.open_plan()
    if not first:
        return
    shown = [] if first in last else [excerpts.of_turn(thread.corrected(first), 160)]
    shown += [excerpts.of_turn(thread.corrected(turn) if turn.get("rated") else turn, 200) for turn in last[:-1]]
    shown.append(excerpts.of_turn(thread.corrected(last[-1]), 500))
    yield from _turns(
        situation, f"{heading}, oldest first:", [each for each in shown if not plan or each["id"] != plan["id"]]
    )
    seen = {path for turn in shown for path in Note(turn["text"]).files}
    if paths := [path for path in thread.files() if path not in seen]:
        yield inert(f"It also changed: {', '.join(excerpts.some_files(paths))}")
    if plan:
        yield from plans.whole(situation, plan)


def _with_plan(situation: Situation, thread: Thread, plan: Episode) -> Sections:
    # First, since it may fill the frame, and a later change to it must not be lost.
    later = [turn for turn in thread.last(2) if turn["created_at"] > plan["created_at"]]
    yield from _turns(situation, "Said after the plan below:", [excerpts.of_turn(turn, 400) for turn in later])
    yield from plans.whole(situation, plan)


def _turns(situation: Situation, heading: str, turns: Sequence[Episode]) -> Sections:
    told = situation.told()
    fresh = (turn for turn in turns if turn["id"] not in told)
    yield Section(heading, [Recalled(turn, "continued", entry(situation.placed(turn), 1_200)) for turn in fresh])
