"""What a new conversation would be told for a prompt, and what just missed. It runs the hook's own code."""

import os
from collections.abc import Generator
from contextlib import ExitStack, closing
from typing import TypedDict

from setup_cli import hosts
from setup_cli.base import clock
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.hook import recall
from setup_cli.hook.faults import Faults
from setup_cli.hosts import events
from setup_cli.memory import offers, rules
from setup_cli.memory.follow_ups import of_each
from setup_cli.memory.frame import Recalled, size
from setup_cli.memory.model import ADVICE_KINDS, CONVERSATION
from setup_cli.memory.retractions import Retractions
from setup_cli.memory.types import Episode
from setup_cli.service import timeline
from setup_cli.service.timeline import Entry, Step
from setup_cli.state.conversation import Conversation
from setup_cli.state.situation import Situation

_MOST_MISSED = 5
_SESSION = "a-new-conversation"


class Trial(TypedDict):
    # The opening, and the prompt.
    steps: list[Step]
    missed: list[Entry]


def of(folders: Folders, host: hosts.Host, prompt: str) -> Trial:
    with closing(_situations(folders, host, prompt, _SESSION, os.getcwd())) as situations:
        first, second = next(situations), next(situations)
        steps = [_step(*first), _step(*second)]
        return {"steps": steps, "missed": _missed(second[0], {entry["id"] for step in steps for entry in step["told"]})}


def for_first_prompt(folders: Folders, host: hosts.Host, prompt: str, session: str, folder: str) -> list[Recalled]:
    """What that prompt would be told now, after the opening."""
    *_, (situation, _) = _situations(folders, host, prompt, session, folder)
    return situation.frame.written()


def _situations(
    folders: Folders, host: hosts.Host, prompt: str, session: str, folder: str
) -> Generator[tuple[Situation, str]]:
    """The start and the prompt, each with its text. Nothing is noted: the conversation's file is never opened."""
    conversation = Conversation(folders, host.name, session)
    with ExitStack() as opened:
        for kind, text in ((events.START, ""), (events.PROMPT, prompt)):
            event = events.Event(kind, session, folder, delivery=events.SURELY, text=text)
            conversation.count(kind)
            situation, faults = Situation(folders, host, event, conversation, is_a_trial=True), Faults()
            if situation.settings.recall == "off":
                origin = situation.settings.origins["recall"]
                raise MemstoreError(f"Recall is switched off by {origin}, so no prompt is told anything.")
            context = recall.context(situation, faults, wants_advice=bool(text))
            for reader in situation.readers:
                opened.callback(reader.database.close)  # type: ignore[attr-defined]
            if problem := faults.first():
                raise MemstoreError(problem)
            yield situation, context


def _step(situation: Situation, context: str) -> Step:
    prompt, retractions = situation.event.text, Retractions(situation.readers)
    step = timeline.new_step(clock.now(), situation.event.kind, prompt)
    step["size"] = size(context) if context else 0
    for record in situation.frame.written():
        whole = situation.get(record.memory["id"]) or record.memory
        [as_told] = situation.marked([retractions.taken_out_of(whole)])
        step["told"].append(timeline.told(whole["id"], record.reason, as_told, prompt))
    return step


def _missed(situation: Situation, told: set[str]) -> list[Entry]:
    prompt, readers = situation.event.text, situation.readers
    offered = {each["id"] for each in offers.for_prompt(readers, prompt, situation.names, in_view=None, is_first=True)}
    passed = {
        each["id"] for reader in readers for each in reader.relevant(prompt, situation.names, not_from_session=None)
    }
    found = [(each, reader) for reader in readers for each in reader.search(prompt, situation.names, 20)]
    found.sort(key=lambda each: -each[0]["score"])
    follow_ups = of_each(readers)
    missed: list[Entry] = []
    for memory, reader in found:
        if memory["id"] not in told and (words := timeline.shared_words(prompt, memory)):
            is_replaced = memory["kind"] == CONVERSATION and bool(follow_ups[reader].replaced_in(memory))
            is_outdated = is_replaced or follow_ups[reader].retractions.are_all_of(memory)
            reason = _why_not(situation, memory, is_outdated, memory["id"] in offered, memory["id"] in passed)
            reason = reason or f"It shares too little with the prompt: {', '.join(words)}."
            missed.append({"id": memory["id"], "reason": reason, "memory": follow_ups[reader].added_to(memory)})
    return missed[:_MOST_MISSED]


def _why_not(situation: Situation, memory: Episode, is_outdated: bool, was_offered: bool, has_passed: bool) -> str:
    limit = situation.settings.recall_limit
    reasons = (
        (situation.has_loaded(memory), f"{situation.host.title} reads {memory['source']} itself."),
        (not rules.bears_on(memory, situation.origin.get("folder", "")), "It applies only in another folder."),
        (is_outdated, "What it says has been replaced, corrected or marked wrong."),
        (memory.get("rated"), "Its conversation was rated bad."),
        (
            was_offered,
            f"It matched, but its words were told already, or `recall_limit` ({limit}) was reached.",
        ),
        (has_passed, "It matched, but adds nothing to what was told, or came to no result."),
        (memory["kind"] in ADVICE_KINDS, "Advice is given for the same task, and a fix for the same error."),
    )
    return next((reason for holds, reason in reasons if holds), "")
