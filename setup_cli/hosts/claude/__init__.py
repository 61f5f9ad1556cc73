"""Claude Code."""

from __future__ import annotations

from setup_cli import hosts


class Traits(hosts.Traits):
    hook_variable = "CLAUDE_PROJECT_DIR"
    session_variable = "CLAUDE_CODE_SESSION_ID"
    shell_variables = (session_variable, "CLAUDE_CODE_CHILD_SESSION")
    shell_rank = 3
    ambiguous_variable = "CLAUDECODE"
    keeps_first_session = True
    shows_server_instructions = True

    def sent(self, payload: hosts.Payload, env: hosts.Env, claimed: str) -> bool:
        folder, _, name = hosts.transcript_parts(payload)[-3:]
        is_its_transcript = (folder, name) == ("projects", f"{payload.get('session_id')}.jsonl")
        return is_its_transcript or hosts.names_the_session(self.session_variable, payload, env)
