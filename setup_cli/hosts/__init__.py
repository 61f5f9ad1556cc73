"""The registry of hosts. All else that is particular to one agent lives in its folder here.

Every hook imports this module, so a folder's modules are loaded on demand, and what is needed to recognise an agent is
declared here. `hosts/<part>.py` holds the contract of each `hosts/<name>/<part>.py`.
"""

from __future__ import annotations

import os
import sys
from types import SimpleNamespace

from setup_cli.base.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from setup_cli.hosts.config import HostConfig
    from setup_cli.hosts.events import HostEvents, Payload
    from setup_cli.hosts.history import HostHistory
    from setup_cli.hosts.transcript import HostTranscript

    Signature = Callable[[Payload, Mapping[str, str], str], bool]


class Host:
    def __init__(
        self,
        name: str,
        title: str,
        *,
        aliases: tuple[str, ...] = (),
        folder: str = "",
        has_history: bool = False,
        sent: Signature | None = None,
        hook_variable: str = "",
        session_variable: str = "",
        shell_variables: str = "",
        shell_rank: int = 9,
        ambiguous_variable: str = "",
        client: McpClient | None = None,
    ) -> None:
        self.name = name
        self.title = title
        self.aliases = aliases
        self.folder = folder or name
        self.has_history = has_history
        # Recognises its hook payloads.
        self.sent = sent
        # Set for Claude Code's hooks, if it runs them.
        self.hook_variable = hook_variable
        # Tells its children the conversation's id.
        self.session_variable = session_variable
        # Set for the model's commands, and not in a person's terminal. A * stands for any ending.
        self.shell_variables = shell_variables.split()
        # Where several hosts' variables are set, the lowest wins. Those that use a sandbox by default come first.
        self.shell_rank = shell_rank
        # Set in its shell, but a person's terminal inside the agent or its editor can have it too.
        self.ambiguous_variable = ambiguous_variable
        # None if memstore pre-approves no tool in it.
        self.client = client

    @property
    def events(self) -> HostEvents:
        module: HostEvents = self.load("events")
        return module

    @property
    def transcript(self) -> HostTranscript:
        module: HostTranscript = self.load_optional("transcript") or _module("transcript").NO_TRANSCRIPT
        return module

    @property
    def history(self) -> HostHistory:
        module: HostHistory = self.load("history")
        return module

    @property
    def config(self) -> HostConfig:
        module: HostConfig = self.load("config")
        return module

    def load(self, part: str) -> Any:
        """Import a module of the host's folder, and fill in what it leaves out from its contract's `DEFAULTS`."""
        defaults = getattr(_module(part), "DEFAULTS", {})
        return SimpleNamespace(**(defaults | vars(_module(f"{self.folder}.{part}"))))

    def load_optional(self, part: str) -> Any:
        from importlib.util import find_spec

        return self.load(part) if find_spec(f"{__name__}.{self.folder}.{part}") else None


class McpClient:
    def __init__(
        self,
        prefix: str,
        *,
        trusts_annotations: bool = False,
        allowlist: str = "",
        session_key: str = "",
        keeps_first_session: bool = False,
    ) -> None:
        # How the name begins that it gives in `initialize`.
        self.prefix = prefix
        # It goes by the tools' annotations, so it runs them unasked even with no setup.
        self.trusts_annotations = trusts_annotations
        # A file of the user's. If set, it runs our tools unasked only if that file lists them.
        self.allowlist = allowlist
        # The key of the conversation's id in a call's `_meta`.
        self.session_key = session_key
        # Its server keeps the id that it was started with, also after /clear and --continue.
        self.keeps_first_session = keeps_first_session


