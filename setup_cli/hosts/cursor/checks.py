"""What can keep Cursor from running hooks that are installed. It drops a whole file for one fault, ours or not."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from setup_cli.base.tool_names import SERVER
from setup_cli.hosts import inspection
from setup_cli.hosts.config import Site, dig, listed, moved_by, repository_root
from setup_cli.hosts.events import mapping
from setup_cli.hosts.finding import Finding, Spot, fail
from setup_cli.hosts.inspection import ACCEPTED, NEEDS_NO_TRUST, SERVER_ON, byte_order_mark

_EVENTS = {
    *("sessionStart", "sessionEnd", "workspaceOpen", "beforeSubmitPrompt", "preCompact", "stop"),
    *("preToolUse", "postToolUse", "postToolUseFailure", "subagentStart", "subagentStop"),
    *("beforeShellExecution", "afterShellExecution", "beforeMCPExecution", "afterMCPExecution"),
    *("beforeReadFile", "afterFileEdit", "beforeTabFileRead", "afterTabFileEdit"),
    *("afterAgentResponse", "afterAgentThought"),
}

Keys = tuple[str | int, ...]
# Where it is, what it is, and what to do.
Fault = tuple[Keys, str, str]


def run(site: Site, folder: Path) -> Iterator[Finding]:
    yield NEEDS_NO_TRUST
    hooks, servers = folder / "hooks.json", folder / "mcp.json"
    rejections = [
        fail("accepted", f"{reason}, so Cursor ignores the whole file.", fix, Spot(path, *keys))
        for path, faults in ((hooks, _hook_faults), (servers, _server_faults))
        for keys, reason, fix in faults(site.read(path))
    ]
    yield from [*byte_order_mark(hooks), *rejections] or [ACCEPTED]
    yield _server_switch(folder)
    plugins = [(path.name, Spot(path)) for path in sorted(folder.glob("plugins/local/*"))]
    yield from inspection.other_memory(site, [hooks], plugins)


def _hook_faults(document: dict[str, Any]) -> Iterator[Fault]:
    events = document.get("hooks")
    if not isinstance(events, dict):
        return
    if type(document.get("version")) is not int:
        yield ("version",), "it has no version number", 'Put "version": 1 at its top.'
    for keys in _double_slashes(document, ()):
        yield keys, "// inside a string is taken for a comment", "Move the text with // into a script, or remove it."
    for event, entries in events.items():
        if event not in _EVENTS:
            yield ("hooks", event), f"there is no event {event!r}", "Correct or remove that event."
        elif not isinstance(entries, list):
            yield ("hooks", event), f"{event} is not a list", "Put its entries in [ ]."
        for index, entry in enumerate(listed(events, event)):
            keys, timeout = ("hooks", event, index), dig(entry, "timeout")
            if not (dig(entry, "command") or dig(entry, "prompt")):
                yield keys, f"an entry under {event} has no command", "Correct or remove that entry."
            elif timeout is not None and not (type(timeout) in (int, float) and timeout > 0):
                yield (*keys, "timeout"), "a timeout is not a number above 0", "Give it in seconds, or remove it."


def _double_slashes(value: Any, keys: Keys) -> Iterator[Keys]:
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from [(*keys, key)] if "//" in str(key) else _double_slashes(child, (*keys, key))
    elif "//" in str(value):
        yield keys


def _server_faults(document: dict[str, Any]) -> Iterator[Fault]:
    for name, server in mapping(document, "mcpServers").items():
        keys = ("mcpServers", name)
        if dig(server, "type") == "streamable-http":
            yield (*keys, "type"), f'the server {name!r} has the type "streamable-http"', 'Change that type to "http".'
        elif not (dig(server, "command") or dig(server, "url")):
            yield keys, f"the server {name!r} has neither a command nor a url", "Correct or remove that server."


def _server_switch(folder: Path) -> Finding:
    slug = re.sub(r"[^A-Za-z0-9]+", "-", str(repository_root())).strip("-")
    path = moved_by("CURSOR_DATA_DIR", folder) / "projects" / slug / "mcp-disabled.json"
    if SERVER in listed(inspection.plain_json(path)):
        fix = "Run `cursor-agent mcp enable memstore`."
        return fail("mcp-enabled", "the MCP server is disabled in this project.", fix, Spot(path))
    return SERVER_ON
