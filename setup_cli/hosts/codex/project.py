"""What `--scope project` writes for Codex."""

from pathlib import Path

from setup_cli.base.tool_names import SERVER
from setup_cli.hosts import commands, project, templates
from setup_cli.hosts.codex import config
from setup_cli.hosts.config import Site
from setup_cli.hosts.wanted_files import Json, Member, SharedFile, Toml, WantedFile

TRUST = "Start codex, trust the folder, and trust the hooks when it asks."


def hooks_file(root: Path) -> Path:
    return root / ".codex" / "hooks.json"


def wanted(site: Site, root: Path) -> list[WantedFile]:
    server = project.server("codex/mcp.toml", tools=None)
    del server["tools"]
    entry = Member(("mcp_servers", SERVER), server, commands.is_our_server)
    return [
        SharedFile(hooks_file(root), "hooks", Json(), project.hooks("codex/hooks.json", placeholder={"hooks": []})),
        SharedFile(root / ".codex" / "config.toml", "MCP server", Toml(), (entry,)),
        *templates.skills(root / ".codex" / "skills"),
        *config.command_skills(root / ".codex" / "skills"),
    ]
