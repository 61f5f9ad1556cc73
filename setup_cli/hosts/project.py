"""The contract of each `hosts/<name>/project.py`: files fit to commit, which name no path and approve no tool."""

from pathlib import Path
from typing import Any, Protocol, cast

from setup_cli.base.tool_names import SERVER
from setup_cli.hosts import Host, commands, templates
from setup_cli.hosts.config import Site
from setup_cli.hosts.wanted_files import Entry, Member, WantedFile


class HostProject(Protocol):
    # What a person must do before the host obeys a repository's files.
    TRUST: str

    def hooks_file(self, root: Path) -> Path: ...

    def wanted(self, site: Site, root: Path) -> list[WantedFile]: ...


def of(host: Host) -> HostProject | None:
    return cast(HostProject | None, host.load_optional("project"))


def hooks(template: str, *, placeholder: Any = None, **values: Any) -> tuple[Entry, ...]:
    return templates.entries_of(templates.render(template, launcher=commands.ANY_LAUNCHER, **values), placeholder)


def server(template: str, **values: Any) -> dict[str, Any]:
    return templates.bare_server(template, command="sh", args=list(commands.ANY_SERVER), **values)


def server_entry(template: str) -> Member:
    return Member(("mcpServers", SERVER), server(template), commands.is_our_server)
