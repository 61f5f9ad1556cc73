"""Gemini CLI."""

from __future__ import annotations

from setup_cli import hosts


class Traits(hosts.Traits):
    shell_variables = ("GEMINI_CLI", "GEMINI_CLI_IN_SHELL")
    shows_server_instructions = True

    def sent(self, payload: hosts.Payload, env: hosts.Env, claimed: str) -> bool:
        return hosts.names_the_session("GEMINI_SESSION_ID", payload, env)
