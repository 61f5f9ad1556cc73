"""What earlier work has taught, for a task, a step or an error."""

from __future__ import annotations

from setup_cli.hook import advice_timing
from setup_cli.hosts import events
from setup_cli.memory.model import FIX

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.frame import Sections
    from setup_cli.state.situation import Situation

_PASTED_ERROR = 0.9


def advice(situation: Situation) -> Sections:
    """Advice for the prompt or the tool call. At a prompt it also notes what nearly fitted, for later calls."""
    from setup_cli.memory import advice as stored_advice

    event, conversation = situation.event, situation.conversation
    if situation.settings.recall != "every" and (event.kind, conversation.prompts) != (events.PROMPT, 1):
        return
    question = advice_timing.question(event)
    by_store = (stored_advice.candidates(reader, question, situation.names) for reader in situation.readers)
    found = [piece for pieces in by_store for piece in pieces if not situation.has_loaded(piece)]
    if event.call and not event.call.failed:
        found = advice_timing.for_the_next_step(found, conversation)
    elif not event.call:
        conversation.near_advice = {piece["id"]: piece["score"] for piece in found}
        # The advice for a task names its errors, so their fixes wait until one is met or pasted.
        found = [piece for piece in found if piece["kind"] != FIX or piece["score"] >= _PASTED_ERROR]
    chosen = stored_advice.chosen(
        found, useful_min=situation.settings.advice_useful_min, served=conversation.advice, session=event.session
    )
    yield from stored_advice.sections(situation.frame, chosen, max_chars=1_500, share=0.5)
