"""The memories that match a prompt."""

from __future__ import annotations

from setup_cli.memory import offers
from setup_cli.memory.frame import Section, recalled
from setup_cli.memory.model import ADVICE_KINDS, CONVERSATION
from setup_cli.memory.notes import PLAN_LINE
from setup_cli.memory.take_ups import TakeUp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from setup_cli.memory.frame import Sections
    from setup_cli.memory.types import Episode
    from setup_cli.state.situation import Situation

_MAX_ANSWER = 420
_MAX_FURTHER_ANSWER = 160


def for_prompt(situation: Situation) -> Sections:
    """The work that the prompt carries on, and its matches."""
    prompt, conversation = situation.event.text, situation.conversation
    found = offers.for_prompt(
        situation.readers,
        prompt,
        situation.names,
        in_view=situation.session_in_view(),
        is_first=conversation.prompts == 1,
    )
    found = sorted(situation.marked(found), key=lambda each: "stale" in each)
    turns = [each for each in found if each["kind"] == CONVERSATION]
    statements = _fresh(situation, [each for each in found if each not in turns])[: situation.settings.recall_limit]
    yield Section("May bear on this prompt:", recalled(statements, "match", 1_000))
    take_up = TakeUp(prompt)
    matches_a_plan = turns and f"\n{PLAN_LINE}" in turns[0]["text"] and take_up.orders_work
    if matches_a_plan or take_up.continues or take_up.wants_plan or take_up.may_ask_after_an_agent:
        from setup_cli.hook.sections import handover

        yield from handover.for_prompt(situation, take_up, turns)
    is_handed_over = any(record.reason in ("continued", "plan") for record in situation.frame.told)
    most = min(situation.settings.recall_limit - len(statements), 1 if is_handed_over else len(turns))
    if turns := _fresh(situation, turns)[:most]:
        yield Section("Earlier work, which may be out of date:", recalled(_abridged(situation, turns), "match", 1_200))


def late_matches(situation: Situation) -> Sections:
    """What the worker found for the first prompt, once it had refreshed the team's copy."""
    from setup_cli.memory import advice as stored_advice
    from setup_cli.memory.follow_ups import of_each

    found = [
        follow_ups.added_to(episode)
        for reader, follow_ups in of_each(situation.readers).items()
        for episode in filter(None, map(reader.get, situation.conversation.inbox))
    ]
    fresh = _fresh(situation, situation.marked(found))
    pieces = [episode for episode in fresh if episode["kind"] in ADVICE_KINDS]
    yield from stored_advice.sections(situation.frame, pieces, max_chars=1_500, share=0.5)
    others = _abridged(situation, [episode for episode in fresh if episode not in pieces])
    yield Section("May bear on the first prompt:", recalled(others, "match", 1_200))


def _fresh(situation: Situation, found: Sequence[Episode]) -> list[Episode]:
    """Without what the agent has been told or has loaded, under whichever id."""
    skip = {mark.removeprefix("plan ") for mark in (*situation.told(), *situation.advised())}
    told = {episode["text"] for episode in found if episode["id"] in skip}
    fresh: dict[str, Episode] = {}
    for episode in found:
        if episode["text"] not in told and not situation.has_loaded(episode):
            fresh.setdefault(episode["text"], episode)
    return list(fresh.values())


def _abridged(situation: Situation, found: Sequence[Episode]) -> list[Episode]:
    from setup_cli.memory import excerpts

    words = excerpts.telling_roots(situation.event.text)
    return [
        situation.placed(excerpts.of_turn(each, _MAX_ANSWER if each is found[0] else _MAX_FURTHER_ANSWER, words))
        if each["kind"] == CONVERSATION
        else each
        for each in found
    ]
