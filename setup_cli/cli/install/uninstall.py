"""`memstore uninstall`: out of every host, and with --purge off the disk."""

import os
from typing import Annotated

import typer

from setup_cli.base import paths
from setup_cli.cli import terminal
from setup_cli.cli.install import installer
from setup_cli.cli.install.plan_screen import (
    accepted,
    print_kept,
    print_summary,
    titles,
)
from setup_cli.cli.memory import sync
from setup_cli.cli.options import Yes
from setup_cli.cli.terminal import confirm_or_exit, say, short_path, succeed
from setup_cli.hosts import HOSTS
from setup_cli.install import footprint
from setup_cli.install.routes import changes, routes
from setup_cli.service import leave


def uninstall(
    yes: Yes = False,
    purge: Annotated[bool, typer.Option("--purge", help="Also delete all memories, settings and backups.")] = False,
) -> None:
    """Take memstore out of every agent. Memories stay without --purge."""
    machine = installer.Installer()
    folders, data = machine.folders, short_path(machine.folders.data)
    preview = changes.RemovalPreview()
    planned = machine.run(preview, HOSTS)
    plans = {
        host: found for host, found in planned.items() if found.changes or found.refusals or machine.is_installed(host)
    }
    purge = purge and any(map(os.path.exists, (folders.data, folders.config, *paths.records(folders))))
    projects = [route for route in routes.recorded(folders) if route.root]
    if not plans and not projects and not purge:
        # A run that was killed can have left a lock or its backups.
        machine.run(changes.remove, HOSTS)
        footprint.tidy(folders)
        if not machine.print_plugins_left(HOSTS):
            say("memstore is not installed in any agent.")
        return

    print_summary(plans)
    for route in projects:
        print_summary({route.host: preview(folders, machine.site, route)})
    if purge:
        _warn_of_purge(folders)
    if not yes:
        confirm_or_exit("Go ahead?", default=not purge)
    done = [{host: plan for host, plan in machine.run(changes.remove, HOSTS).items() if host in plans}]
    done += [{route.host: changes.remove(folders, machine.site, route)} for route in projects]
    footprint.tidy(folders)

    say()
    if removed := list(dict.fromkeys(host for plans in done for host in accepted(plans))):
        succeed(f"Removed from {titles(removed)}.")
        say("Restart any of them that is running.")
    for plans in done:
        print_kept(plans)
        installer.print_refusals(plans, "uninstall")
    refused = any(plan.refusals for plans in done for plan in plans.values())
    plugins_left = machine.print_plugins_left(HOSTS)
    if purge and (refused or plugins_left):
        say("\nNothing was purged: hooks that are still installed would start a new memory.")
    if refused or (purge and plugins_left):
        raise typer.Exit(1)
    if purge:
        _purge(folders)
    elif os.path.exists(folders.database):
        say(f"Your memories are still in {data}.\n`memstore uninstall --purge` deletes them.")
    say(f"The program itself is still at {short_path(machine.site.launcher)}.")


def _warn_of_purge(folders: paths.Folders) -> None:
    say((f"This deletes all memories, settings and backups for good:\n  {short_path(folders.data)}", "red"))
    leave.warn_of_purge(folders, terminal)
    if os.path.exists(folders.other_machines):
        say("It turns sync off. Your other machines, and the sync location, keep what they have.")


def _purge(folders: paths.Folders) -> None:
    leave.before_purge(folders, terminal)
    if os.path.exists(folders.other_machines):
        sync.leave(folders)
    footprint.purge(folders)
    succeed("Deleted all memories, settings and backups.")
    if os.path.exists(folders.server_database):
        say(f"The team server's database is still at {short_path(folders.server_database)}.")
