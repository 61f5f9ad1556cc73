"""This installation as the hosts' configs see it, and what of ours a host's files hold now."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from setup_cli.hosts import Host, commands
from setup_cli.hosts.config import Site, listed
from setup_cli.hosts.wanted import Json, SharedFile, Syntax, Toml, Yaml
from setup_cli.install import launcher, parsing, receipt
from setup_cli.install.document import Document
from setup_cli.install.editor import Unfit
from setup_cli.install.plan import Refusal
from setup_cli.paths import HOME_VARIABLE, Folders

_SYNTAXES: dict[str, list[Syntax]] = {".toml": [Toml()], ".yaml": [Yaml()], ".yml": [Yaml()]}
# Strict first: the large files are, and the plan then shares that one reading of them.
_ANY_JSON: list[Syntax] = [Json(), Json(comments=True, trailing_commas=True)]


def current(folders: Folders, *, during_setup: bool = False) -> Site:
    env = {HOME_VARIABLE: folders.data} if folders.chosen_by_variable else {}
    return Site(launcher.find(), env, _read, during_setup)


def stored_handlers(site: Site, host: Host) -> dict[str, list[Any]]:
    path = host.config.hooks_file()
    return commands.our_handlers(site.read(path)) if path else {}


def stored_server(site: Site, host: Host) -> dict[str, Any] | None:
    path = host.config.mcp_file()
    return commands.stored_server(site.read(path)) if path else None


def main_file(site: Site, host: Host) -> Path:
    """The file that connects the host: the one with its hooks, else its MCP server, else the first that it wants."""
    return host.config.hooks_file() or host.config.mcp_file() or host.config.wanted(site)[0].path


def is_connected(site: Site, host: Host) -> bool:
    """Whether `main_file` holds our entries now."""
    if host.config.hooks_file():
        return bool(stored_handlers(site, host))
    if host.config.mcp_file():
        return bool(stored_server(site, host))
    file = host.config.wanted(site)[0]
    entries = file.entries if isinstance(file, SharedFile) else ()
    return any(entry.value in listed(site.read(file.path), *entry.path) for entry in entries)


def is_installed(folders: Folders, site: Site, host: Host) -> bool:
    """Either sign is enough: a host can erase our entries, and a receipt can be lost."""
    return host.name in receipt.owners(folders) or is_connected(site, host) or bool(stored_server(site, host))


def describe(refusal: Refusal) -> str:
    line = f", line {refusal.line}" if refusal.line else ""
    return f"{refusal.path}{line}: {refusal.reason}."


def _read(path: Path) -> dict[str, Any]:
    for syntax in _SYNTAXES.get(path.suffix, _ANY_JSON):
        with suppress(Unfit, OSError):
            values: dict[str, Any] = Document(syntax, parsing.read(path, syntax) or b"").values
            return values
    # The plan for the same file names the fault.
    return {}
