"""What earlier work has taught, for a task, a step or an error."""

from __future__ import annotations

from setup_cli.hook import advice_timing
from setup_cli.hook.sections import fixes
from setup_cli.hosts import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.frame import Sections
    from setup_cli.state.situation import Situation


def advice(situation: Situation) -> Sections:
    """Advice for the prompt or the tool call. At a prompt it also notes what nearly fitted, for later calls."""
    event, conversation = situation.event, situation.conversation
    if situation.settings.recall != "every" and (event.kind, conversation.prompts) != (events.PROMPT, 1):
        return
    has_failed = bool(event.call and advice_timing.has_failed(event.call))
    if has_failed or not event.call:
        yield from fixes.for_an_error(situation, event.call.output if event.call else event.text)
    if not (event.call or advice_timing.prompt_wants_advice(conversation)):
        return
    from setup_cli.memory import advice as stored_advice

    question = advice_timing.question(event)
    by_store = (stored_advice.for_a_task(reader, question, situation.names) for reader in situation.readers)
    found = [piece for pieces in by_store for piece in pieces if not situation.has_loaded(piece)]
    if event.call and not has_failed:
        found = advice_timing.for_the_next_step(found, conversation)
    elif not event.call:
        conversation.near_advice = {piece["id"]: piece["score"] for piece in found}
    chosen = stored_advice.chosen(
        found, useful_min=situation.settings.advice_useful_min, served=conversation.advice, session=event.session
    )
    if chosen:
        from setup_cli.memory.retractions import Retractions

        chosen = list(map(Retractions(situation.readers).taken_out_of, chosen))
    yield from stored_advice.sections(situation.frame, chosen, max_chars=1_500, share=0.5)
