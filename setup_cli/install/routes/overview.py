"""Where a host has memstore now, by its files alone."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from setup_cli.hosts import Host, plugin, project, templates
from setup_cli.hosts.config import Site, repository_root
from setup_cli.install import presence
from setup_cli.install.routes import routes


def rows(site: Site, host: Host) -> Iterator[dict[str, Any]]:
    """One for the user, and one for this repository if it has our hooks."""
    detected = host.config.signs().found()

    def row(
        scope: str, file: Path, events: list[str], *, installed: bool = True, plugin: bool = False
    ) -> dict[str, Any]:
        where = {"scope": scope, "plugin": plugin, "file": str(file), "events": events}
        return {"harness": host.name, "detected": detected, "installed": installed, **where}

    connected, packaged = presence.is_connected(site, host), plugin.of(host)
    if not connected and packaged and (folders := packaged.installed(site)):
        yield row("user", folders[0], templates.hook_events(host.name), plugin=True)
    else:
        yield row(
            "user", presence.main_file(site, host), list(presence.stored_handlers(site, host)), installed=connected
        )
    root, committed = repository_root(), project.of(host)
    if committed and root != Path.home().resolve() and (events := routes.project_events(site, host, root)):
        yield row("project", committed.hooks_file(root), events)
