"""What setup writes for Claude Desktop. Its chat has no rules or skills: the server's own instructions guide it."""

import sys
from collections.abc import Iterable
from pathlib import Path

from setup_cli.hosts import hookless
from setup_cli.hosts.config import Signs, Site, application_data, moved_by
from setup_cli.hosts.finding import Finding
from setup_cli.hosts.wanted_files import WantedFile

AFTER_A_CHANGE = "Quit Claude Desktop and run `memstore doctor --fix` before you open it: a running app can undo setup."


def signs() -> Signs:
    # The program `claude` is Claude Code.
    return Signs((), (mcp_file().parent,))


def mcp_file(platform: str = sys.platform) -> Path:
    folders = [application_data(platform) / "Claude"]
    if platform == "win32":  # The packaged app sees a folder of its own in the place of %APPDATA%.
        packages = moved_by("LOCALAPPDATA", Path.home() / "AppData" / "Local") / "Packages"
        folders += sorted(packages.glob("Claude_*/LocalCache/Roaming/Claude"))
    return folders[-1] / "claude_desktop_config.json"


def wanted(site: Site) -> list[WantedFile]:
    return [hookless.server_file(site, mcp_file(site.platform), "claude-desktop/mcp.json")]


def check(site: Site) -> Iterable[Finding]:
    return hookless.server_switch(site, mcp_file(site.platform))
