"""Codex."""

from __future__ import annotations

import os

from setup_cli import hosts


class Traits(hosts.Traits):
    session_variable = "CODEX_SESSION_ID"
    shell_variables = ("CODEX_SANDBOX*", session_variable, "CODEX_THREAD_ID", "CODEX_MANAGED_*")
    shell_rank = 1
    never_asks = True
    session_key = "sessionId"
    shows_server_instructions = True

    def sent(self, payload: hosts.Payload, env: hosts.Env, claimed: str) -> bool:
        return hosts.transcript_parts(payload)[-1].startswith("rollout-")

    def may_run_hooks(self) -> bool:
        from setup_cli.hosts import events

        # Not in CODEX_HOME: Codex hides that from an MCP server, which has to agree with the start hook.
        return events.file_mentions(os.path.expanduser("~/.codex/config.toml"), "trusted_hash")
