"""What setup writes for Cursor."""

from collections.abc import Iterable
from pathlib import Path

from setup_cli.base.tool_names import PRE_APPROVED, SERVER
from setup_cli.hosts import program_paths, slash_commands, templates, windows
from setup_cli.hosts.config import Signs, Site, listed
from setup_cli.hosts.cursor import checks
from setup_cli.hosts.finding import Finding
from setup_cli.hosts.wanted_files import JSONC, Json, SharedFile, WantedFile, text_item

_ALLOWLIST = "mcpAllowlist"
ON_WINDOWS = windows.powershell("command", ignore_failure=False)


def signs() -> Signs:
    return Signs(("cursor", "cursor-agent"), (own_folder(),))


def hooks_file() -> Path:
    return own_folder() / "hooks.json"


def mcp_file() -> Path:
    return own_folder() / "mcp.json"


def wanted(site: Site) -> list[WantedFile]:
    plugin = own_folder() / "plugins" / "local" / "memstore"
    hooks = templates.hook_entries(site, hooks_file(), "cursor/hooks.json", ON_WINDOWS)
    server = templates.server_entry(site, mcp_file(), "cursor/mcp.json", program_paths.AS_IN_VSCODE)
    approvals = tuple(text_item((_ALLOWLIST,), f"{SERVER}:{tool}") for tool in PRE_APPROVED)
    return [
        SharedFile(hooks_file(), "hooks", Json(comments=True), hooks),
        SharedFile(mcp_file(), "MCP server", JSONC, (server,)),
        *([SharedFile(_permissions_file(), "tool approval", JSONC, approvals)] if pre_approves(site) else []),
        templates.manifest(plugin / ".cursor-plugin" / "plugin.json", "cursor/plugin.json"),
        *templates.skills(plugin / "skills"),
        *slash_commands.as_skills(plugin / "skills", sandboxed=True),
    ]


def pre_approves(site: Site) -> bool:
    # Starting this list would replace the one that the user keeps in the app, and lock its editor.
    return bool(listed(site.read(_permissions_file()), _ALLOWLIST))


def check(site: Site) -> Iterable[Finding]:
    return checks.run(site, own_folder())


def _permissions_file() -> Path:
    return own_folder() / "permissions.json"


def own_folder() -> Path:
    # CURSOR_CONFIG_DIR moves neither hooks.json nor mcp.json.
    return Path.home() / ".cursor"
