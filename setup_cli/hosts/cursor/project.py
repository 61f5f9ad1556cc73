"""What `--scope project` writes for Cursor."""

from pathlib import Path

from setup_cli.hosts import project, slash_commands, templates
from setup_cli.hosts.config import Site
from setup_cli.hosts.wanted_files import JSONC, Json, SharedFile, WantedFile

TRUST = "In Cursor, trust the workspace and approve the MCP server."


def hooks_file(root: Path) -> Path:
    return root / ".cursor" / "hooks.json"


def wanted(site: Site, root: Path) -> list[WantedFile]:
    server = project.server_entry("cursor/mcp.json")
    return [
        SharedFile(hooks_file(root), "hooks", Json(comments=True), project.hooks("cursor/hooks.json")),
        SharedFile(root / ".cursor" / "mcp.json", "MCP server", JSONC, (server,)),
        *templates.skills(root / ".cursor" / "skills"),
        *slash_commands.as_skills(root / ".cursor" / "skills", sandboxed=True),
    ]
