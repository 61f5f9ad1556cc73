"""What setup writes for Windsurf. It runs Claude Code's hooks and reads its skills, so ours would be doubles."""

import sys
from collections.abc import Iterable
from pathlib import Path

from setup_cli.hosts import hookless
from setup_cli.hosts.config import Signs, Site, application_data
from setup_cli.hosts.finding import Finding
from setup_cli.hosts.wanted_files import WantedFile

_MCP_FILE = "mcp_config.json"


def signs() -> Signs:
    # ~/.codeium alone is also made by the plugin for other editors.
    return Signs(("windsurf", "devin"), (mcp_file().parent, _older_folder()))


def mcp_file(platform: str = sys.platform) -> Path:
    return (application_data(platform) if platform == "win32" else Path.home() / ".config") / "devin" / _MCP_FILE


def wanted(site: Site) -> list[WantedFile]:
    servers = [hookless.server_file(site, path, "windsurf/mcp.json") for path in _mcp_files(site)]
    return [*servers, hookless.rule(Path.home() / ".devin" / "rules" / "memstore.md", "trigger: always_on")]


def check(site: Site) -> Iterable[Finding]:
    return hookless.server_switch(site, *_mcp_files(site))


def _mcp_files(site: Site) -> list[Path]:
    return [mcp_file(site.platform), *([_older_folder() / _MCP_FILE] if _older_folder().is_dir() else [])]


def _older_folder() -> Path:
    """What the versions from before the new name read."""
    return Path.home() / ".codeium" / "windsurf"
