"""When a conversation is worth interrupting with advice, and what to look it up by. Every hook imports this."""

from __future__ import annotations

import time

from setup_cli.hosts import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.types import Episode
    from setup_cli.state.conversation import Conversation

SECONDS_BETWEEN_ASKS = 30

_STEP_ENDING_WORDS = frozenset({
    "commit", "push", "build", "test", "check", "make", "pytest", "jest", "vitest", "tox", "nox", "rspec", "tsc", "mvn",
})  # fmt: skip
_ONLY_LOOKING = ("ls", "cat", "grep", "rg", "find", "cd", "echo", "head", "tail", "sed")
_TASK_LIST_TOOLS = ("todo", "taskupdate", "update_plan")
_NAMES_THE_STEP = 0.2


def wants_advice(event: events.Event, conversation: Conversation) -> bool:
    """At each prompt and each failure, which may hold a known error; and at a step's end, at most every 30 s."""
    if not event.call:
        return event.kind == events.PROMPT
    conversation.turn_used_tools = True
    return has_failed(event.call) or (_ends_a_step(event) and _has_rested(conversation))


def prompt_wants_advice(conversation: Conversation) -> bool:
    """The first does; then, at most every 30 s, one after a turn that used tools."""
    used_tools, conversation.turn_used_tools = conversation.turn_used_tools, False
    return conversation.prompts == 1 or (used_tools and _has_rested(conversation))


def has_failed(call: events.Call) -> bool:
    command = events.string(call.arguments, "command")
    if call.failed or "2>&1 |" not in command:
        return call.failed
    from setup_cli.memory.learning import errors  # Most calls have no such pipe.

    return errors.is_hidden_by_a_pipe(command, call.output)


def _has_rested(conversation: Conversation) -> bool:
    """Whether to look for advice now. If so, that is noted."""
    if 0 <= time.time() - conversation.asked_for_advice_at < SECONDS_BETWEEN_ASKS:
        return False
    conversation.asked_for_advice_at = time.time()
    return True


def question(event: events.Event) -> str:
    if not event.call:
        return event.text
    subject = events.string(event.call.arguments, "command") or " ".join(_strings(event.call.arguments))
    # Advice knows an error by the start of its output.
    return f"{subject[:300]} {event.call.output[:200] if event.call.failed else ''}"


def for_the_next_step(found: list[Episode], conversation: Conversation) -> list[Episode]:
    """Keep the advice that also nearly fitted the prompt. A step alone is too common: every task commits."""
    near = conversation.near_advice
    return [
        {**piece, "score": near[piece["id"]] + _NAMES_THE_STEP * piece["score"]}
        for piece in found
        if piece["id"] in near
    ]


def _ends_a_step(event: events.Event) -> bool:
    arguments = event.call.arguments if event.call else None
    if any(name in event.tool.lower() for name in _TASK_LIST_TOOLS):
        return "completed" in _strings(arguments)
    commands = [part.split()[:4] for part in events.string(arguments, "command")[:500].replace(";", "&&").split("&&")]
    return any(
        words and words[0] not in _ONLY_LOOKING and not _STEP_ENDING_WORDS.isdisjoint(map(_plain, words))
        for words in commands
    )


def _plain(word: str) -> str:
    """`./scripts/test.sh` and `test:unit` are both a test."""
    return word.rpartition("/")[2].partition(".")[0].partition(":")[0]


def _strings(value: object, depth: int = 4) -> list[str]:
    if isinstance(value, str):
        return [value]
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [text for child in children if depth for text in _strings(child, depth - 1)]
