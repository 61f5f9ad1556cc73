"""Claude Code's managed settings."""

from pathlib import Path
from typing import Any

from setup_cli.base.tool_names import PRE_APPROVED, SERVER
from setup_cli.hosts import commands, templates
from setup_cli.hosts.rollout import Fleet, ManagedFile

ALLOW_RULES = [f"mcp__{SERVER}__{tool}" for tool in PRE_APPROVED]
_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}


def managed_folder(platform: str) -> Path:
    return Path(_FOLDERS.get(platform, "/etc/claude-code"))


def managed_files(folder: Path) -> list[Path]:
    """List the managed settings in `folder`. A later file overrides an earlier one."""
    return [folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json"))]


def managed(fleet: Fleet) -> list[ManagedFile]:
    path = managed_folder(fleet.platform) / "managed-settings.d" / "memstore.json"
    if fleet.marketplace:
        settings = {
            "extraKnownMarketplaces": {"memstore": {"source": _source(fleet.marketplace)}},
            "enabledPlugins": {"memstore@memstore": True},
        }
        return [ManagedFile(path, settings | {"env": fleet.env}, "Enables the plugin for everyone.")]
    hooks = templates.render("claude/hooks.json", launcher=commands.ANY_LAUNCHER)
    note = "Setup adds the MCP server for each person: a managed-mcp.json would drop their other servers."
    return [ManagedFile(path, hooks | {"permissions": {"allow": ALLOW_RULES}, "env": fleet.env}, note)]


def _source(marketplace: str) -> dict[str, Any]:
    if marketplace.startswith("/"):
        return {"source": "directory", "path": marketplace}
    return {"source": "git", "url": marketplace} if ":" in marketplace else {"source": "github", "repo": marketplace}
