"""Codex's hook payloads and replies."""

from __future__ import annotations

import os

from setup_cli.hosts import events
from setup_cli.hosts.events import Event, string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.hosts.events import Payload

CONTEXT_LIMIT = 10_000

_SIGNS_OF_FAILURE = ("error:", "err!", " failed", "fatal:", "not found", "no such ", "permission denied", "***")

_EVENTS = {
    "SessionStart": (events.START, events.SURELY),
    "UserPromptSubmit": (events.PROMPT, events.SURELY),
    "PostToolUse": (events.TOOL, events.SURELY),
    "Stop": (events.TURN_END, events.NEVER),
    "Interrupt": (events.TURN_END, events.NEVER),
    "PreCompact": (events.COMPACT, events.NEVER),
    "SessionEnd": (events.END, events.NEVER),
}


def parse(payload: Payload, event_name: str | None) -> Event | None:
    name = string(payload, "hook_event_name")
    if name not in _EVENTS or payload.get("agent_id"):
        return None
    kind, delivery = _EVENTS[name]
    tool = string(payload, "tool_name")
    patch_applied = tool == "apply_patch" and "Success" in string(payload, "tool_response")
    return Event(
        kind,
        string(payload, "session_id"),
        string(payload, "cwd"),
        delivery=delivery,
        transcript=string(payload, "transcript_path"),
        text=string(payload, "prompt", "last_assistant_message"),
        tool=tool,
        changed_files=events.patched_files(string(payload.get("tool_input"), "command")) if patch_applied else [],
        after_compaction=payload.get("source") == "compact",
        call=_call(payload) if kind == events.TOOL else None,
    )


def reply(payload: Payload, event: Event | None, context: str) -> Payload:
    # One more key, and Codex drops the context.
    return events.hook_specific_reply(payload, context)


def loads(source: str, root: str) -> bool:
    return source == "AGENTS.md" and not os.path.exists(os.path.join(root, "AGENTS.override.md"))


def _call(payload: Payload) -> events.Call:
    # The payload has no exit code, so the end of the output has to tell.
    output = string(payload, "tool_response")
    last_lines = "\n".join(output[-600:].lower().splitlines()[-3:])
    failed = any(sign in last_lines for sign in _SIGNS_OF_FAILURE) and "0 failed" not in last_lines
    return events.Call(payload.get("tool_input"), output, failed=failed)
