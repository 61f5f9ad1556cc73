"""What a hook does with an event. Most are ordinary tool calls, which are settled here without further imports."""

from setup_cli import hosts
from setup_cli.base.paths import Folders
from setup_cli.hook import advice_timing, file_calls
from setup_cli.hook.faults import Faults
from setup_cli.hosts import events
from setup_cli.hosts.events import Event
from setup_cli.state.conversation import Conversation


def respond(folders: Folders, host: hosts.Host, event: Event, faults: Faults) -> str:
    """Handle the event, and return the context for the agent, if any."""
    if event.kind == events.PERMISSION or not event.session:
        return ""
    conversation = Conversation(folders, host.name, event.session)
    with faults:
        conversation.open()
    # On a full or read-only disk there is no record of what was told. Recall goes on, but not at every tool call.
    if not conversation.is_recorded and event.kind == events.TOOL:
        conversation.needs_opening = False
    try:
        return _respond(folders, host, event, conversation, faults)
    finally:
        with faults:
            conversation.close()


def _respond(folders: Folders, host: hosts.Host, event: Event, conversation: Conversation, faults: Faults) -> str:
    if conversation.is_duplicate(event):
        return ""
    conversation.locate(event)
    if event.kind == events.COMPACT or event.after_compaction:
        conversation.compacted()
    if event.kind == events.START:
        conversation.started(event)
    elif event.is_clear:
        conversation.cleared()
    conversation.count(event.kind)
    wants_advice = advice_timing.wants_advice(event, conversation)
    is_due = conversation.needs_opening or conversation.has_late_results()
    files_met = {}
    with faults:
        # With no record of them, they would come up at every call.
        files_met = file_calls.first_met(folders, event, conversation) if conversation.is_recorded else {}
    # Where delivery after a tool call is unsure, only what is about that call is sent.
    is_about_the_call = wants_advice or bool(files_met)
    has_news = bool(event.delivery) and (
        event.kind in (events.START, events.PROMPT) or is_about_the_call or (is_due and event.delivery == events.SURELY)
    )
    if not (has_news or event.needs_worker()):
        return ""

    from setup_cli.hook import queueing
    from setup_cli.state.situation import Situation

    situation = Situation(folders, host, event, conversation)
    situation.files_met = files_met
    file_calls.note_project(situation)
    faults.messages += situation.settings.problems
    with faults:
        queueing.queue(situation)
    if has_news and situation.settings.recall == "off":
        conversation.needs_opening = False
    elif has_news:
        if situation.joined and event.kind == events.PROMPT:
            with faults:
                from setup_cli import backends

                backends.ask(situation)
        with faults:
            from setup_cli.hook import recall

            return recall.context(situation, faults, wants_advice=wants_advice)
    return ""
