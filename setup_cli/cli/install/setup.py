"""`memstore setup`: detect, join a team or ReMe if one is named, summarise, install, verify."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from setup_cli.base import paths
from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.cli.install.hooks import AsPlugin, DryRun
from setup_cli.cli.install.installer import Installer
from setup_cli.cli.install.plan_screen import (
    Plans,
    accepted,
    changed,
    print_dry_run,
    print_kept,
    print_summary,
    titles,
)
from setup_cli.cli.options import HOST_NAMES, Yes, harness_option, named_hosts
from setup_cli.cli.team.login import Device, Org, Projects, Server
from setup_cli.cli.terminal import can_ask, checklist, confirm, confirm_or_exit, say, short_path, warn
from setup_cli.hosts import HOSTS, Host
from setup_cli.install.routes import changes


def setup(
    server: Server = None,
    org: Org = None,
    device: Device = False,
    projects: Projects = None,
    harness: Annotated[list[str] | None, harness_option(f"Set up this agent, found or not: {HOST_NAMES}")] = None,
    yes: Yes = False,
    as_plugin: AsPlugin = False,
    dry_run: DryRun = False,
) -> None:
    """Give your coding agents one shared memory, or your team's."""
    joining = None
    if server or os.environ.get("MEMSTORE_URL"):
        from setup_cli.cli.team.joining import Joining

        joining = Joining(paths.locate(), server, org, projects, device=device, yes=yes)
    elif org or device or projects:
        raise UsageError("--org, --device and --projects need a server, as in `memstore setup memstore.example.com`.")
    chosen = named_hosts(harness) if harness else _choose(ask=not (yes or dry_run))
    if dry_run and joining:
        say(f"Without --dry-run, this first joins {joining.server}.\n")
    if dry_run or not joining:
        _install(chosen, yes=yes, as_plugin=as_plugin, dry_run=dry_run)
        return
    outcome = joining.run()
    say()
    try:
        # Also while a request to join waits, so that `memstore login` is all that is left to do.
        _install(chosen, yes=yes, as_plugin=as_plugin)
    finally:
        say()
        outcome.print()
    if outcome.is_pending:
        raise typer.Exit(1)


def _install(chosen: list[Host], *, yes: bool, as_plugin: bool, dry_run: bool = False) -> None:
    machine = Installer(as_plugin=as_plugin)
    plans = machine.run(changes.plan_install, chosen)
    if dry_run:
        _summarise(machine, plans, in_full=True)
        print_dry_run(plans)
        machine.exit_if_install_refused(plans)
        return
    if not yes and can_ask() and (read_only := machine.helped_by_plugin(plans)):
        question = f"The settings of {titles(read_only)} are read-only. Install as a plugin instead?"
        if confirm(question, default=True):
            machine.as_plugin.update(read_only)
            plans |= machine.run(changes.plan_install, read_only)
    _summarise(machine, plans, in_full=bool(changed(plans)))
    if changed(plans):
        say("Your own lines stay as they are, and `memstore uninstall` takes ours out again.")
        if refused := [host for host in plans if plans[host].refusals]:
            warn(f"{titles(refused)} will be skipped; the reason follows.")
        if not yes:
            confirm_or_exit("Go ahead?", default=True)
    plans |= machine.run(changes.install, accepted(plans))

    passed = not accepted(plans) or _verify(machine, plans, yes=yes)
    machine.exit_if_install_refused(plans)
    if not passed:
        raise typer.Exit(1)


def _summarise(machine: Installer, plans: Plans, *, in_full: bool) -> None:
    machine.print_routes(plans)
    if in_full:
        print_summary(plans)
        say()
        machine.print_approval(plans)
    elif accepted(plans):
        say(f"Already set up: {titles(accepted(plans))}.")
    print_kept(plans)
    machine.print_second_accounts(plans)


def _verify(machine: Installer, plans: Plans, *, yes: bool) -> bool:
    """Run doctor, offer imports, and print what is left to do. Returns whether no check failed."""
    from setup_cli.cli.install import report_screen
    from setup_cli.doctor.report import check_hosts

    report = check_hosts(machine.folders, machine.site, accepted(plans))
    say()
    report_screen.print_report(report, say, fix_warnings=False)
    if report.ok and changed(plans):
        from setup_cli.cli.memory import import_keeper, import_memento, import_sessions

        for source in (import_sessions, import_keeper, import_memento):
            source.offer(machine.folders, may_ask=can_ask() and not yes)
    warnings = [found for section in report.sections for found in section.problems if found.status == "warn"]
    steps = [warning.fix for warning in warnings if warning.fix]
    machine.print_steps_left(changed(plans), steps + (_path_step(machine.site.launcher) if changed(plans) else []))
    return report.ok


def _path_step(launcher: Path) -> list[str]:
    """The install script has said so too, but that has scrolled away by now."""
    if sys.platform == "win32" or shutil.which(launcher.name):
        return []
    line = f'export PATH={shlex.quote(str(launcher.parent))}:"$PATH"'
    return [f"To type `memstore` yourself, run this and add it to your shell's profile:\n     {line}"]


def _choose(*, ask: bool) -> list[Host]:
    found = [host for host in HOSTS if host.config.signs().found()]
    if not found:
        raise MemstoreError(_nothing_found())
    if others := len(HOSTS) - len(found):
        say(f"Found {titles(found)}.")
        say((f"memstore knows {others} more; `memstore hooks list` names them.\n", "dim"))
    if not ask:
        return found
    choices = {host.name: host.title for host in found}
    if not (ticked := checklist("Which agents should share a memory?", choices, flag="--yes")):
        raise MemstoreError("No agent was chosen, so nothing was changed.")
    return named_hosts(ticked)


def _nothing_found() -> str:
    lines = ["No coding agent was found. memstore looked for:"]
    for host in HOSTS:
        signs = host.config.signs()
        places = ", ".join(map(short_path, signs.paths))
        programs = f"{' or '.join(signs.programs)} on PATH, " if signs.programs else ""
        lines.append(f"  {host.title:<16}{programs}{places}")
    return "\n".join([*lines, "Install one and run `memstore setup` again, or name one with --harness NAME."])
