"""Hands an earlier conversation's work, or its plan, to the prompt that takes it up."""

from __future__ import annotations

from setup_cli.hook.sections import plans
from setup_cli.memory import excerpts, threads
from setup_cli.memory.frame import Recalled, Section, entry, inert
from setup_cli.memory.notes import Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from setup_cli.memory.frame import Sections
    from setup_cli.memory.intents import Intent
    from setup_cli.memory.threads import Thread
    from setup_cli.memory.types import Episode
    from setup_cli.state.situation import Situation

_CONTINUED = "The conversation that this seems to continue"
_WHOLE_ANSWER = 1_500


def for_prompt(situation: Situation, intent: Intent, matches: Sequence[Episode]) -> Sections:
    """`matches` are the turns that share the prompt's words."""
    own, others = recent(situation)
    if named := [each for each in others if intent.names(each.agent) and each.agent != situation.host.name]:
        others = named
    elif situation.conversation.follows_clear_at and not matches:
        others = [each for each in others if each.session in situation.conversation.threads]
    subject = [word for word in intent.subject() if not (named and word.startswith(named[0].agent))]
    meant = _about(subject, others, matches) if subject else list(threads.with_work(others))
    # Unless it names another agent, a conversation that has done work since then means its own.
    own_work = own.last(1) if own and not named else []
    if thread := _whose_plan(situation, intent, meant, matches):
        plan = thread.plan()
        if plan and not any(turn["created_at"] > plan["created_at"] for turn in own_work):
            yield from _with_plan(situation, thread, plan)
    elif meant and not own_work and intent.takes_up_a_plan():  # It was not recognised as one.
        yield from expanded(situation, meant[0], _CONTINUED, max_answer=_WHOLE_ANSWER)
    elif meant and not own_work and (named or intent.continues()):
        # A conversation can have had several subjects.
        start = next((each for each in matches if subject and each["session"] == meant[0].session), None)
        yield from expanded(situation, meant[0], _CONTINUED, start=start)


def recent(situation: Situation) -> tuple[Thread | None, list[Thread]]:
    """The conversation's own thread, and the others."""
    found = threads.recent(situation.readers, situation.project.names, situation.origin)
    own = next((each for each in found if each.session == situation.event.session), None)
    return own, [each for each in found if each is not own]


def _about(subject: Sequence[str], others: Sequence[Thread], matches: Sequence[Episode]) -> list[Thread]:
    """Those with a matching turn; else the recent ones that have half of these words."""
    if matched := [each for match in matches for each in others if each.session == match["session"]]:
        return matched
    return [each for each in threads.with_work(others) if each.count_held(subject) * 2 >= len(subject)]


def _whose_plan(
    situation: Situation, intent: Intent, meant: Sequence[Thread], matches: Sequence[Episode]
) -> Thread | None:
    if intent.takes_up_a_plan():
        # "Go ahead" can only mean the last thing said.
        planned = [each for each in (meant[:1] if intent.is_bare_order() else meant) if each.plan()]
        return next((each for each in planned if not each.has_built_its_plan()), next(iter(planned), None))
    # "Build the webhook retries" takes up the plan for that, if nobody has begun.
    is_waiting = meant and not meant[0].files() and meant[0].session in situation.conversation.threads
    plan = meant[0].open_plan() if is_waiting and not intent.is_question() else None
    return meant[0] if plan and matches and matches[0]["id"] == plan["id"] else None


def expanded(
    situation: Situation, thread: Thread, heading: str, *, start: Episode | None = None, max_answer: int = 500
) -> Sections:
    """How it began, where it stands, and its plan if the work is still to be done."""
    first, last, plan = start or thread.first(), thread.last(2), thread.open_plan()
    if not first:
        return
    if start and plan and plan["id"] != start["id"]:
        plan = None  # It may be for another of its subjects.
    is_shown = any(turn["id"] == first["id"] for turn in last)
    shown = [] if is_shown else [excerpts.of_turn(start or thread.corrected(first), 300 if start else 160)]
    shown += [excerpts.of_turn(thread.corrected(turn) if turn.get("rated") else turn, 200) for turn in last[:-1]]
    shown.append(excerpts.of_turn(thread.corrected(last[-1]), max_answer))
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
    fresh = situation.marked(turn for turn in turns if turn["id"] not in told)
    yield Section(heading, [Recalled(turn, "continued", entry(situation.placed(turn), 2_000)) for turn in fresh])
