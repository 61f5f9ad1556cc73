"""Qwen Code."""

from __future__ import annotations

from setup_cli import hosts


class Traits(hosts.Traits):
    session_variable = "QWEN_CODE_SESSION_ID"
    shell_variables = ("QWEN_CODE",)
    keeps_first_session = True
    shows_server_instructions = True

    def sent(self, payload: hosts.Payload, env: hosts.Env, claimed: str) -> bool:
        return hosts.transcript_parts(payload)[-2:] == ["chats", f"{payload.get('session_id')}.jsonl"] or (
            hosts.names_the_session(self.session_variable, payload, env)
        )
