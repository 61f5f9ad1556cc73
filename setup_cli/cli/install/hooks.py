"""`memstore hooks`: one host's hooks, MCP entry and skills. It never asks, and the host need not be present."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from setup_cli import hosts
from setup_cli.base.errors import UsageError
from setup_cli.cli.install import installer
from setup_cli.cli.install.plan_screen import (
    TITLE_WIDTH,
    changed,
    print_dry_run,
    print_kept,
    print_summary,
)
from setup_cli.cli.options import HOST_NAMES, AsJson, harness_option, named_hosts
from setup_cli.cli.terminal import short_path, show, show_json
from setup_cli.hosts import project, templates
from setup_cli.hosts.config import Site, repository_root
from setup_cli.install import presence
from setup_cli.install.routes import changes, routes

app = typer.Typer()


Harnesses = Annotated[list[str], harness_option(HOST_NAMES)]
Scope = Annotated[
    Literal["user", "project"],
    typer.Option(help="user: your own settings. project: files to commit in this repository."),
]
AsPlugin = Annotated[bool, typer.Option("--plugin", help="Install as a plugin, leaving settings alone where possible.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the diff and write nothing.")]


@app.command()
def install(harness: Harnesses, scope: Scope = "user", as_plugin: AsPlugin = False, dry_run: DryRun = False) -> None:
    """Add memstore's hooks, MCP server and skills to an agent."""
    chosen = named_hosts(harness)
    if as_plugin and scope == "project":
        raise UsageError("A plugin covers all of your projects. Leave out --plugin or --scope project.")
    machine = installer.Installer(as_plugin=as_plugin, in_project=scope == "project")
    plans = machine.run(changes.plan_install if dry_run else changes.install, chosen)
    machine.print_routes(plans)
    print_summary(plans)
    print_kept(plans)
    machine.print_approval(plans)
    if not machine.root:
        machine.print_second_accounts(plans)
    updated = changed(plans)
    if dry_run:
        print_dry_run(plans)
    elif machine.root:
        steps = [committed.TRUST for host in updated if (committed := project.of(host))]
        commit = ["Commit these files. The hooks do nothing for a teammate who lacks memstore."] if updated else []
        machine.print_steps_left(updated, steps + commit)
    else:
        findings = [finding for host in updated for finding in host.config.check(machine.site)]
        fixes = [f"{found.message} {found.fix}" if found.status == "fail" else found.fix for found in findings]
        machine.print_steps_left(updated, filter(None, fixes))
    machine.exit_if_install_refused(plans)


@app.command()
def uninstall(harness: Harnesses, scope: Scope = "user", dry_run: DryRun = False) -> None:
    """Take memstore out of an agent. Memories stay."""
    chosen = named_hosts(harness)
    machine = installer.Installer(in_project=scope == "project")
    plans = machine.run(changes.RemovalPreview() if dry_run else changes.remove, chosen)
    print_summary(plans)
    print_kept(plans)
    if scope == "user":
        machine.print_plugins_left(chosen)
    if dry_run:
        print_dry_run(plans)
    else:
        from setup_cli.install import footprint

        footprint.tidy(machine.folders)
    installer.print_refusals(plans, "uninstall")
    installer.exit_if_refused(plans)


@app.command("list")
def list_hosts(as_json: AsJson = False) -> None:
    """Show which agents are here, and which are set up."""
    site = installer.Installer().site
    rows = [(host, row) for host in hosts.HOSTS for row in _status_rows(site, host)]
    if as_json:
        show_json({"harnesses": [row for _, row in rows]})
        return
    for host, row in rows:
        if row["installed"]:
            how = " (plugin)" if row["plugin"] else " (project)" if row["scope"] == "project" else ""
            state = ("installed", "green"), f"  {short_path(row['file'])}{how}"
        else:
            state = ("not set up", "yellow") if row["detected"] else ("not found", "dim"), ""
        show(f"{host.name:<16}", (host.title.ljust(TITLE_WIDTH), "bold"), *state)


def _status_rows(site: Site, host: hosts.Host) -> Iterator[dict[str, Any]]:
    """Yield a row for the user's own files, and one for this repository if it has our hooks."""
    connected = presence.is_connected(site, host)
    plugins = [] if connected else routes.installed_plugins(site, host)
    row = {
        "harness": host.name,
        "detected": host.config.signs().found(),
        "installed": connected or bool(plugins),
        "scope": "user",
        "plugin": bool(plugins),
        "file": str(plugins[0] if plugins else presence.main_file(site, host)),
        "events": templates.hook_events(host.name) if plugins else list(presence.stored_handlers(site, host)),
    }
    yield row
    root, committed = repository_root(), project.of(host)
    if committed and root != Path.home().resolve() and (events := routes.project_events(site, host, root)):
        file = str(committed.hooks_file(root))
        yield row | {"installed": True, "scope": "project", "plugin": False, "file": file, "events": events}
