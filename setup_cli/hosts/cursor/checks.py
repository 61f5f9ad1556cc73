"""What can keep Cursor from running hooks that are installed. It drops a whole file for one fault, ours or not."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from setup_cli.hosts.config import Site, dig, listed
from setup_cli.hosts.finding import NEEDS_NO_TRUST, Finding, byte_order_mark, fail, ok

_EVENTS = {
    *("sessionStart", "sessionEnd", "workspaceOpen", "beforeSubmitPrompt", "preCompact", "stop"),
    *("preToolUse", "postToolUse", "postToolUseFailure", "subagentStart", "subagentStop"),
    *("beforeShellExecution", "afterShellExecution", "beforeMCPExecution", "afterMCPExecution"),
    *("beforeReadFile", "afterFileEdit", "beforeTabFileRead", "afterTabFileEdit"),
    *("afterAgentResponse", "afterAgentThought"),
}
_ACCEPTED = ok("enabled", "hooks.json and mcp.json hold nothing that Cursor is known to reject.")


def run(site: Site, folder: Path) -> Iterator[Finding]:
    yield NEEDS_NO_TRUST
    hooks, servers = folder / "hooks.json", folder / "mcp.json"
    rejections = [
        fail("enabled", f"Cursor ignores all of {path}, because {reason}.", fix)
        for path, faults in ((hooks, _hook_faults), (servers, _server_faults))
        for reason, fix in faults(site.read(path))
    ]
    yield from [*byte_order_mark(hooks), *rejections] or [_ACCEPTED]


def _hook_faults(document: dict[str, Any]) -> Iterator[tuple[str, str]]:
    events = document.get("hooks")
    if not isinstance(events, dict):
        return
    if "version" not in document:
        yield "it has no version", 'Add "version": 1 at its top.'
    if "//" in json.dumps(document):
        yield "it takes // inside a string for a comment", "Move the text with // into a script, or remove it."
    for event in events:
        if event not in _EVENTS:
            yield f"it knows no event {event!r}", "Correct or remove that event."
        elif not all(dig(entry, "command") or dig(entry, "prompt") for entry in listed(events, event)):
            yield f"an entry under {event} has no command", "Correct or remove that entry."


def _server_faults(document: dict[str, Any]) -> Iterator[tuple[str, str]]:
    servers = document.get("mcpServers")
    for name in servers if isinstance(servers, dict) else ():
        if dig(servers, name, "type") == "streamable-http":
            yield f'the server {name!r} has the type "streamable-http"', 'Change that type to "http".'
