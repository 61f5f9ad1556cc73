"""Which events a hook hands to the worker, and when it starts one."""

from __future__ import annotations

import json
import os
import time

from setup_cli.hosts import events
from setup_cli.state import spool
from setup_cli.state.cleaning import Cleaner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.state.queued_event import Item
    from setup_cli.state.situation import Situation

_MAX_CALL_TEXT = 4_000
# They decide only when a rule is announced. One that has none of them is announced at the next prompt.
_SIGNS_OF_A_RULE = """
    always, never, from now on, going forward, in future, in the future, prefer, remember, decided, ^ dont, ^ do not,
    ^ no, ^ stop, ^ we use, ^ use, siempre, nunca, sempre, a partir de, immer, nie, niemals, ab jetzt, toujours, jamais,
    desormais, 总是, 永远, 以后, 不要, 今後, 常に, 必ず
"""
_KINDS_THAT_START_THE_WORKER = (events.START, events.ANSWER, events.TURN_END, events.COMPACT, events.END)


def queue(situation: Situation) -> None:
    event, conversation = situation.event, situation.conversation
    size = os.path.getsize(event.transcript) if os.path.isfile(event.transcript) else 0
    if 0 < size < conversation.private_until:  # It has been rewritten, and any of it may be the private part.
        conversation.private_until = size
    if not situation.is_capturing:
        conversation.mute(event.kind, size)
    if event.kind == events.START:
        # It holds no words. Its worker also fetches what is new from the team, and from the user's other machines.
        if situation.is_capturing or situation.team or os.path.exists(situation.folders.other_machines):
            _put(situation, size, follows_gap=not situation.is_capturing)
    elif situation.is_capturing and event.needs_worker():
        _put(situation, size, follows_gap=conversation.unmute(event.kind, size))


def _put(situation: Situation, transcript_size: int, *, follows_gap: bool) -> None:
    try:
        spool.put(situation.folders, _item(situation, transcript_size, follows_gap=follows_gap))
    finally:  # A full queue needs a worker most of all.
        kind = situation.event.kind
        # After an interruption no worker has read the last turn's tool results, whose secrets this prompt may repeat.
        was_interrupted = kind == events.PROMPT and situation.conversation.open_turns > 1
        # The user may read the plan and leave for another agent, with no further event here.
        made_a_plan = any(map(events.is_plan_file, situation.event.changed_files))
        is_due = kind in _KINDS_THAT_START_THE_WORKER or was_interrupted or made_a_plan or _wants_late_recall(situation)
        if (_may_state_a_rule(situation) or is_due) and not spool.is_being_drained(situation.folders):
            spool.start_worker()


def _may_state_a_rule(situation: Situation) -> bool:
    """Such a prompt is stored while the agent works, so that the turn's end can announce the rule."""
    event = situation.event
    is_heard_now = event.kind == events.PROMPT and not (event.may_be_expanded or event.is_unseen)
    if not (is_heard_now and situation.settings.notice and events.TURN_END in situation.host.events.NOTICE_AT):
        return False
    from setup_cli.memory import phrases

    has_sign = phrases.holds(phrases.plain(event.text[:1_000]), _SIGNS_OF_A_RULE)
    situation.conversation.may_have_kept |= has_sign
    return has_sign


def _item(situation: Situation, transcript_size: int, *, follows_gap: bool) -> Item:
    event, cleaner = situation.event, Cleaner(situation.conversation.secret_marks)
    if event.wrapped not in ("", event.text):
        cleaner.learn(event.wrapped)
    text = cleaner.for_the_queue(event.text)
    call = _call(event.call, cleaner) if event.call and event.call.is_only_witness else None
    return {
        "version": spool.VERSION,
        "host": situation.host.name,
        "session": event.session,
        "kind": event.kind,
        "at": time.time(),
        "project": list(situation.project.names),
        "root": situation.project.root,
        "origin": {**situation.origin, **({"speaker": event.speaker} if event.speaker else {})},
        "context": situation.context,
        "text": text,
        "may_be_expanded": event.may_be_expanded,
        "secret_marks": situation.conversation.secret_marks,
        "tool": event.tool[: events.MAX_NAME],
        "changed_files": [path for path in event.changed_files[:30] if len(path) <= events.MAX_NAME],
        "call": call,
        "served": situation.conversation.advice,
        "transcript": event.transcript,
        "transcript_size": transcript_size,
        "private_until": situation.conversation.private_until,
        "follows_gap": follows_gap,
        "wants_late_recall": _wants_late_recall(situation),
        **spool.wishes(situation.settings, is_opening=event.kind == events.START and situation.is_capturing),
    }


def _wants_late_recall(situation: Situation) -> bool:
    is_first_prompt = situation.event.kind == events.PROMPT and situation.conversation.prompts == 1
    return is_first_prompt and situation.team is not None and situation.settings.recall != "off"


def _call(call: events.Call, cleaner: Cleaner) -> dict[str, object]:
    from setup_cli.base.nesting import is_too_deep

    cleaner.learn_from_call(call.arguments, call.output)
    command = events.string(call.arguments, "command")
    written = command or ("" if is_too_deep(call.arguments) else json.dumps(call.arguments, ensure_ascii=False))
    # With room to spare, so that no secret is cut down to something unrecognisable.
    text, output = (cleaner.clean(part[: 2 * _MAX_CALL_TEXT])[:_MAX_CALL_TEXT] for part in (written, call.output))
    return {"arguments": {"command": text} if command else text, "output": output, "failed": call.failed}
