"""memstore as a Copilot CLI plugin."""

from pathlib import Path

from setup_cli.hosts import plugin, slash_commands, templates
from setup_cli.hosts.config import Site, dig, listed
from setup_cli.hosts.copilot import config
from setup_cli.hosts.copilot.config import ASKING_TOOLS
from setup_cli.hosts.wanted_files import JSONC, Member, OwnFile, SharedFile, WantedFile

ADD = "copilot plugin marketplace add {folder} && copilot plugin install memstore@memstore"
REMOVE = "copilot plugin uninstall memstore"
WINDOWS_KEY = "powershell"

_LAUNCHER = f"${{PLUGIN_ROOT}}/{plugin.LAUNCHER}"
_LISTING = Path(".github", "plugin", "marketplace.json")


def files(folder: Path, direct: Site | None = None) -> list[OwnFile]:
    hooks = plugin.hooks(
        "copilot/hooks.json", plugin.RUN_LAUNCHER, direct, config.ON_WINDOWS, WINDOWS_KEY, asking_tools=ASKING_TOOLS
    )
    return [
        templates.manifest(folder / "plugin.json", "claude/plugin.json"),
        templates.document_file(folder / "hooks.json", "plugin", hooks),
        plugin.servers_file(folder / ".mcp.json", plugin.server("copilot/mcp.json", _LAUNCHER, direct)),
        *slash_commands.as_skills(folder / "skills", "$ARGUMENTS"),
    ]


def listing(marketplace: Path, source: str) -> list[OwnFile]:
    return [templates.own_file(marketplace / _LISTING, "plugin", "claude/marketplace.json", source=f"./{source}")]


def folder() -> Path:
    return _marketplace() / "plugins" / "copilot"


def placed(files: list[OwnFile]) -> list[WantedFile]:
    name = plugin.LOCAL_MARKETPLACE
    offer = templates.render("claude/marketplace.json", source="./plugins/copilot") | {"name": name}
    source = {"source": {"source": "directory", "path": str(_marketplace())}}
    entries = (
        Member(("extraKnownMarketplaces", name), source, lambda _: True),
        Member(("enabledPlugins", f"{plugin.NAME}@{name}"), True, lambda _: True),
    )
    return [
        *files,
        templates.document_file(_marketplace() / _LISTING, "plugin", offer),
        SharedFile(config.own_folder() / "settings.json", "enables the plugin", JSONC, entries),
    ]


def installed(site: Site) -> list[Path]:
    settings = site.read(config.own_folder() / "settings.json")
    found = []
    for name in plugin.switched_on(settings.get("enabledPlugins")):
        in_place = plugin.in_marketplace(dig(settings, "extraKnownMarketplaces", name, "source", "path"), "copilot")
        found += plugin.with_hooks([*in_place, config.own_folder() / "installed-plugins" / name / plugin.NAME])[:1]
    for record in listed(site.read(config.own_folder() / "config.json"), "installedPlugins"):
        is_direct = dig(record, "name") == plugin.NAME and not dig(record, "marketplace")
        if is_direct and dig(record, "enabled") is not False and isinstance(path := dig(record, "cache_path"), str):
            found += plugin.with_hooks([Path(path)])
    return found


def _marketplace() -> Path:
    return config.own_folder() / plugin.LOCAL_MARKETPLACE
