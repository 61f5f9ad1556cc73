"""`memstore setup`: detect, join a team or ReMe if one is named, summarise, install, verify."""

import os
from typing import Annotated

import typer

from setup_cli import paths
from setup_cli.cli import terminal
from setup_cli.cli.account import Device, Org, Projects, Server
from setup_cli.cli.hooks import NAMES, AsPlugin, DryRun, harness_option, named
from setup_cli.errors import MemstoreError, UsageError
from setup_cli.hosts import HOSTS, Host


def setup(
    server: Server = None,
    org: Org = None,
    device: Device = False,
    projects: Projects = None,
    harness: Annotated[list[str] | None, harness_option(f"Set up this agent, found or not: {NAMES}")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing.")] = False,
    as_plugin: AsPlugin = False,
    dry_run: DryRun = False,
) -> None:
    """Give your coding agents one shared memory, or your team's."""
    joining = None
    if server or os.environ.get("MEMSTORE_URL"):
        from setup_cli.cli.joining import Joining

        joining = Joining(paths.locate(), server, org, projects, device=device, yes=yes)
    elif org or device or projects:
        raise UsageError("--org, --device and --projects need a server, as in `memstore setup memstore.example.com`.")
    chosen = named(harness) if harness else _choose(ask=not (yes or dry_run))
    if joining and dry_run:
        terminal.say(f"Without --dry-run, this first signs in to {joining.server} (ReMe needs no sign-in).\n")
    if not joining or dry_run:
        _install(chosen, yes=yes, dry_run=dry_run, as_plugin=as_plugin)
        return

    outcome = joining.run()
    terminal.say()
    try:
        # Also while a request to join waits, so that `memstore login` is all that is left to do.
        _install(chosen, yes=yes, dry_run=False, as_plugin=as_plugin)
    finally:
        terminal.say()
        outcome.print()
    if outcome.is_pending:
        raise typer.Exit(1)


def _install(chosen: list[Host], *, yes: bool, dry_run: bool, as_plugin: bool) -> None:
    from setup_cli.cli import plan_screen, report_screen, wiring
    from setup_cli.doctor.report import examine
    from setup_cli.plugins import changes

    machine = wiring.Wiring(as_plugin=as_plugin)
    plans = machine.run(changes.plan_install, chosen)
    if not (yes or dry_run) and terminal.can_ask() and (stuck := machine.helped_by_plugin(plans)):
        question = f"The settings of {plan_screen.titles(stuck)} are read-only. Install as a plugin instead?"
        if terminal.confirm(question, default=True):
            machine.as_plugin.update(stuck)
            plans |= machine.run(changes.plan_install, stuck)
    machine.print_routes(plans)
    if wiring.changed(plans) or dry_run:
        plan_screen.print_summary(plans)
        terminal.say()
        plan_screen.print_approval(machine.site, plans)
    elif wiring.accepted(plans):
        terminal.say(f"Already set up: {plan_screen.titles(wiring.accepted(plans))}.")
    plan_screen.print_kept(plans)
    if dry_run:
        wiring.print_dry_run(plans)
        machine.print_refusals(plans)
        wiring.exit_if_refused(plans)
        return

    if wiring.changed(plans):
        terminal.say("Your own lines stay as they are, and `memstore uninstall` takes ours out again.")
        if refused := [host for host in plans if plans[host].refusals]:
            terminal.say(("! ", "yellow"), f"{plan_screen.titles(refused)} will be skipped; the reason follows.")
        if not yes:
            wiring.confirm_or_exit("Go ahead?", default=True)
    plans |= machine.run(changes.install, wiring.accepted(plans))

    healthy = True
    if installed := wiring.accepted(plans):
        report = examine(machine.folders, machine.site, installed)
        healthy = report.ok
        terminal.say()
        report_screen.print_report(report, terminal.say, fix_warnings=False)
        if healthy and wiring.changed(plans):
            _offer_imports(machine.folders, yes=yes)
        warnings = [found for section in report.sections for found in section.problems if found.status == "warn"]
        machine.print_steps_left(wiring.changed(plans), [warning.fix for warning in warnings if warning.fix])
    machine.print_refusals(plans)
    wiring.exit_if_refused(plans)
    if not healthy:
        raise typer.Exit(1)


def _offer_imports(folders: paths.Folders, *, yes: bool) -> None:
    from setup_cli.cli import import_keeper, import_memento, import_sessions

    if not yes:
        import_sessions.offer(folders)
    for offer in (import_keeper.offer, import_memento.offer):
        offer(folders, may_ask=terminal.can_ask() and not yes)


def _choose(*, ask: bool) -> list[Host]:
    found = [host for host in HOSTS if host.config.signs().found()]
    if not found:
        raise MemstoreError(_nothing_found())
    if not ask:
        return found
    ticked = terminal.checklist(
        "Which agents should share a memory?", {host.name: host.title for host in found}, flag="--yes"
    )
    if not ticked:
        raise MemstoreError("No agent was chosen, so nothing was changed.")
    return named(ticked)


def _nothing_found() -> str:
    lines = ["No coding agent was found. memstore looked for:"]
    for host in HOSTS:
        signs = host.config.signs()
        places = ", ".join(map(terminal.short_path, signs.paths))
        programs = f"{' or '.join(signs.programs)} on PATH, " if signs.programs else ""
        lines.append(f"  {host.title:<16}{programs}{places}")
    return "\n".join([*lines, "Install one and run `memstore setup` again, or name one with --harness NAME."])
