"""Which MCP clients run our pre-approved tools without asking the user, and what they say of the conversation."""

from __future__ import annotations

import os
from collections.abc import Mapping

from setup_cli import hosts
from setup_cli.base import tool_names
from setup_cli.hosts import events

# How the name begins that each gives in `initialize`.
_CLIENTS = {
    "claude-code": "claude",
    "codex": "codex",
    "gemini-cli": "gemini",
    "copilot": "copilot",
    "cursor": "cursor",
}


def host_of(client: str) -> hosts.Host | None:
    """None for a client in which memstore approves nothing."""
    return next((hosts.named(host) for start, host in _CLIENTS.items() if client.lower().startswith(start)), None)


def goes_unasked(host: hosts.Host, *, is_set_up: bool) -> bool:
    if host.name == "cursor":  # Only where the user keeps that list.
        return events.file_mentions(os.path.expanduser("~/.cursor/permissions.json"), f'"{tool_names.SERVER}:')
    return is_set_up or host.name in ("codex", "copilot")  # These go by the tools' annotations.


def session_of(host: hosts.Host, meta: Mapping[str, object], env: Mapping[str, str]) -> tuple[str, bool]:
    """The conversation that a tool call names, and whether that is sure.

    Claude Code's server keeps the id that it was started with, also after /clear and --continue.
    """
    if host.name == "codex":
        return events.string(meta, "sessionId"), True
    return hosts.session_in(env, host), host.name != "claude"


def folder_in(meta: Mapping[str, object]) -> str | None:
    """Codex names the conversation's repository, which its plugin's server is not started in."""
    turn = meta.get("x-codex-turn-metadata")
    places = turn.get("workspaces") if isinstance(turn, dict) else None
    folders = [path for path in places if os.path.isdir(path)] if isinstance(places, dict) else []
    return folders[0] if len(folders) == 1 else None
