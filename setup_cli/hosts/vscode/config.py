"""What setup writes for VS Code. It runs Copilot CLI's hooks, so hooks of its own would run twice."""

import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from setup_cli.hosts import hookless, program_paths, templates
from setup_cli.hosts.config import Signs, Site, application_data
from setup_cli.hosts.finding import Finding
from setup_cli.hosts.wanted_files import JSONC, SharedFile, WantedFile

# These editors offer to install themselves as `code`.
_FORKS = ("cursor", "windsurf", "devin")


def signs() -> Signs:
    program = Path(os.path.realpath(shutil.which("code") or "code"))
    is_fork = any(part.lower().lstrip(".").startswith(_FORKS) for part in program.parts)
    return Signs(() if is_fork else ("code",), (user_folder(sys.platform),))


def mcp_file(platform: str = sys.platform) -> Path:
    return user_folder(platform) / "mcp.json"


def wanted(site: Site) -> list[WantedFile]:
    path = mcp_file(site.platform)
    server = templates.server_entry(site, path, "vscode/mcp.json", program_paths.AS_IN_VSCODE)
    return [
        SharedFile(path, "MCP server", JSONC, (server,)),
        # The very files that Copilot CLI gets: VS Code reads them, and would list a second copy too.
        *templates.skills(Path.home() / ".copilot" / "skills"),
    ]


def check(site: Site) -> Iterable[Finding]:
    return hookless.server_switch(site, mcp_file(site.platform))


def user_folder(platform: str) -> Path:
    return application_data(platform) / "Code" / "User"
