"""What can keep Claude Code from running hooks that are installed."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from setup_cli.base.tool_names import SERVER
from setup_cli.hosts import commands, inspection
from setup_cli.hosts.claude import rejections
from setup_cli.hosts.claude.rollout import managed_files, managed_folder
from setup_cli.hosts.config import Site, dig, listed, repository_root
from setup_cli.hosts.events import mapping
from setup_cli.hosts.finding import ASK_ADMIN, REMOVE_IT, Finding, Spot, fail, ok
from setup_cli.hosts.inspection import ACCEPTED, SERVER_ON, SWITCHED_ON, Scopes


def run(site: Site, settings: Path, state: Path) -> Iterator[Finding]:
    folder = inspection.system_path(site, managed_folder(site.platform))
    managed = managed_files(folder)[::-1]
    project = [repository_root() / ".claude" / "settings.local.json", Path.cwd() / ".claude" / "settings.json"]
    scopes = {path: _loaded(path) for path in (*managed, *project, settings)}
    policy = {path: scopes[path] for path in managed}
    # Claude Code does not start in a folder until it is trusted, so that cannot fail unseen.
    yield ok("trusted", "Hooks need no approval beyond the question about each new folder.")
    yield from list(_rejected(site, settings, managed)) or [ACCEPTED]
    yield from [*_hooks_forbidden(site, settings, policy), *_hooks_off(scopes, policy)] or [SWITCHED_ON]
    yield from [*_server_blocked(site, state, folder, policy), *_server_off(site, state, scopes)] or [SERVER_ON]
    own = dict.fromkeys([*project, settings])
    yield from inspection.other_memory(site, own, inspection.enabled_plugins(site, settings))


def _loaded(path: Path) -> dict[str, Any]:
    """Read settings as Claude Code does: a file that it rejects counts as empty."""
    values = mapping(inspection.plain_json(path))
    return {} if any(rejections.of(path, values)) else values


def _rejected(site: Site, settings: Path, managed: list[Path]) -> Iterator[Finding]:
    if inspection.only_in_project(site, settings, ".claude/settings.json"):
        settings = repository_root() / ".claude" / "settings.json"
    yield from rejections.of(settings, site.read(settings))
    for path in managed:
        yield from inspection.not_json(path, "Claude Code does not start", "Ask your admin to correct it.")


def _hooks_forbidden(site: Site, settings: Path, policy: Scopes) -> Iterator[Finding]:
    rolled_out = any(
        commands.our_handlers(values)
        or any(on and name.startswith(f"{SERVER}@") for name, on in mapping(values, "enabledPlugins").items())
        for values in policy.values()
    )
    if rolled_out:
        return
    for path, values in policy.items():
        if values.get("allowManagedHooksOnly") is True:
            key = "allowManagedHooksOnly"
            yield fail("enabled", f"{key} turns your hooks off.", ASK_ADMIN, Spot(path, key))
        if commands.our_handlers(site.read(settings)):
            yield from _plugins_only("enabled", path, values, "hooks")


def _plugins_only(check: str, path: Path, values: dict[str, Any], what: str) -> Iterator[Finding]:
    key = "strictPluginOnlyCustomization"
    if values.get(key) is True or what in listed(values, key):
        fix = "Run `memstore setup --plugin --harness claude`, or ask your admin."
        yield fail(check, f"{key} allows {what} only from plugins.", fix, Spot(path, key))


def _hooks_off(scopes: Scopes, policy: Scopes) -> Iterator[Finding]:
    key = "disableAllHooks"
    path = next((path for path, values in scopes.items() if key in values), None)
    if path and scopes[path][key]:
        yield fail(
            "enabled", f"{key} turns every hook off.", ASK_ADMIN if path in policy else REMOVE_IT, Spot(path, key)
        )


def _server_blocked(site: Site, state: Path, folder: Path, policy: Scopes) -> Iterator[Finding]:
    server = commands.stored_server(site.read(state))
    if not server:
        return
    only = folder / "managed-mcp.json"
    if only.exists() and not dig(site.read(only), "mcpServers", SERVER):
        yield fail("mcp-enabled", "it replaces your MCP servers, and memstore is not in it.", ASK_ADMIN, Spot(only))
    argv = [server["command"], *listed(server, "args")]

    def names_us(rules: list[Any]) -> bool:
        return any(dig(rule, "serverName") == SERVER or dig(rule, "serverCommand") == argv for rule in rules)

    is_allowed = any(names_us(listed(values, "allowedMcpServers")) for values in policy.values())
    for path, values in policy.items():
        yield from _plugins_only("mcp-enabled", path, values, "mcp")
        blocks = {
            "allowedMcpServers": "allowedMcpServers" in values and not is_allowed,
            "deniedMcpServers": names_us(listed(values, "deniedMcpServers")),
        }
        for key in filter(blocks.get, blocks):
            yield fail("mcp-enabled", f"{key} blocks the MCP server.", ASK_ADMIN, Spot(path, key))


def _server_off(site: Site, state: Path, scopes: Scopes) -> Iterator[Finding]:
    keys = ("projects", str(repository_root()), "disabledMcpServers")
    if any(name in listed(site.read(state), *keys) for name in (SERVER, f"plugin:{SERVER}:{SERVER}")):
        message = "the MCP server is disabled in this project."
        yield fail("mcp-enabled", message, "Enable it under /mcp in Claude Code.", Spot(state, *keys))
    for path, values in scopes.items():
        for index, rule in enumerate(listed(values, "permissions", "deny")):
            if rule in (f"mcp__{SERVER}", f"mcp__{SERVER}__*"):
                spot = Spot(path, "permissions", "deny", index)
                yield fail("mcp-enabled", "a rule denies all of memstore's tools.", "Remove that rule.", spot)
