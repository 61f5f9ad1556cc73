"""Which MCP clients run our pre-approved tools without asking the user, and what they say of the conversation."""

import os
from collections.abc import Mapping

from setup_cli import hosts
from setup_cli.base import tool_names
from setup_cli.hosts import events


def runs_without_asking(host: hosts.Host, *, is_set_up: bool) -> bool:
    if host.traits.allowlist:
        return events.file_mentions(os.path.expanduser(host.traits.allowlist), f'"{tool_names.SERVER}:')
    return is_set_up or host.traits.never_asks


def session_of(host: hosts.Host, meta: Mapping[str, object], env: Mapping[str, str]) -> tuple[str, bool]:
    """Return the conversation that a tool call names, and whether that is sure."""
    key = host.traits.session_key
    return events.string(meta, key) if key else hosts.session_in(env, host), not host.traits.keeps_first_session


def folder_in(meta: Mapping[str, object]) -> str | None:
    """Return the repository that a call of Codex's names. Its plugin's server is not started there."""
    folders = [path for path in events.mapping(meta, "x-codex-turn-metadata", "workspaces") if os.path.isdir(path)]
    return folders[0] if len(folders) == 1 else None