def _module(name: str) -> Any:
    __import__(f"{__name__}.{name}")
    return sys.modules[f"{__name__}.{name}"]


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
    Host(
        "claude",
        "Claude Code",
        aliases=("claude-code",),
        has_history=True,
        sent=_session_is_in("CLAUDE_CODE_SESSION_ID"),
        hook_variable="CLAUDE_PROJECT_DIR",
        session_variable="CLAUDE_CODE_SESSION_ID",
        shell_variables="CLAUDE_CODE_SESSION_ID CLAUDE_CODE_CHILD_SESSION",
        shell_rank=3,
        ambiguous_variable="CLAUDECODE",
        client=McpClient("claude-code", keeps_first_session=True),
    ),
    Host(
        "codex",
        "Codex",
        has_history=True,
        sent=_sent_by_codex,
        session_variable="CODEX_SESSION_ID",
        shell_variables="CODEX_SANDBOX* CODEX_SESSION_ID CODEX_THREAD_ID CODEX_MANAGED_*",
        shell_rank=1,
        client=McpClient("codex", trusts_annotations=True, session_key="sessionId"),
    ),
    Host(
        "gemini",
        "Gemini CLI",
        has_history=True,
        sent=_session_is_in("GEMINI_SESSION_ID"),
        shell_variables="GEMINI_CLI GEMINI_CLI_IN_SHELL",
        client=McpClient("gemini-cli"),
    ),
    Host(
        "cursor",
        "Cursor",
        has_history=True,
        sent=lambda payload, env, claimed: "cursor_version" in payload,
        hook_variable="CURSOR_PROJECT_DIR",
        shell_variables="CURSOR_SANDBOX* CURSOR_AGENT",
        shell_rank=2,
        client=McpClient("cursor", allowlist="~/.cursor/permissions.json"),
    ),
    Host(
        "copilot",
        "Copilot CLI",
        has_history=True,
        sent=_sent_by_copilot,
        session_variable="COPILOT_AGENT_SESSION_ID",
        shell_variables="COPILOT_AGENT_SESSION_ID COPILOT_CLI",
        shell_rank=4,
        client=McpClient("copilot", trusts_annotations=True),
    ),
    Host("windsurf", "Windsurf", sent=_sent_by_windsurf, hook_variable="DEVIN_PROJECT_DIR"),
    Host("cline", "Cline", shell_variables="CLINE_ACTIVE"),
    Host("aider", "Aider"),
    Host("continue", "Continue", folder="continue_dev"),
    Host("claude-desktop", "Claude Desktop", folder="claude_desktop"),
    Host("vscode", "VS Code", sent=_sent_by_vscode, shell_variables="COPILOT_AGENT"),
    Host("opencode", "OpenCode", ambiguous_variable="OPENCODE"),
)
WITH_HISTORY = tuple(host for host in HOSTS if host.has_history)
HOOK_VARIABLES = tuple(host.hook_variable for host in HOSTS if host.hook_variable)


def named(name: str) -> Host:
    for host in HOSTS:
        if name.lower() in (host.name, *host.aliases):
            return host
    raise UsageError(f"There is no harness named {name!r}. Choose from: {', '.join(host.name for host in HOSTS)}.")


def sender(payload: Payload, env: Mapping[str, str], claimed: str) -> Host:
    """Return the host that really ran the hook. Hosts run and import each other's hook files, `--harness` included."""
    return next((host for host in HOSTS if host.sent and host.sent(payload, env, claimed)), None) or named(claimed)


def session_in(env: Mapping[str, str], host: Host) -> str:
    """Return the conversation id that this host gives its children, if any."""
    return env.get(host.session_variable, "") if host.session_variable else ""


def surrounding_session(env: Mapping[str, str]) -> str | None:
    """Return the conversation whose shell runs this command. None if the variables name none, or several."""
    sessions = {session_in(env, host) for host in HOSTS} - {""}
    return sessions.pop() if len(sessions) == 1 else None


def surrounding_host(env: Mapping[str, str]) -> Host | None:
    """Return the agent whose shell or sandbox runs this command. A variable counts even if it has been emptied."""
    for host in sorted(HOSTS, key=lambda host: host.shell_rank):
        prefixes = tuple(name[:-1] for name in host.shell_variables if name.endswith("*"))
        if any(name in host.shell_variables or name.startswith(prefixes) for name in env):
            return host
    if any(map(os.isatty, (0, 1, 2))):
        return None
    return next((host for host in HOSTS if host.ambiguous_variable and host.ambiguous_variable in env), None)
