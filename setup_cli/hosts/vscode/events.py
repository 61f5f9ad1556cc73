"""What VS Code sends when it runs Copilot CLI's hooks, or Claude Code's. Its versions spell the keys in two ways."""

from setup_cli.hosts import events
from setup_cli.hosts.events import Event, Payload, string

# None is documented, so it is that of Copilot CLI, whose hooks these are.
CONTEXT_LIMIT = 9_000

_EVENTS = {
    "SessionStart": (events.START, events.SURELY),
    "UserPromptSubmit": (events.PROMPT, events.NEVER),
    "PostToolUse": (events.TOOL, events.SURELY),
    "Stop": (events.TURN_END, events.NEVER),
    "PreCompact": (events.COMPACT, events.NEVER),
}


def parse(payload: Payload, event_name: str | None) -> Event | None:
    name = _name(payload)
    if name not in _EVENTS or payload.get("agent_id"):
        return None
    kind, delivery = _EVENTS[name]
    return Event(
        kind,
        string(payload, "session_id", "sessionId"),
        string(payload, "cwd"),
        delivery=delivery,
        text=string(payload, "prompt"),
        tool=string(payload, "tool_name"),
        call=events.Call(payload.get("tool_input"), "", failed=False) if kind == events.TOOL else None,
    )


def reply(payload: Payload, event: Event | None, context: str) -> Payload:
    return events.hook_specific_reply({"hook_event_name": _name(payload)}, event, context)


def _name(payload: Payload) -> str:
    return string(payload, "hook_event_name", "hookEventName")


def loads(source: str, root: str) -> bool:
    return source in ("AGENTS.md", "CLAUDE.md")
