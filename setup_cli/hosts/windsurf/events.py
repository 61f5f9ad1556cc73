"""What Windsurf's agent sends when it runs Claude Code's hooks. It names no transcript, and may name no folder."""

import os

from setup_cli.hosts import events
from setup_cli.hosts.events import Event, Payload, string

# None is documented, so it is that of Claude Code, whose hooks these are.
CONTEXT_LIMIT = 10_000
# No way to show one is documented.
NOTICE_AT = ()

_EVENTS = {name: meaning for name, meaning in events.COMMON_EVENTS.items() if name != "PreCompact"}


def parse(payload: Payload, event_name: str | None) -> Event | None:
    name = string(payload, "hook_event_name")
    if name not in _EVENTS:
        return None
    kind, delivery = _EVENTS[name]
    return Event(
        kind,
        string(payload, "session_id"),
        os.environ.get("DEVIN_PROJECT_DIR", ""),
        delivery=delivery,
        text=string(payload, "prompt", "last_assistant_message"),
        tool=string(payload, "tool_name"),
        call=events.Call(payload.get("tool_input"), "", failed=False) if kind == events.TOOL else None,
    )


def loads(source: str, root: str) -> bool:
    return source == "AGENTS.md"
