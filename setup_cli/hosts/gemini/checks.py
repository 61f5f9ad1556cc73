"""What can keep Gemini CLI from running hooks that are installed. It runs none in a folder that it does not trust."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from setup_cli.base.tool_names import SERVER
from setup_cli.hosts import inspection
from setup_cli.hosts.config import Site, dig, listed, moved_by
from setup_cli.hosts.finding import ASK_ADMIN, REMOVE_IT, Finding, Spot, fail, ok, warn
from setup_cli.hosts.inspection import ACCEPTED, SERVER_ON, SWITCHED_ON, Scopes, byte_order_mark

_SYSTEM = Path("/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli")


def run(site: Site, settings: Path) -> Iterator[Finding]:
    system = moved_by("GEMINI_CLI_SYSTEM_SETTINGS_PATH", inspection.system_path(site, _SYSTEM) / "settings.json")
    defaults = moved_by("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", system.with_name("system-defaults.json"))
    project = Path.cwd() / ".gemini" / "settings.json"
    highest_first = {path: site.read(path) for path in (system, project, settings, defaults)}
    if _trusts_this_folder(site, settings.parent, {path: site.read(path) for path in (system, settings, defaults)}):
        yield ok("trusted", "This folder is trusted.")
    else:
        fix = "Trust each project's folder in Gemini CLI when it asks."
        yield warn("trusted", "This folder is not trusted, so memory is off here.", fix)
    yield from list(_rejected(highest_first, settings)) or [ACCEPTED]
    yield from list(_hooks_off(highest_first, system)) or [SWITCHED_ON]
    yield from list(_server_off(site, settings.parent, highest_first, system)) or [SERVER_ON]
    switches = site.read(settings.parent / "extensions" / "extension-enablement.json")
    extensions = [
        (path.name, Spot(path))
        for path in sorted(settings.parent.glob("extensions/*"))
        if not any(str(rule).startswith("!") for rule in listed(switches, path.name, "overrides"))
    ]
    yield from inspection.other_memory(site, [settings, project], extensions)


def _trusts_this_folder(site: Site, folder: Path, scopes: Scopes) -> bool:
    forced = os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")
    if forced == "false" or os.environ.get("GEMINI_RESTRICTED_MODE") == "true":
        return False
    if forced == "true" or inspection.setting(scopes, "security", "folderTrust", "enabled")[1] is False:
        return True
    rules = site.read(moved_by("GEMINI_CLI_TRUSTED_FOLDERS_PATH", folder / "trustedFolders.json"))
    for key in sorted(rules, key=len, reverse=True):
        covered = Path(key).parent if rules[key] == "TRUST_PARENT" else Path(key)
        if Path.cwd().is_relative_to(os.path.realpath(covered)):
            return rules[key] in ("TRUST_FOLDER", "TRUST_PARENT")
    return False


def _rejected(scopes: Scopes, settings: Path) -> Iterator[Finding]:
    for path in scopes:
        yield from byte_order_mark(path)
        # Planning reads the user's own.
        if path != settings:
            yield from inspection.not_json(path, "Gemini CLI does not start", "Correct that line.", comments=True)


def _hooks_off(scopes: Scopes, system: Path) -> Iterator[Finding]:
    keys = ("hooksConfig", "enabled")
    path, enabled = inspection.setting(scopes, *keys)
    if path and enabled is False:
        fix = ASK_ADMIN if path == system else REMOVE_IT
        yield fail("enabled", "hooksConfig.enabled turns every hook off.", fix, Spot(path, *keys))
    yield from _listing_memstore("enabled", scopes, system, "hooksConfig", "disabled")


def _server_off(site: Site, folder: Path, scopes: Scopes, system: Path) -> Iterator[Finding]:
    yield from _listing_memstore("mcp-enabled", scopes, system, "mcp", "excluded")
    for path, settings in scopes.items():
        if (allowed := listed(settings, "mcp", "allowed")) and SERVER not in allowed:
            fix = ASK_ADMIN if path == system else 'Add "memstore" to that list.'
            yield fail("mcp-enabled", "mcp.allowed blocks the MCP server.", fix, Spot(path, "mcp", "allowed"))
    switches = folder / "mcp-server-enablement.json"
    if dig(site.read(switches), SERVER, "enabled") is False:
        fix = "Run `/mcp enable memstore` in Gemini CLI."
        yield fail("mcp-enabled", "the MCP server is disabled.", fix, Spot(switches, SERVER))


def _listing_memstore(check: str, scopes: Scopes, system: Path, *keys: str) -> Iterator[Finding]:
    for path, settings in scopes.items():
        if SERVER in listed(settings, *keys):
            fix = ASK_ADMIN if path == system else "Take it off that list."
            yield fail(check, f"{'.'.join(keys)} lists memstore.", fix, Spot(path, *keys))
