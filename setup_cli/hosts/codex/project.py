"""What `--scope project` writes for Codex."""

from pathlib import Path

from setup_cli.hosts import project, slash_commands, templates
from setup_cli.hosts.config import Site
from setup_cli.hosts.wanted import Json, SharedFile, Toml, WantedFile

TRUST = "Start codex, trust the folder, and trust the hooks when it asks."


def hooks_file(root: Path) -> Path:
    return root / ".codex" / "hooks.json"


def wanted(site: Site, root: Path) -> list[WantedFile]:
    server = project.server("codex/mcp.toml", tools=None)
    del server["tools"]
    return [
        SharedFile(hooks_file(root), "hooks", Json(), project.hooks("codex/hooks.json", placeholder={"hooks": []})),
        SharedFile(
            root / ".codex" / "config.toml", "MCP server", Toml(), (project.server_entry("mcp_servers", server),)
        ),
        *templates.skills(root / ".codex" / "skills"),
        *slash_commands.as_skills(root / ".codex" / "skills", hidden_by="codex/openai.yaml", sandboxed=True),
    ]
