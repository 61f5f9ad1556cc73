"""The registry of hosts. All else that is particular to one agent lives in its folder here.

Every hook imports this module, so a folder's modules are loaded on demand, and what is needed to recognise an agent is
declared here. `hosts/<part>.py` holds the contract of each `hosts/<name>/<part>.py`.
"""

from __future__ import annotations

import os
import sys
from functools import cache
from types import SimpleNamespace

from setup_cli.base.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from setup_cli.hosts.config import HostConfig
    from setup_cli.hosts.events import HostEvents, Payload
    from setup_cli.hosts.history import HostHistory
    from setup_cli.hosts.transcript import HostTranscript

    Env = Mapping[str, str]


class Host:
    name: str
    title: str
    aliases: tuple[str, ...] = ()
    # Only if the name is no Python identifier.
    folder = ""
    has_history = False

    # Set for Claude Code's hooks, if it runs them.
    hook_variable = ""
    # Tells its children the conversation's id.
    session_variable = ""
    # Set for the model's commands, and not in a person's terminal. A * stands for any ending.
    shell_variables: tuple[str, ...] = ()
    # Where several hosts' variables are set, the lowest wins. Those that use a sandbox by default come first.
    shell_rank = 9
    # Set in its shell, but a person's terminal inside the agent or its editor can have it too.
    ambiguous_variable = ""

    # How its name in MCP's `initialize` begins. Only if memstore pre-approves tools in it.
    client_prefix = ""
    # It goes by the tools' annotations, so it runs them unasked even with no setup.
    trusts_annotations = False
    # If set, it runs our tools unasked only where this file of the user's lists them.
    allowlist = ""
    # The key of the conversation's id in a tool call's `_meta`.
    session_key = ""
    # Its MCP server keeps the id that it was started with, also after /clear and --continue.
    keeps_first_session = False

    def sent(self, payload: Payload, env: Env, claimed: str) -> bool:
        """Whether this hook payload is the host's. `claimed` is the hook's `--harness`."""
        return False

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
        return _load(self.folder or self.name, part)

    def load_optional(self, part: str) -> Any:
        return self.load(part) if _has(self.folder or self.name, part) else None


class _Claude(Host):
    name, title, aliases = "claude", "Claude Code", ("claude-code",)
    has_history = True
    hook_variable = "CLAUDE_PROJECT_DIR"
    session_variable = "CLAUDE_CODE_SESSION_ID"
    shell_variables = (session_variable, "CLAUDE_CODE_CHILD_SESSION")
    shell_rank = 3
    ambiguous_variable = "CLAUDECODE"
    client_prefix = "claude-code"
    keeps_first_session = True

    def sent(self, payload: Payload, env: Env, claimed: str) -> bool:
        return _names_the_session(self.session_variable, payload, env)


class _Codex(Host):
    name, title = "codex", "Codex"
    has_history = True
    session_variable = "CODEX_SESSION_ID"
    shell_variables = ("CODEX_SANDBOX*", session_variable, "CODEX_THREAD_ID", "CODEX_MANAGED_*")
    shell_rank = 1
    client_prefix = "codex"
    trusts_annotations = True
    session_key = "sessionId"

    def sent(self, payload: Payload, env: Env, claimed: str) -> bool:
        return str(payload.get("transcript_path")).replace("\\", "/").rpartition("/")[2].startswith("rollout-")


class _Gemini(Host):
    name, title = "gemini", "Gemini CLI"
    has_history = True
    shell_variables = ("GEMINI_CLI", "GEMINI_CLI_IN_SHELL")
    client_prefix = "gemini-cli"

    def sent(self, payload: Payload, env: Env, claimed: str) -> bool:
        return _names_the_session("GEMINI_SESSION_ID", payload, env)


class _Cursor(Host):
    name, title = "cursor", "Cursor"
    has_history = True
    hook_variable = "CURSOR_PROJECT_DIR"
    shell_variables = ("CURSOR_SANDBOX*", "CURSOR_AGENT")
    shell_rank = 2
    client_prefix = "cursor"
    allowlist = "~/.cursor/permissions.json"

    def sent(self, payload: Payload, env: Env, claimed: str) -> bool:
        return "cursor_version" in payload


