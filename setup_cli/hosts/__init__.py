"""The registry of hosts. All that is particular to one agent lives in its folder here.

Each folder has four modules, loaded on demand because a hook can afford only the first:
`events` (payloads and replies), `transcript` (its conversation log), `history` (where it keeps those logs
and its own memory) and `config` (what setup writes, and checks).
A host that never runs our hook has only the last, and only those in WITH_HISTORY have `history`.
"""

from __future__ import annotations

import os
import sys

from setup_cli.base.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from setup_cli.hosts.config import HostConfig
    from setup_cli.hosts.events import HostEvents
    from setup_cli.hosts.history import HostHistory
    from setup_cli.hosts.transcript import HostTranscript

    Payload = dict[str, Any]
    Signature = Callable[[Payload, Mapping[str, str], str], bool]


class Host:
    def __init__(
        self, name: str, title: str, sent: Signature | None = None, aliases: tuple[str, ...] = (), folder: str = ""
    ) -> None:
        self.name = name
        self.title = title
        self.sent = sent
        self.aliases = aliases
        self.folder = folder or name

    @property
    def events(self) -> HostEvents:
        module: HostEvents = self._load("events")
        return module

    @property
    def transcript(self) -> HostTranscript:
        module: HostTranscript = self._load("transcript")
        return module

    @property
    def history(self) -> HostHistory:
        module: HostHistory = self._load("history")
        return module

    @property
    def config(self) -> HostConfig:
        module: HostConfig = self._load("config")
        return module

    def _load(self, part: str) -> Any:
        module = f"{__name__}.{self.folder}.{part}"
        __import__(module)
        return sys.modules[module]


def _session_is_in(variable: str) -> Signature:
    # The variable alone proves nothing: an agent started from another agent's shell inherits it.
    return lambda payload, env, claimed: variable in env and env[variable] == payload.get("session_id")


def _sent_by_codex(payload: Payload, env: Mapping[str, str], claimed: str) -> bool:
    return str(payload.get("transcript_path")).replace("\\", "/").rpartition("/")[2].startswith("rollout-")


def _sent_by_copilot(payload: Payload, env: Mapping[str, str], claimed: str) -> bool:
    return "COPILOT_PROJECT_DIR" in env and "timestamp" in payload


def _sent_by_windsurf(payload: Payload, env: Mapping[str, str], claimed: str) -> bool:
    return "DEVIN_PROJECT_DIR" in env and claimed in ("claude", "") and "transcript_path" not in payload


def _sent_by_vscode(payload: Payload, env: Mapping[str, str], claimed: str) -> bool:
    # Copilot CLI names no event to its own hooks, and Claude Code gives no time.
    is_named = "hook_event_name" in payload or "hookEventName" in payload
    return claimed in ("copilot", "claude") and is_named and "timestamp" in payload


# The weaker signatures come last.
HOSTS = (
    Host("claude", "Claude Code", _session_is_in("CLAUDE_CODE_SESSION_ID"), aliases=("claude-code",)),
    Host("codex", "Codex", _sent_by_codex),
    Host("gemini", "Gemini CLI", _session_is_in("GEMINI_SESSION_ID")),
    Host("cursor", "Cursor", lambda payload, env, claimed: "cursor_version" in payload),
    Host("copilot", "Copilot CLI", _sent_by_copilot),
    Host("windsurf", "Windsurf", _sent_by_windsurf),
    Host("cline", "Cline"),
    Host("aider", "Aider"),
    Host("continue", "Continue", folder="continue_dev"),
    Host("claude-desktop", "Claude Desktop", folder="claude_desktop"),
    Host("vscode", "VS Code", _sent_by_vscode),
    Host("opencode", "OpenCode"),
)

WITH_HISTORY = tuple(host for host in HOSTS if host.name in ("claude", "codex", "gemini", "cursor", "copilot"))

# Set for a hook by the hosts that run Claude Code's.
HOOK_VARIABLES = ("CLAUDE_PROJECT_DIR", "CURSOR_PROJECT_DIR", "DEVIN_PROJECT_DIR")

# The variables that each sets for the model's commands, and not in a person's terminal. A * stands for any ending.
# Those that use a sandbox by default come first.
_SHELL_SIGNS = {
    "codex": ("CODEX_SANDBOX*", "CODEX_SESSION_ID", "CODEX_THREAD_ID", "CODEX_MANAGED_*"),
    "cursor": ("CURSOR_SANDBOX*", "CURSOR_AGENT"),
    "claude": ("CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION"),
    "copilot": ("COPILOT_AGENT_SESSION_ID", "COPILOT_CLI"),
    "gemini": ("GEMINI_CLI", "GEMINI_CLI_IN_SHELL"),
    "cline": ("CLINE_ACTIVE",),
    "vscode": ("COPILOT_AGENT",),
}
# A person's terminal inside the agent or its editor can have these too.
_SIGNS_WITHOUT_A_TERMINAL = {"claude": ("CLAUDECODE",), "opencode": ("OPENCODE",)}
_SESSION_VARIABLES = {
    "claude": "CLAUDE_CODE_SESSION_ID",
    "codex": "CODEX_SESSION_ID",
    "copilot": "COPILOT_AGENT_SESSION_ID",
}


def named(name: str) -> Host:
    for host in HOSTS:
        if name.lower() in (host.name, *host.aliases):
            return host
    raise UsageError(f"There is no harness named {name!r}. Choose from: {', '.join(host.name for host in HOSTS)}.")


def sender(payload: Payload, env: Mapping[str, str], claimed: str) -> Host:
    """The host that really ran the hook: hosts run and import each other's hook files, `--harness` included."""
    return next((host for host in HOSTS if host.sent and host.sent(payload, env, claimed)), None) or named(claimed)


def session_in(env: Mapping[str, str], host: Host) -> str:
    """The conversation that this host names to its children, if it does."""
    return env.get(_SESSION_VARIABLES.get(host.name, ""), "")


def surrounding_session(env: Mapping[str, str]) -> str | None:
    """The conversation from whose shell a command was run. None if the variables name none, or several."""
    sessions = {env[variable] for variable in _SESSION_VARIABLES.values() if env.get(variable)}
    return sessions.pop() if len(sessions) == 1 else None


def surrounding_host(env: Mapping[str, str]) -> Host | None:
    """The agent from whose shell, or whose sandbox, a command was run. A sign counts even if it has been emptied."""
    weaker = {} if any(map(os.isatty, (0, 1, 2))) else _SIGNS_WITHOUT_A_TERMINAL
    for host, signs in (*_SHELL_SIGNS.items(), *weaker.items()):
        beginnings = tuple(sign[:-1] for sign in signs if sign.endswith("*"))
        if any(name in signs or name.startswith(beginnings) for name in env):
            return named(host)
    return None
