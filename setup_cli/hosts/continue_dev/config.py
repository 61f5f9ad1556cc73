"""What setup writes for Continue. Its CLI loads hooks but never fires them, and ignores the `mcpServers` folder."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from setup_cli.base.tool_names import SERVER
from setup_cli.hosts import commands, hookless, program_paths
from setup_cli.hosts.config import Signs, Site, dig, moved_by
from setup_cli.hosts.finding import Finding, warn
from setup_cli.hosts.wanted_files import Item, SharedFile, WantedFile, Yaml


def signs() -> Signs:
    return Signs(("cn",), (_folder(),))


def mcp_file() -> Path | None:
    """None until Continue has made it: one of ours would replace the user's first choice of models."""
    return _config_file() if _config_file().exists() else None


def wanted(site: Site) -> list[WantedFile]:
    rule = hookless.rule(_folder() / "rules" / "memstore.md", "name: memstore", "alwaysApply: true")
    if not (path := mcp_file()):
        return [rule]
    value = hookless.server_value(site, path, "continue/mcp.json", "env", program_paths.THROUGH_SH)
    return [SharedFile(path, "MCP server", Yaml(), (Item(("mcpServers",), value, _is_ours, named_by="name"),)), rule]


def check(site: Site) -> Iterable[Finding]:
    if path := mcp_file():
        return hookless.server_switch(site, path)
    fix = "Start Continue once and choose a model, then run `memstore hooks install --harness continue`."
    return [warn("enabled", f"The MCP server is not added yet, as Continue has not made {_config_file()}.", fix)]


def _is_ours(entry: Any) -> bool:
    return dig(entry, "name") == SERVER and commands.is_our_server(entry)


def _config_file() -> Path:
    return _folder() / "config.yaml"


def _folder() -> Path:
    return moved_by("CONTINUE_GLOBAL_DIR", Path.home() / ".continue")
