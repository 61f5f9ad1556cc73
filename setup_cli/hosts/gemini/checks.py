"""What can keep Gemini CLI from running hooks that are installed. It runs none in a folder that it does not trust."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from setup_cli.hosts.config import Site, dig, listed, moved_by
from setup_cli.hosts.finding import SWITCHED_ON, Finding, byte_order_mark, fail, ok, warn
from setup_cli.tool_names import SERVER

_SYSTEM = Path("/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli")

Scopes = dict[Path, dict[str, Any]]


def run(site: Site, settings: Path) -> Iterator[Finding]:
    system = moved_by("GEMINI_CLI_SYSTEM_SETTINGS_PATH", _SYSTEM / "settings.json")
    highest_first = {path: site.read(path) for path in (system, Path.cwd() / ".gemini" / "settings.json", settings)}
    if _trusts_this_folder(site, settings.parent, {path: highest_first[path] for path in (system, settings)}):
        yield ok("trusted", "This folder is trusted.")
    else:
        yield warn(
            "trusted",
            "This folder is not trusted, so memory is off here.",
            "Trust each project's folder in Gemini CLI when it asks.",
        )
    yield from [*byte_order_mark(settings), *_switched_off(site, settings.parent, highest_first)] or [SWITCHED_ON]


def _trusts_this_folder(site: Site, folder: Path, scopes: Scopes) -> bool:
    forced = os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")
    if forced == "false" or os.environ.get("GEMINI_RESTRICTED_MODE") == "true":
        return False
    if forced == "true" or _setting(scopes, "security", "folderTrust", "enabled")[1] is False:
        return True
    rules = site.read(moved_by("GEMINI_CLI_TRUSTED_FOLDERS_PATH", folder / "trustedFolders.json"))
    for key in sorted(rules, key=len, reverse=True):
        covered = Path(key).parent if rules[key] == "TRUST_PARENT" else Path(key)
        if Path.cwd().is_relative_to(os.path.realpath(covered)):
            return rules[key] in ("TRUST_FOLDER", "TRUST_PARENT")
    return False


def _switched_off(site: Site, folder: Path, scopes: Scopes) -> Iterator[Finding]:
    path, enabled = _setting(scopes, "hooksConfig", "enabled")
    if enabled is False:
        yield fail("enabled", f"hooksConfig.enabled in {path} turns every hook off.", "Remove that setting.")
    for path, settings in scopes.items():
        for keys in (("hooksConfig", "disabled"), ("mcp", "excluded")):
            if SERVER in listed(settings, *keys):
                yield fail("enabled", f"{'.'.join(keys)} in {path} lists memstore.", "Take it off that list.")
        if (allowed := listed(settings, "mcp", "allowed")) and SERVER not in allowed:
            yield fail("enabled", f"mcp.allowed in {path} blocks the MCP server.", 'Add "memstore" to that list.')
    if dig(site.read(folder / "mcp-server-enablement.json"), SERVER, "enabled") is False:
        yield fail("enabled", "The MCP server is disabled.", "Run `/mcp enable memstore` in Gemini CLI.")


def _setting(scopes: Scopes, *keys: str) -> tuple[Path | None, Any]:
    """The value that holds, and the file that sets it."""
    values = ((path, dig(settings, *keys)) for path, settings in scopes.items())
    return next(((path, value) for path, value in values if value is not None), (None, None))
