"""What setup writes for Claude Code."""

from collections.abc import Iterable
from pathlib import Path

from setup_cli.hosts import program_paths, slash_commands, templates, windows
from setup_cli.hosts.claude import checks
from setup_cli.hosts.claude.rollout import ALLOW_RULES
from setup_cli.hosts.config import Signs, Site, moved_by
from setup_cli.hosts.finding import Finding
from setup_cli.hosts.wanted_files import Entry, Json, SharedFile, WantedFile, text_item

FOLDER_VARIABLE = "CLAUDE_CONFIG_DIR"
ON_WINDOWS = windows.exec_form


def signs() -> Signs:
    return Signs(("claude",), (own_folder(), mcp_file()))


def hooks_file() -> Path:
    return own_folder() / "settings.json"


def mcp_file() -> Path:
    return moved_by(FOLDER_VARIABLE, Path.home()) / ".claude.json"


def wanted(site: Site) -> list[WantedFile]:
    approvals = [text_item(("permissions", "allow"), rule) for rule in ALLOW_RULES]
    plugin = own_folder() / "skills" / "memstore"
    hooks = templates.hook_entries(site, hooks_file(), "claude/hooks.json", ON_WINDOWS)
    return [
        _locked(hooks_file(), "hooks, tool approval", *hooks, *approvals),
        _locked(
            mcp_file(),
            "MCP server",
            templates.server_entry(site, mcp_file(), "claude/mcp.json", program_paths.VARIABLES),
        ),
        templates.manifest(plugin / ".claude-plugin" / "plugin.json", "claude/plugin.json"),
        *templates.skills(plugin / "skills"),
        *slash_commands.as_markdown(plugin / "commands", "$ARGUMENTS"),
    ]


def pre_approves(site: Site) -> bool:
    return True


def check(site: Site) -> Iterable[Finding]:
    return checks.run(site, hooks_file(), mcp_file())


def own_folder() -> Path:
    return moved_by(FOLDER_VARIABLE, Path.home() / ".claude")


def _locked(path: Path, purpose: str, *entries: Entry) -> SharedFile:
    return SharedFile(path, purpose, Json(), entries, host_lock=path.with_name(f"{path.name}.lock"))
