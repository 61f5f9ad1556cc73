"""What setup writes for OpenCode. Its hooks are a plugin.

With any plugin, its start waits until it has installed a package into each of its config folders. With no network,
npm's retries make that over a minute each time, so the user's folders get an `.npmrc` without them.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from setup_cli.base.files import is_readable
from setup_cli.base.tool_names import SERVER
from setup_cli.hosts import commands, hookless, program_paths, script_plugin, slash_commands, templates
from setup_cli.hosts.config import Signs, Site, dig, moved_by, repository_root
from setup_cli.hosts.events import file_mentions
from setup_cli.hosts.finding import Finding, Spot, fail, warn
from setup_cli.hosts.wanted_files import JSONC, Member, Required, SharedFile, WantedFile

# It loads them all.
_FILES = ("opencode.jsonc", "opencode.json", "config.json")
# OpenCode would add this itself, and a file that we made could then never be taken away again.
_SCHEMA = Required(("$schema",), "https://opencode.ai/config.json")
# It fills its own word in before it parses the file, so a quote or a backslash in the path would break that.
_EXPANDS = program_paths.Expands(("{env:HOME}",), through_sh=True)
_NO_RETRIES = "fetch-retries=0"


def signs() -> Signs:
    return Signs(("opencode",), (own_folder(),))


def hooks_file() -> Path:
    return own_folder() / "plugins" / "memstore.js"


def stored_hooks(site: Site) -> dict[str, list[Any]]:
    return script_plugin.stored_hooks(hooks_file())


def mcp_file() -> Path:
    present = [path for name in _FILES if (path := own_folder() / name).exists()]
    with_us = [path for path in present if file_mentions(str(path), f'"{SERVER}"')]
    return next(iter([*with_us, *present]), own_folder() / "opencode.json")


def wanted(site: Site) -> list[WantedFile]:
    path = mcp_file()
    nested = dig(site.read(path), "mcp", "servers")
    # Unless that is a server which happens to have the name.
    table = ("mcp", "servers") if isinstance(nested, dict) and not isinstance(nested.get("type"), str) else ("mcp",)
    value = hookless.server_value(site, path, "opencode/mcp.json", "environment", _EXPANDS)
    return [
        SharedFile(path, "MCP server", JSONC, (_SCHEMA, Member((*table, SERVER), value, commands.is_our_server))),
        script_plugin.file(site, hooks_file(), "opencode"),
        *(templates.verbatim(file, "a quick start offline", "opencode/npmrc") for file in _npm_settings()),
        *templates.skills(own_folder() / "skills"),
        *slash_commands.as_markdown(own_folder() / "commands", "$ARGUMENTS", prefix="memstore-"),
    ]


def pre_approves(site: Site) -> bool:
    return True  # OpenCode asks only where it is told to. The plugin tells it to for the other tools.


def check(site: Site) -> Iterator[Finding]:
    if os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true"):
        yield fail("enabled", "OPENCODE_PURE turns every plugin off.", "Unset it where you start OpenCode.")
    yield from hookless.server_switch(site, mcp_file(), check="mcp-enabled")
    for folder in dict.fromkeys([*_user_folders(), repository_root() / ".opencode"]):
        is_quick = any(_has_no_retries(place / ".npmrc") for place in (folder, Path.home()))
        if folder.is_dir() and not (is_quick or (folder / "node_modules").exists()):
            message = "OpenCode has yet to download its package here. With no network, its start waits a minute."
            fix = f"Start OpenCode here once while online, or add the line {_NO_RETRIES} to ~/.npmrc."
            yield warn("start", message, fix, Spot(folder))


def _has_no_retries(npmrc: Path) -> bool:
    text = npmrc.read_text("utf-8-sig", errors="replace") if is_readable(npmrc) else ""
    return bool(re.search(r"""(?m)^\s*fetch-retries\s*=\s*["']?0\b""", text))


def _npm_settings() -> list[Path]:
    """Where the user has none of their own."""
    files = [folder / ".npmrc" for folder in _user_folders()]
    return [file for file in files if not os.path.lexists(file) or file_mentions(str(file), "Written by memstore")]


def _user_folders() -> list[Path]:
    from_installer = Path.home() / ".opencode"
    return [own_folder(), *([from_installer] if from_installer.is_dir() else [])]


def own_folder() -> Path:
    # On macOS and Windows too.
    return moved_by("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode"