class _Copilot(Host):
    name, title = "copilot", "Copilot CLI"
    has_history = True
    session_variable = "COPILOT_AGENT_SESSION_ID"
    shell_variables = (session_variable, "COPILOT_CLI")
    shell_rank = 4
    client_prefix = "copilot"
    trusts_annotations = True

    def sent(self, payload: Payload, env: Env, claimed: str) -> bool:
        return "COPILOT_PROJECT_DIR" in env and "timestamp" in payload


class _Windsurf(Host):
    name, title = "windsurf", "Windsurf"
    hook_variable = "DEVIN_PROJECT_DIR"

    def sent(self, payload: Payload, env: Env, claimed: str) -> bool:
        return self.hook_variable in env and claimed in ("claude", "") and "transcript_path" not in payload


class _Cline(Host):
    name, title = "cline", "Cline"
    shell_variables = ("CLINE_ACTIVE",)


class _Aider(Host):
    name, title = "aider", "Aider"


class _Continue(Host):
    name, title, folder = "continue", "Continue", "continue_dev"


class _ClaudeDesktop(Host):
    name, title, folder = "claude-desktop", "Claude Desktop", "claude_desktop"


class _VSCode(Host):
    name, title = "vscode", "VS Code"
    shell_variables = ("COPILOT_AGENT",)

    def sent(self, payload: Payload, env: Env, claimed: str) -> bool:
        # Copilot CLI names no event to its own hooks, and Claude Code gives no time.
        is_named = "hook_event_name" in payload or "hookEventName" in payload
        return claimed in ("copilot", "claude") and is_named and "timestamp" in payload


class _OpenCode(Host):
    name, title = "opencode", "OpenCode"
    ambiguous_variable = "OPENCODE"


# In the order above, where those with a weaker `sent` come last.
HOSTS = tuple(host() for host in Host.__subclasses__())
WITH_HISTORY = tuple(host for host in HOSTS if host.has_history)
HOOK_VARIABLES = tuple(host.hook_variable for host in HOSTS if host.hook_variable)


def named(name: str) -> Host:
    for host in HOSTS:
        if name.lower() in (host.name, *host.aliases):
            return host
    raise UsageError(f"There is no harness named {name!r}. Choose from: {', '.join(host.name for host in HOSTS)}.")


def title_of(agent: str) -> str:
    """The host's title for a memory's `agent`, which can also be an MCP client's name. Any other stays as it is."""
    return next(
        (host.title for host in HOSTS if agent == host.name or agent.startswith(host.client_prefix or "\0")), agent
    )


def sender(payload: Payload, env: Env, claimed: str) -> Host:
    """Return the host that really ran the hook. Hosts run and import each other's hook files, `--harness` included."""
    return next((host for host in HOSTS if host.sent(payload, env, claimed)), None) or named(claimed)


def session_in(env: Env, host: Host) -> str:
    """Return the conversation id that this host gives its children, if any."""
    return env.get(host.session_variable, "") if host.session_variable else ""


def surrounding_session(env: Env) -> str | None:
    """Return the conversation whose shell runs this command. None if the variables name none, or several."""
    sessions = {session_in(env, host) for host in HOSTS} - {""}
    return sessions.pop() if len(sessions) == 1 else None


def surrounding_host(env: Env) -> Host | None:
    """Return the agent whose shell or sandbox runs this command. A variable counts even if it has been emptied."""
    for host in sorted(HOSTS, key=lambda host: host.shell_rank):
        prefixes = tuple(name[:-1] for name in host.shell_variables if name.endswith("*"))
        if any(name in host.shell_variables or name.startswith(prefixes) for name in env):
            return host
    if any(map(os.isatty, (0, 1, 2))):
        return None
    return next((host for host in HOSTS if host.ambiguous_variable and host.ambiguous_variable in env), None)


def _names_the_session(variable: str, payload: Payload, env: Env) -> bool:
    # The variable alone proves nothing: an agent started from another agent's shell inherits it.
    return variable in env and env[variable] == payload.get("session_id")


def _module(name: str) -> Any:
    __import__(f"{__name__}.{name}")
    return sys.modules[f"{__name__}.{name}"]


@cache
def _load(folder: str, part: str) -> SimpleNamespace:
    return SimpleNamespace(**(getattr(_module(part), "DEFAULTS", {}) | vars(_module(f"{folder}.{part}"))))


@cache
def _has(folder: str, part: str) -> bool:
    from importlib.util import find_spec

    return find_spec(f"{__name__}.{folder}.{part}") is not None
