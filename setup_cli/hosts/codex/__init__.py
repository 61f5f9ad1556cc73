"""Codex."""

from __future__ import annotations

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
