"""This installation as the hosts' configs see it, and what of ours a host's files hold now."""

from pathlib import Path
from typing import Any

from setup_cli.hosts import Host, commands, templates
from setup_cli.hosts.config import Site
from setup_cli.hosts.wanted import Json, Toml
from setup_cli.install import disk, launcher, receipt
from setup_cli.install.document import Document
from setup_cli.install.editor import Unfit
from setup_cli.install.plan import Refusal
from setup_cli.paths import HOME_VARIABLE, Folders


def current(folders: Folders, *, just_installed: bool = False) -> Site:
    env = {HOME_VARIABLE: folders.data} if folders.chosen_by_variable else {}
    return Site(launcher.find(), env, _read, just_installed)


def stored_handlers(site: Site, host: Host) -> dict[str, list[Any]]:
    return commands.our_handlers(site.read(host.config.hooks_file()))


def stored_server(site: Site, host: Host) -> dict[str, Any] | None:
    return templates.stored_server(site, host.config.mcp_file())


def is_installed(folders: Folders, site: Site, host: Host) -> bool:
    """Either sign is enough: a host can erase our entries, and a receipt can be lost."""
    return host.name in receipt.owners(folders) or bool(stored_handlers(site, host) or stored_server(site, host))


def describe(refusal: Refusal) -> str:
    line = f", line {refusal.line}" if refusal.line else ""
    return f"{refusal.path}{line}: {refusal.reason}."


def _read(path: Path) -> dict[str, Any]:
    syntax = Toml() if path.suffix == ".toml" else Json(comments=True, trailing_commas=True)
    try:
        values: dict[str, Any] = Document(syntax, disk.read(path) or b"").values
    except (Unfit, OSError):
        # The plan for the same file names the fault.
        return {}
    return values
