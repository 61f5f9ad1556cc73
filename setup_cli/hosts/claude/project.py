"""What `--scope project` writes for Claude Code. Copilot and Cursor run these hooks too."""

from pathlib import Path

from setup_cli.hosts import project, slash_commands, templates
from setup_cli.hosts.config import Site
from setup_cli.hosts.wanted_files import Json, SharedFile, WantedFile

TRUST = "Start Claude Code at the top of the repository, trust the folder and approve the MCP server."


def hooks_file(root: Path) -> Path:
    return root / ".claude" / "settings.json"


def wanted(site: Site, root: Path) -> list[WantedFile]:
    server = project.server_entry("claude/mcp.json")
    return [
        SharedFile(hooks_file(root), "hooks", Json(), project.hooks("claude/hooks.json")),
        SharedFile(root / ".mcp.json", "MCP server", Json(), (server,)),
        *templates.skills(root / ".claude" / "skills"),
        *slash_commands.as_markdown(root / ".claude" / "commands" / "memstore", "$ARGUMENTS"),
    ]
