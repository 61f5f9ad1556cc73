"""Hands an earlier conversation's work, or its plan, to the prompt that takes it up."""

from __future__ import annotations

import time

from setup_cli import hosts
from setup_cli.base import clock, files
from setup_cli.hook.sections import plans
from setup_cli.memory import excerpts, threads
from setup_cli.memory.frame import Recalled, Section, entry, inert
from setup_cli.memory.intents import Intent
from setup_cli.memory.model import AGENT
from setup_cli.memory.notes import Note
from setup_cli.memory.search.terms import is_number
from setup_cli.state.conversation import SUFFIX, file_stem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from setup_cli.memory.frame import Sections
    from setup_cli.memory.take_ups import TakeUp
    from setup_cli.memory.threads import Thread
    from setup_cli.memory.types import Episode
    from setup_cli.state.situation import Situation

_CONTINUED = "The conversation that this seems to continue"
_LAST_ANSWER = 500
_WHOLE_ANSWER = 1_500
_MOST_READ = 12
# After this long, a plan that nobody began has probably been dropped.
_WAITS_SECONDS = 2 * 24 * 3600


def for_prompt(situation: Situation, take_up: TakeUp, matches: Sequence[Episode]) -> Sections:
    """`matches` are the turns that share the prompt's words."""
    own, everyone = recent(situation)
    # Unless it says which other work it means, a conversation under way means its own.
    # Its last turn may still be in the queue, as after an interruption.
    is_known = len(own.turns if own else ()) >= situation.conversation.prompts - 1
    is_under_way = not is_known or (own is not None and own.first() is not None)
    agents = {each.agent for each in everyone} - ({situation.host.name} if is_under_way else set())
    named = [agent for agent in agents if take_up.names(agent)]
    subject = [word for word in take_up.subject() if not word.startswith(tuple(named))]
    others = [each for each in everyone if each.agent in named or not named]
    if situation.conversation.follows_clear_at and not (named or subject):
        others = [each for each in others if each.session in situation.conversation.threads]
    meant = _about(subject, others, matches) if subject else list(threads.with_work(others))

    if take_up.wants_plan and not (take_up.is_bare and is_under_way):
        thread = _likeliest_plan(situation, take_up, meant, everyone)
        if thread and (named or subject or not _has_its_own(situation, own, thread)):
            yield from _with_plan(situation, thread, everyone)
            return
    may_mean_a_plan = take_up.orders_work and situation.conversation.prompts == 1 and not take_up.continues
    if may_mean_a_plan and matches and (thread := _waiting_plan(situation, others, matches)):
        yield from _with_plan(situation, thread, everyone)
    elif (named or take_up.continues or take_up.wants_plan) and (named or not is_under_way):
        for thread in (meant or (list(threads.with_work(others)) if named and take_up.continues else []))[:1]:
            # A conversation can have had several subjects. And what it calls a plan may not have been kept as one.
            start = next((each for each in matches if subject and each["session"] == thread.session), None)
            max_answer = _WHOLE_ANSWER if take_up.wants_plan else _LAST_ANSWER
            yield from expanded(situation, thread, everyone, _CONTINUED, start=start, max_answer=max_answer)


def recent(situation: Situation) -> tuple[Thread | None, list[Thread]]:
    """The conversation's own thread, and the others."""
    found = threads.recent(situation.readers, situation.project.names, situation.origin)
    own = next((each for each in found if each.session == situation.event.session), None)
    return own, [each for each in found if each is not own]


def state_of(situation: Situation, thread: Thread) -> dict[str, Any]:
    """What that conversation's hooks have noted. It is empty for one of another machine."""
    if thread.session == situation.event.session:
        return vars(situation.conversation)
    is_known = any(host.name == thread.agent for host in hosts.HOSTS)
    return files.read_json(file_stem(situation.folders, thread.agent, thread.session) + SUFFIX) if is_known else {}


def expanded(
    situation: Situation,
    thread: Thread,
    everyone: Sequence[Thread],
    heading: str,
    *,
    start: Episode | None = None,
    max_answer: int = _LAST_ANSWER,
) -> Sections:
    """How it began, where it stands, and the plan that it made or is building."""
    first, last, plan = start or thread.first(), thread.last(2), thread.open_plan()
    if not first:
        return
    if start and start["id"] != (thread.first() or start)["id"]:  # Its end and its plan may be about something else.
        last = thread.work_after(start)[:2] or [start]
        plan = plan if plan and plan["id"] in (turn["id"] for turn in (start, *last)) else None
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
    if planner := thread if plan else _planner_of(situation, thread, everyone):
        yield from _with_plan(situation, planner, everyone)


def _about(subject: Sequence[str], others: Sequence[Thread], matches: Sequence[Episode]) -> list[Thread]:
    """Those with a matching turn, and then the recent ones that have half of these words."""
    matched = [each for match in matches for each in others if each.session == match["session"]]
    if any(map(is_number, subject)):
        return matched
    likely = dict.fromkeys([*matched, *threads.with_work(others)])
    return [each for each in likely if each.count_held(subject, matches) * 2 >= len(subject)]


