"""memstore as a Gemini CLI extension."""

from fnmatch import fnmatchcase
from pathlib import Path

from setup_cli.base.tool_names import SERVER
from setup_cli.hosts import plugin, slash_commands, templates
from setup_cli.hosts.config import Site, listed
from setup_cli.hosts.gemini import config
from setup_cli.hosts.wanted_files import OwnFile, WantedFile

ADD = "gemini extensions install {folder}/plugins/gemini"
REMOVE = "gemini extensions uninstall memstore"

_LAUNCHER = f"${{extensionPath}}/{plugin.LAUNCHER}"


def files(folder: Path, direct: Site | None = None) -> list[OwnFile]:
    servers = {SERVER: plugin.server("gemini/mcp.json", _LAUNCHER, direct)}
    hooks = plugin.hooks("gemini/hooks.json", f'sh "{_LAUNCHER}"', direct, config.ON_WINDOWS)
    return [
        templates.manifest(folder / "gemini-extension.json", "gemini/gemini-extension.json", mcpServers=servers),
        templates.document_file(folder / "hooks" / "hooks.json", "plugin", hooks),
        *slash_commands.as_toml(folder / "commands" / "memstore"),
    ]


def folder() -> Path:
    return config.own_folder() / "extensions" / plugin.NAME


def approvals(site: Site) -> list[WantedFile]:
    # An extension may not approve its own tools.
    return [config.policy_file()]


def installed(site: Site) -> list[Path]:
    record = site.read(folder() / ".gemini-extension-install.json")
    place = Path(str(record.get("source"))) if record.get("type") == "link" else folder()
    # Rules are by folder, and the last that fits decides. The home folder stands for the user's projects.
    rules = listed(site.read(folder().with_name("extension-enablement.json")), plugin.NAME, "overrides")
    fitting = [rule for rule in map(str, rules) if fnmatchcase(f"{Path.home().as_posix()}/", rule.removeprefix("!"))]
    return [] if fitting and fitting[-1].startswith("!") else plugin.with_hooks([place])
