"""The registry of hosts. All else that is particular to one agent lives in its folder here.

Every hook imports this module, so a folder's modules are loaded on demand. `hosts/<part>.py` holds the contract of
each `hosts/<name>/<part>.py`, and `Traits` is that of its `__init__.py`.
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
    from setup_cli.hosts.events import HostEvents
    from setup_cli.hosts.history import HostHistory
    from setup_cli.hosts.transcript import HostTranscript

    Env = Mapping[str, str]
    Payload = dict[str, Any]


class Traits:
    """How to recognise a host's hooks, shell and tool calls."""

    # Set for Claude Code's hooks, if it runs them.
    hook_variable = ""
    # It gives the model whatever a hook prints, so a reply is text and not JSON.
    takes_text = False
    # Tells its children the conversation's id.
    session_variable = ""
    # Set for the model's commands, and not in a person's terminal. A * stands for any ending.
    shell_variables: tuple[str, ...] = ()
    # Where several hosts' variables are set, the lowest wins. Those that use a sandbox by default come first.
    shell_rank = 9
    # Set in its shell, but a person's terminal inside the agent or its editor can have it too.
    ambiguous_variable = ""

    # It runs our tools unasked even with no setup, as when it goes by their annotations.
    never_asks = False
    # If set, it runs our tools unasked only where this file of the user's lists them.
    allowlist = ""
    # The key of the conversation's id in a tool call's `_meta`.
    session_key = ""
    # Its MCP server keeps the id that it was started with, also after /clear and --continue.
    keeps_first_session = False
    # It gives the model our MCP server's instructions, so the opening need not repeat them.
    shows_server_instructions = False

    def sent(self, payload: Payload, env: Env, claimed: str) -> bool:
        """Whether this hook payload is the host's. `claimed` is the hook's `--harness`."""
        return False

    def may_run_hooks(self) -> bool:
        """False if it is sure to skip the hooks that setup wrote."""
        return True

    def ignores(self, payload: Payload, claimed: str) -> bool:
        """Whether a hook that it borrowed from `claimed` has nothing to do."""
        return False


class Host:
    def __init__(
        self, name: str, title: str, *, aliases: tuple[str, ...] = (), folder: str = "", client: str = ""
    ) -> None:
        self.name = name
        self.title = title
        self.aliases = aliases
        self._folder = folder or name
        # The first words of its name as an MCP client. Only if it can run our tools unasked.
        self._client = client

    def is_client(self, name: str) -> bool:
        rest = name.lower().removeprefix(self._client)
        return rest != name.lower() and not rest[:1].isalnum()

    @property
    def traits(self) -> Traits:
        traits: Traits = getattr(_module(self._folder), "Traits", Traits)()
        return traits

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

    def has(self, part: str) -> bool:
        return _has(self._folder, part)

    def load(self, part: str) -> Any:
        """Import a module of the host's folder, and fill in what it leaves out from its contract's `DEFAULTS`."""
        return _load(self._folder, part)

    def load_optional(self, part: str) -> Any:
        return self.load(part) if self.has(part) else None


# Those with a weaker `Traits.sent` come after those that it could mistake for them.
HOSTS = (
    Host("claude", "Claude Code", aliases=("claude-code",), client="claude-code"),
    Host("codex", "Codex", client="codex"),
    Host("gemini", "Gemini CLI", client="gemini-cli"),
    Host("cursor", "Cursor", client="cursor"),
    Host("copilot", "Copilot CLI", client="copilot"),
    Host("opencode", "OpenCode", client="opencode"),
    Host("qwen", "Qwen Code", aliases=("qwen-code",), client="qwen"),
    Host("droid", "Droid", client="factory-cli"),
    Host("pi", "Pi", client="pi"),
    Host("antigravity", "Antigravity", aliases=("agy",)),
    Host("kiro", "Kiro"),
    Host("windsurf", "Windsurf"),
    Host("vscode", "VS Code"),
    Host("cline", "Cline"),
    Host("aider", "Aider"),
    Host("continue", "Continue", folder="continue_dev"),
    Host("claude-desktop", "Claude Desktop", folder="claude_desktop"),
)


def named(name: str) -> Host:
    if host := find(name):
        return host
    raise UsageError(f"There is no harness named {name!r}. Choose from: {', '.join(host.name for host in HOSTS)}.")


def find(name: str) -> Host | None:
    return next((host for host in HOSTS if name.lower() in (host.name, *host.aliases)), None)


def of_client(client: str) -> Host | None:
    """Return the host behind an MCP client's name. None if it always asks before it runs a tool."""
    return next((host for host in HOSTS if host.is_client(client)), None)


def having(part: str) -> list[Host]:
    """The hosts whose folder has this module, such as `history`."""
    return [host for host in HOSTS if host.has(part)]


def title_of(agent: str) -> str:
    """The host's title for a memory's `agent`, which can also be an MCP client's name. Any other stays as it is."""
    return next((host.title for host in HOSTS if agent == host.name or host.is_client(agent)), agent)


def sender(payload: Payload, env: Env, claimed: str) -> Host:
    """Return the host that really ran the hook. Hosts run and import each other's hook files, `--harness` included."""
    likeliest_first = sorted(HOSTS, key=lambda host: host.name != claimed)  # So that most hooks load one folder.
    return next((host for host in likeliest_first if host.traits.sent(payload, env, claimed)), None) or named(claimed)


def runs_a_hook(env: Env) -> bool:
    return any(host.traits.hook_variable in env for host in HOSTS if host.traits.hook_variable)


def session_in(env: Env, host: Host) -> str:
    """Return the conversation id that this host gives its children, if any."""
    return env.get(variable, "") if (variable := host.traits.session_variable) else ""


def surrounding_session(env: Env) -> str | None:
    """Return the conversation whose shell runs this command. None if the variables name none, or several."""
    sessions = {session_in(env, host) for host in HOSTS} - {""}
    return sessions.pop() if len(sessions) == 1 else None


def surrounding_host(env: Env) -> Host | None:
    """Return the agent whose shell or sandbox runs this command. A variable counts even if it has been emptied."""
    for host in sorted(HOSTS, key=lambda host: host.traits.shell_rank):
        variables = host.traits.shell_variables
        prefixes = tuple(name[:-1] for name in variables if name.endswith("*"))
        if any(name in variables or name.startswith(prefixes) for name in env):
            return host
    if any(map(os.isatty, (0, 1, 2))):
        return None
    return next((host for host in HOSTS if (name := host.traits.ambiguous_variable) and name in env), None)


def names_the_session(variable: str, payload: Payload, env: Env) -> bool:
    # The variable alone proves nothing: an agent started from another agent's shell inherits it.
    return variable in env and env[variable] == payload.get("session_id")


def transcript_parts(payload: Payload) -> list[str]:
    """The folders and the file name of a payload's transcript, after two empty ones so that three always exist."""
    return ["", "", *str(payload.get("transcript_path") or "").replace("\\", "/").split("/")]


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
