"""What setup writes for Codex."""

from collections.abc import Iterable
from pathlib import Path

from setup_cli.base.tool_names import PRE_APPROVED
from setup_cli.hosts import program_paths, slash_commands, templates, windows
from setup_cli.hosts.codex import checks
from setup_cli.hosts.config import Signs, Site, moved_by
from setup_cli.hosts.finding import Finding
from setup_cli.hosts.wanted_files import Json, OwnFile, SharedFile, Toml, WantedFile

ON_WINDOWS = windows.powershell("commandWindows")
FOLDER_VARIABLE = "CODEX_HOME"
APPROVALS = {tool: {"approval_mode": "approve"} for tool in PRE_APPROVED}
_HIDDEN_BY = "codex/openai.yaml"


def signs() -> Signs:
    return Signs(("codex",), (own_folder(),))


def hooks_file() -> Path:
    return own_folder() / "hooks.json"


def mcp_file() -> Path:
    return own_folder() / "config.toml"


def wanted(site: Site) -> list[WantedFile]:
    # Trust is tied to a group's position, so an empty group keeps the place of ours for those after it.
    hooks = templates.hook_entries(site, hooks_file(), "codex/hooks.json", ON_WINDOWS, placeholder={"hooks": []})
    server = templates.server_entry(site, mcp_file(), "codex/mcp.toml", program_paths.THROUGH_SH, tools=APPROVALS)
    plugin = own_folder() / "skills" / "memstore"
    return [
        SharedFile(hooks_file(), "hooks", Json(), hooks),
        SharedFile(mcp_file(), "MCP server, tool approval", Toml(), (server,)),
        # Codex installs no plugin from here, but the manifest gives the skills their `memstore:` prefix.
        templates.manifest(plugin / ".codex-plugin" / "plugin.json", "codex/plugin.json"),
        *templates.skills(plugin / "skills"),
        *command_skills(plugin / "skills"),
    ]


def pre_approves(site: Site) -> bool:
    return True


def check(site: Site) -> Iterable[Finding]:
    return checks.run(site, hooks_file(), mcp_file())


def own_folder() -> Path:
    return moved_by(FOLDER_VARIABLE, Path.home() / ".codex")


def command_skills(folder: Path) -> list[OwnFile]:
    """The guide becomes one too: Codex would show the model its name and path, but not what it is for."""
    guides = [slash_commands.hiding(folder / name, _HIDDEN_BY) for name in templates.skill_names()]
    return [*guides, *slash_commands.as_skills(folder, hidden_by=_HIDDEN_BY, sandboxed=True)]
