"""What `--scope project` writes for Copilot CLI. GitHub's cloud agent runs these hooks too."""

from pathlib import Path

from setup_cli.hosts import commands, project, slash_commands, templates
from setup_cli.hosts.config import Site
from setup_cli.hosts.wanted_files import Json, SharedFile, WantedFile

TRUST = "Start copilot, and trust the folder."


def hooks_file(root: Path) -> Path:
    return root / ".github" / "hooks" / "memstore.json"


def wanted(site: Site, root: Path) -> list[WantedFile]:
    hooks = project.hooks("copilot/hooks.json", asking_tools="")
    # In Claude Code's words, which Copilot understands: the two share this entry.
    server = project.server_entry("claude/mcp.json")
    return [
        SharedFile(hooks_file(root), "hooks", Json(), tuple(e for e in hooks if "permissionRequest" not in e.path)),
        SharedFile(_mcp_file(site, root), "MCP server", Json(), (server,)),
        *templates.skills(root / ".github" / "skills"),
        *slash_commands.as_skills(root / ".github" / "skills", "$ARGUMENTS"),
    ]


def _mcp_file(site: Site, root: Path) -> Path:
    # Creating the first would hide the servers in the second.
    first, second = root / ".mcp.json", root / ".github" / "mcp.json"
    return second if second.exists() and (not first.exists() or commands.stored_server(site.read(second))) else first
