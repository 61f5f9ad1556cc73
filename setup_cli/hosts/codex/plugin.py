"""memstore as a Codex plugin."""

from pathlib import Path

from setup_cli.hosts import plugin, templates
from setup_cli.hosts.codex import config
from setup_cli.hosts.config import Site
from setup_cli.hosts.wanted_files import Member, OwnFile, SharedFile, Toml, WantedFile

ADD = "codex plugin marketplace add {folder} && codex plugin add memstore@memstore"
REMOVE = "codex plugin remove memstore@memstore"
WINDOWS_KEY = "commandWindows"

_MANIFEST = Path(".codex-plugin", "plugin.json")


def files(folder: Path, direct: Site | None = None) -> list[OwnFile]:
    server = plugin.server("codex/mcp.toml", f"./{plugin.LAUNCHER}", direct, tools=config.APPROVALS)
    hooks = plugin.hooks("codex/hooks.json", plugin.RUN_LAUNCHER, direct, config.ON_WINDOWS, WINDOWS_KEY)
    if not direct:
        server["cwd"] = "."  # Codex expands no variable here, so only the working folder leads to the launcher.
    return [
        templates.manifest(folder / _MANIFEST, "codex/plugin.json", mcpServers="./.mcp.json"),
        templates.document_file(folder / "hooks" / "hooks.json", "plugin", hooks),
        plugin.servers_file(folder / ".mcp.json", server),
        *config.command_skills(folder / "skills"),
    ]


def listing(marketplace: Path, source: str) -> list[OwnFile]:
    path = marketplace / ".agents" / "plugins" / "marketplace.json"
    return [templates.own_file(path, "plugin", "codex/marketplace.json", source=f"./{source}")]


def folder() -> Path:
    # In place of a version, so that the folder outlives an upgrade.
    return _versions(plugin.LOCAL_MARKETPLACE) / "local"


def placed(files: list[OwnFile]) -> list[WantedFile]:
    """Keep the version and the skills out of the plugin: Codex asks for trust again when it changes."""
    manifest = {"name": plugin.NAME, "mcpServers": "./.mcp.json"}
    skills = config.own_folder() / "skills" / plugin.NAME
    switch = Member(("plugins", f"{plugin.NAME}@{plugin.LOCAL_MARKETPLACE}"), {"enabled": True}, lambda _: True)
    return [
        *(file for file in files if file.purpose == "plugin"),
        templates.document_file(folder() / _MANIFEST, "plugin", manifest),
        SharedFile(config.mcp_file(), "enables the plugin", Toml(), (switch,)),
        templates.manifest(skills / _MANIFEST, "codex/plugin.json"),
        *templates.skills(skills / "skills"),
        *config.command_skills(skills / "skills"),
    ]


def installed(site: Site) -> list[Path]:
    marketplaces = plugin.switched_on(site.read(config.mcp_file()).get("plugins"), "enabled")
    return [path for name in marketplaces for path in plugin.with_hooks(sorted(_versions(name).glob("*")))[-1:]]


def _versions(marketplace: str) -> Path:
    return config.own_folder() / "plugins" / "cache" / marketplace / plugin.NAME
