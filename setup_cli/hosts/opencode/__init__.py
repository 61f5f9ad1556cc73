"""OpenCode."""

from __future__ import annotations

from setup_cli import hosts


class Traits(hosts.Traits):
    ambiguous_variable = "OPENCODE"
    never_asks = True
    shows_server_instructions = True

    def sent(self, payload: hosts.Payload, env: hosts.Env, claimed: str) -> bool:
        return payload.get("host") == "opencode"