def _likeliest_plan(
    situation: Situation, take_up: TakeUp, meant: Sequence[Thread], everyone: Sequence[Thread]
) -> Thread | None:
    """The conversation that made it. Unless the prompt says "continue", a recent one that nobody has begun is first."""
    found = (
        each if each.plan() else _planner_of(situation, each, everyone)
        for each in meant[: 1 if take_up.is_bare else _MOST_READ]
    )
    lately = clock.stamp(time.time() - _WAITS_SECONDS)

    def rank(thread: Thread) -> tuple[bool, bool]:
        plan = thread.plan()
        is_begun = plan and any(each.files_since(plan) for each in (thread, *_builders(situation, thread, everyone)))
        return thread.calls_it_a_plan(), not (take_up.continues or is_begun) and thread.active_at > lately

    return max(filter(None, found), key=rank, default=None)


def _waiting_plan(situation: Situation, others: Sequence[Thread], matches: Sequence[Episode]) -> Thread | None:
    """As a first prompt, "build the webhook retries" takes up a recent plan for that, if nothing has followed it."""
    if Intent(situation.event.text).is_question():
        return None
    for thread in (each for each in others if each.session in situation.conversation.threads):
        plan = thread.plan()
        if plan and plan["id"] == matches[0]["id"] and not (thread.files() or thread.work_after(plan)):
            return thread if thread.calls_it_a_plan() and plan.get("speaker") != AGENT else None
    return None


def _has_its_own(situation: Situation, own: Thread | None, planner: Thread) -> bool:
    """Whether "the plan" is something in this conversation, and not the planner's."""
    plan = planner.plan()
    return bool(own and plan and (own.plan() or situation.conversation.plan_taken or own.files_since(plan)))


def _planner_of(situation: Situation, builder: Thread, everyone: Sequence[Thread]) -> Thread | None:
    taken = _plan_taken(situation, builder, everyone)
    return next((each for each in everyone if each.session == taken and each.plan()), None) if taken else None


def _builders(situation: Situation, planner: Thread, everyone: Sequence[Thread]) -> list[Thread]:
    later = (each for each in everyone[:_MOST_READ] if each.active_at > planner.active_at)
    return [each for each in later if _plan_taken(situation, each, everyone) == planner.session]


def _plan_taken(situation: Situation, builder: Thread, everyone: Sequence[Thread]) -> str:
    """The session whose plan it took up. Of another machine's conversation, only its first prompt can tell."""
    if state := state_of(situation, builder):
        return str(state.get("plan_taken", ""))
    if not (builder.turns and builder.turns[0]["created_at"]) or builder.plan():
        return ""
    began, take_up = builder.turns[0]["created_at"], _take_up_in(builder.turns[0])
    subject = [word for word in take_up.subject() if not word.startswith(tuple(each.name for each in hosts.HOSTS))]
    if not (take_up.wants_plan or (take_up.continues and subject)):
        return ""
    since = clock.stamp(clock.seconds(began) - _WAITS_SECONDS)
    meant = [
        each.session
        for each in everyone[:_MOST_READ]
        if each.active_at > since and (plan := each.plan()) and since < plan["created_at"] < began
        if each.count_held(subject, ()) * 2 >= len(subject)
    ]
    # To tell of progress on the wrong plan is worse than to tell of none.
    return meant[0] if len(meant) == 1 else ""


def _progress(builder: Thread) -> list[Episode]:
    """However short it is, the answer to "implement the plan" says how far that got."""
    return builder.last(2) or [turn for turn in builder.turns if _take_up_in(turn).wants_plan][-1:]


def _take_up_in(turn: Episode) -> TakeUp:
    from setup_cli.memory.take_ups import TakeUp  # Few openings need it.

    return TakeUp(Note(turn["text"]).asked)


def _with_plan(situation: Situation, planner: Thread, everyone: Sequence[Thread]) -> Sections:
    """What was said and done since comes first: the plan may fill the frame, and a change to it must not be lost."""
    if not (plan := planner.plan()):
        return
    after = [turn for turn in planner.turns if turn["created_at"] > plan["created_at"]]
    changes = [turn for turn in after if Intent(Note(turn["text"]).asked).may_change_a_plan()]
    kept = [*changes[:2], *changes[-3:], *planner.work_after(plan)[-1:]]
    since = [turn for turn in after if turn in kept]
    since += [turn for builder in _builders(situation, planner, everyone)[:1] for turn in _progress(builder)]
    yield from _turns(situation, "Since the plan below:", [excerpts.of_turn(turn, 300) for turn in since])
    situation.conversation.plan_taken = planner.session if planner.session != situation.event.session else ""
    yield from plans.whole(situation, plan)


def _turns(situation: Situation, heading: str, turns: Sequence[Episode]) -> Sections:
    told = situation.told()
    fresh = situation.marked(turn for turn in turns if turn["id"] not in told)
    yield Section(heading, [Recalled(turn, "continued", entry(situation.placed(turn), 2_000)) for turn in fresh])
