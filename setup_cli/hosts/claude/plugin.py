"""memstore as a Claude Code plugin."""

from pathlib import Path
from typing import Any

from setup_cli.base.tool_names import PRE_APPROVED
from setup_cli.hosts import plugin, slash_commands, templates
from setup_cli.hosts.claude import config
from setup_cli.hosts.claude.events import PLUGIN_TOOL_PREFIX
from setup_cli.hosts.claude.rollout import managed_files, managed_folder
from setup_cli.hosts.config import Site, dig, listed
from setup_cli.hosts.events import mapping
from setup_cli.hosts.wanted_files import OwnFile

ADD = "claude plugin marketplace add {folder} && claude plugin install memstore@memstore"
REMOVE = "claude plugin uninstall memstore"

_LAUNCHER = f"${{CLAUDE_PLUGIN_ROOT}}/{plugin.LAUNCHER}"


def files(folder: Path, direct: Site | None = None) -> list[OwnFile]:
    # A plugin cannot add allow rules. The hook checks the name again, since other hosts import it and its matcher.
    approval = templates.render("claude/plugin-approval.json", prefix=PLUGIN_TOOL_PREFIX, tools="|".join(PRE_APPROVED))
    hooks = plugin.hooks("claude/hooks.json", f'sh "{_LAUNCHER}"', direct, config.ON_WINDOWS)
    if direct:
        approval["PreToolUse"][0]["hooks"] = hooks["hooks"]["Stop"][0]["hooks"]  # There is no grep either.
    hooks["hooks"] |= approval
    return [
        templates.manifest(folder / ".claude-plugin" / "plugin.json", "claude/plugin.json"),
        templates.document_file(folder / "hooks" / "hooks.json", "plugin", hooks),
        plugin.servers_file(folder / ".mcp.json", plugin.server("claude/mcp.json", _LAUNCHER, direct)),
        *slash_commands.as_markdown(folder / "commands", "$ARGUMENTS"),
    ]


def listing(marketplace: Path, source: str) -> list[OwnFile]:
    path = marketplace / ".claude-plugin" / "marketplace.json"
    return [templates.own_file(path, "plugin", "claude/marketplace.json", source=f"./{source}")]


def folder() -> Path:
    return config.own_folder() / "skills" / plugin.NAME


def installed(site: Site) -> list[Path]:
    # Not a project's settings: the user's hooks are for all other projects too.
    scopes = [config.hooks_file(), *managed_files(managed_folder(site.platform))]
    enabled, marketplaces = (_merged(site, scopes, key) for key in ("enabledPlugins", "extraKnownMarketplaces"))
    found = [
        path
        for name in plugin.switched_on(enabled)
        for path in plugin.with_hooks(_plugin_folders(site, name, dig(marketplaces, name, "source", "path")))[:1]
    ]
    # A marketplace's plugin takes the place of one with the same name in the skills folder.
    return found or plugin.with_hooks([folder()] if enabled.get(f"{plugin.NAME}@skills-dir") is not False else [])


def _plugin_folders(site: Site, marketplace: str, source: Any) -> list[Path]:
    records = listed(
        site.read(config.own_folder() / "plugins" / "installed_plugins.json"), "plugins", f"memstore@{marketplace}"
    )
    known = dig(site.read(config.own_folder() / "plugins" / "known_marketplaces.json"), marketplace, "installLocation")
    copies = [Path(path) for record in records if isinstance(path := dig(record, "installPath"), str)]
    return [*plugin.in_marketplace(source, "claude"), *copies, *plugin.in_marketplace(known, "claude")]


def _merged(site: Site, scopes: list[Path], key: str) -> dict[str, Any]:
    return {name: value for path in scopes for name, value in mapping(site.read(path), key).items()}
