"""What can keep Codex from running hooks that are installed."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from setup_cli.base.tool_names import SERVER
from setup_cli.hosts import commands, inspection
from setup_cli.hosts.codex import trust
from setup_cli.hosts.config import Site, dig, repository_root
from setup_cli.hosts.events import mapping
from setup_cli.hosts.finding import ASK_ADMIN, REMOVE_IT, Finding, Spot, fail, warn
from setup_cli.hosts.inspection import ACCEPTED, SERVER_ON, SWITCHED_ON, byte_order_mark

REQUIREMENTS = Path("/etc/codex/requirements.toml")

# Codex does not look at what is under any other name.
_EVENTS = {
    *("SessionStart", "SessionEnd", "UserPromptSubmit", "Stop", "Interrupt", "PreCompact", "PostCompact"),
    *("PreToolUse", "PostToolUse", "PermissionRequest", "SubagentStart", "SubagentStop"),
}
_HOOK_TYPES = ("command", "mcp_tool", "prompt", "agent")


def run(site: Site, hooks_file: Path, config_file: Path) -> Iterator[Finding]:
    policy = inspection.system_path(site, REQUIREMENTS)
    project = repository_root()
    is_trusted = dig(site.read(config_file), "projects", str(project), "trust_level") == "trusted"
    highest_first = [*[project / ".codex" / "config.toml"] * is_trusted, config_file, policy.with_name("config.toml")]
    only_in_project = inspection.only_in_project(site, hooks_file, ".codex/hooks.json")
    if only_in_project:
        hooks_file = project / ".codex" / "hooks.json"
    rejected = [*_hooks_rejected(site, hooks_file), *_config_rejected(site, config_file)]
    switched_off = [*_hooks_off(site, policy, highest_first), *_single_hooks_off(site, hooks_file, config_file)]
    yield from rejected or [ACCEPTED]
    yield from switched_off or [SWITCHED_ON]
    yield from list(_server_off(site, policy, highest_first)) or [SERVER_ON]
    if only_in_project and not is_trusted:
        yield warn("trusted", "This folder is not trusted, so its hooks do not run.", "Start codex, and trust it.")
    elif not (rejected or switched_off):
        yield trust.check(site, hooks_file, config_file)
    if commands.our_handlers(site.read(hooks_file)):
        yield from inspection.second_copy(site, config_file)
    plugins = [
        (name.partition("@")[0], Spot(config_file, "plugins", name))
        for name, plugin in mapping(site.read(config_file), "plugins").items()
        if dig(plugin, "enabled")
    ]
    yield from inspection.other_memory(site, [hooks_file, config_file], plugins)


def _hooks_rejected(site: Site, path: Path) -> Iterator[Finding]:
    yield from byte_order_mark(path)
    for key in sorted(site.read(path).keys() - {"hooks", "description"}):
        message = f"Codex knows no key {key!r}, so it ignores the whole file."
        yield fail("accepted", message, "Remove that key.", Spot(path, key))
    yield from _bad_handlers(path, site.read(path), "it ignores the whole file")


def _config_rejected(site: Site, path: Path) -> Iterator[Finding]:
    yield from _bad_handlers(path, site.read(path), "it does not start")
    for name, server in mapping(site.read(path), "mcp_servers").items():
        if dig(server, "command") and dig(server, "url"):
            message = f"the server {name!r} has both a command and a url, so Codex does not start."
            yield fail("accepted", message, "Remove one of them.", Spot(path, "mcp_servers", name, "url"))
        if dig(server, "bearer_token"):
            message = f"the server {name!r} has a key that Codex refuses, so it does not start."
            fix = "Use bearer_token_env_var in place of bearer_token."
            yield fail("accepted", message, fix, Spot(path, "mcp_servers", name, "bearer_token"))


def _bad_handlers(path: Path, document: dict[str, Any], consequence: str) -> Iterator[Finding]:
    for event, spot, handler in inspection.handlers(path, document):
        if event not in _EVENTS or "hooks" not in spot.keys[1:]:
            continue
        timeout = dig(handler, "timeout")
        if dig(handler, "type") not in _HOOK_TYPES:
            message = f"Codex does not know this {event} hook's type, so {consequence}."
            yield fail("accepted", message, 'Give it the type "command", or remove it.', spot)
        elif timeout is not None and (type(timeout) is not int or timeout < 0):
            message = f"Codex takes a timeout only in whole seconds, so {consequence}."
            yield fail("accepted", message, "Make it a whole number.", Spot(path, *spot.keys, "timeout"))


def _hooks_off(site: Site, policy: Path, configs: list[Path]) -> Iterator[Finding]:
    switches = (
        (path, name, value)
        for path in (policy, *configs)
        for name in ("hooks", "codex_hooks")
        if (value := dig(site.read(path), "features", name)) is not None
    )
    path, name, value = next(switches, (policy, "", True))
    if value is False:
        fix = ASK_ADMIN if path.parent == policy.parent else REMOVE_IT
        yield fail("enabled", f"features.{name} turns every hook off.", fix, Spot(path, "features", name))
    key = "allow_managed_hooks_only"
    rolled_out = any(commands.our_handlers(site.read(path)) for path in (policy, policy.with_name("hooks.json")))
    if site.read(policy).get(key) is True and not rolled_out:
        yield fail("enabled", f"{key} turns your hooks off.", ASK_ADMIN, Spot(policy, key))


def _single_hooks_off(site: Site, hooks_file: Path, config_file: Path) -> Iterator[Finding]:
    if off := [key for key, state in trust.states(site, hooks_file, config_file) if dig(state, "enabled") is False]:
        spot = Spot(config_file, "hooks", "state", off[0], "enabled")
        yield fail("enabled", "a hook of memstore's is switched off.", "Switch it on under /hooks in Codex.", spot)


def _server_off(site: Site, policy: Path, configs: list[Path]) -> Iterator[Finding]:
    keys = ("mcp_servers", SERVER, "enabled")
    path, enabled = inspection.setting({path: site.read(path) for path in configs}, *keys)
    if path and enabled is False:
        yield fail("mcp-enabled", "the MCP server is disabled.", REMOVE_IT, Spot(path, *keys))
    allowed = site.read(policy).get("mcp_servers")
    if isinstance(allowed, dict) and SERVER not in allowed:
        message = "memstore is not among the MCP servers that are allowed."
        yield fail("mcp-enabled", message, ASK_ADMIN, Spot(policy, "mcp_servers"))
