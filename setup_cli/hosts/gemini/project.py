"""What `--scope project` writes for Gemini CLI."""

from pathlib import Path

from setup_cli.hosts import project, slash_commands, templates
from setup_cli.hosts.config import Site
from setup_cli.hosts.wanted_files import Json, SharedFile, WantedFile

TRUST = "Start gemini at the top of the repository, and trust the folder."


def hooks_file(root: Path) -> Path:
    return root / ".gemini" / "settings.json"


def wanted(site: Site, root: Path) -> list[WantedFile]:
    server = project.server_entry("gemini/mcp.json")
    entries = (*project.hooks("gemini/hooks.json"), server)
    return [
        SharedFile(hooks_file(root), "hooks, MCP server", Json(comments=True), entries),
        *templates.skills(root / ".gemini" / "skills"),
        *slash_commands.as_toml(root / ".gemini" / "commands" / "memstore"),
    ]
