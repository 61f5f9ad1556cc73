"""Codex's hook payloads and replies."""

import os

from setup_cli.hosts import events
from setup_cli.hosts.events import Event, Payload, string

CONTEXT_LIMIT = 10_000

_FAILURE_WORDS = ("error:", "err!", " failed", "fatal:", "not found", "no such ", "permission denied", "***")

# Editors and the desktop app put the open files and the selection before one of these.
_REQUEST_HEADINGS = ("## My request for Codex:", "## My request:")
# How the templates of its own commands begin.
_COMMANDS = {
    "Generate a file named AGENTS.md that serves as a contributor guide": "/init",
    "Review the current code changes (staged, unstaged, and untracked files)": "/review",
    "Review the code changes against the base branch '": "/review",
    "Review the code changes introduced by commit ": "/review",
}

_EVENTS = events.COMMON_EVENTS | {"Interrupt": (events.TURN_END, events.NEVER)}


def parse(payload: Payload, event_name: str | None) -> Event | None:
    name = string(payload, "hook_event_name")
    if name not in _EVENTS or payload.get("agent_id"):
        return None
    kind, delivery = _EVENTS[name]
    tool = string(payload, "tool_name")
    patch_applied = tool == "apply_patch" and "Success" in string(payload, "tool_response")
    prompt = string(payload, "prompt")
    # `codex exec --ephemeral` leaves no transcript to say that it was a script.
    is_ephemeral = payload.get("transcript_path", "") is None
    return Event(
        kind,
        string(payload, "session_id"),
        string(payload, "cwd"),
        delivery=delivery,
        transcript=string(payload, "transcript_path"),
        text=unwrapped(prompt) or string(payload, "last_assistant_message"),
        tool=tool,
        changed_files=events.patched_files(string(payload.get("tool_input"), "command")) if patch_applied else [],
        after_compaction=payload.get("source") == "compact",
        keeps_context=payload.get("source") == "resume",
        is_clear="clear" in (payload.get("source"), payload.get("reason")),
        call=_call(payload) if kind == events.TOOL else None,
        speaker=events.SCRIPT if is_ephemeral else "",
        wrapped=prompt,
        is_unseen=is_ephemeral,
    )


def loads(source: str, root: str) -> bool:
    return source == "AGENTS.md" and not os.path.exists(os.path.join(root, "AGENTS.override.md"))


def unwrapped(prompt: str) -> str:
    if prompt.lstrip().startswith(("#", "<")):
        for heading in _REQUEST_HEADINGS:
            prompt = f"\n{prompt}".rpartition(f"\n{heading}")[2]
    prompt = prompt.strip()
    return next((command for start, command in _COMMANDS.items() if prompt.startswith(start)), prompt)


def _call(payload: Payload) -> events.Call:
    # The payload has no exit code, so the end of the output has to tell.
    output = string(payload, "tool_response")
    last_lines = "\n".join(output[-600:].lower().splitlines()[-3:])
    failed = any(sign in last_lines for sign in _FAILURE_WORDS) and "0 failed" not in last_lines
    return events.Call(payload.get("tool_input"), output, failed=failed)
