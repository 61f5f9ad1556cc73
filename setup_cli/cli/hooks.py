"""`memstore hooks`: one host's hooks, MCP entry and skills. It never asks, and the host need not be present."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from setup_cli import hosts
from setup_cli.cli import terminal
from setup_cli.errors import MemstoreError

app = typer.Typer(help="Connect or disconnect one agent, without questions.", no_args_is_help=True)

NAMES = ", ".join(host.name for host in hosts.HOSTS)


class Scope(StrEnum):
    user = "user"
    project = "project"


def harness_option(purpose: str) -> Any:
    return typer.Option("--harness", metavar="NAME", help=f"{purpose}. May be repeated.", autocompletion=_names)


def _names() -> list[str]:
    return [host.name for host in hosts.HOSTS]


Harnesses = Annotated[list[str], harness_option(NAMES)]
ScopeOption = Annotated[Scope, typer.Option(help="Whose files to change. Only user is supported.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the diff and write nothing.")]


def named(names: list[str]) -> list[hosts.Host]:
    return list(dict.fromkeys(map(hosts.named, names)))


@app.command()
def install(harness: Harnesses, scope: ScopeOption = Scope.user, dry_run: DryRun = False) -> None:
    """Add memstore's hooks, MCP server and skills to an agent."""
    from setup_cli.cli import plan_screen, wiring
    from setup_cli.install import apply, plan

    chosen = named(harness)
    _need_user_scope(scope)
    machine = wiring.Wiring()
    plans = machine.each(plan.plan_install if dry_run else apply.install, chosen)
    plan_screen.print_summary(plans)
    plan_screen.print_kept(plans)
    plan_screen.print_approval(machine.site, wiring.changed(plans))
    if dry_run:
        wiring.print_dry_run(plans)
    else:
        findings = [finding for host in wiring.changed(plans) for finding in host.config.check(machine.site)]
        fixes = [f"{found.message} {found.fix}" if found.status == "fail" else found.fix for found in findings]
        machine.print_steps_left(wiring.changed(plans), filter(None, fixes))
    wiring.print_install_refusals(plans)
    wiring.exit_if_refused(plans)


@app.command()
def uninstall(harness: Harnesses, scope: ScopeOption = Scope.user, dry_run: DryRun = False) -> None:
    """Take memstore out of an agent. Memories stay."""
    from setup_cli.cli import plan_screen, wiring
    from setup_cli.install import apply, footprint, plan

    chosen = named(harness)
    _need_user_scope(scope)
    machine = wiring.Wiring()
    plans = machine.each(plan.plan_removal if dry_run else apply.remove, chosen)
    plan_screen.print_summary(plans)
    plan_screen.print_kept(plans)
    if dry_run:
        wiring.print_dry_run(plans)
    else:
        footprint.tidy(machine.folders)
    wiring.print_removal_refusals(plans)
    wiring.exit_if_refused(plans)


@app.command("list")
def list_hosts(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Show which agents are here, and which are set up."""
    from setup_cli.cli import plan_screen, wiring
    from setup_cli.install import site as sites

    machine = wiring.Wiring()
    rows = {
        host: {
            "harness": host.name,
            "detected": host.config.signs().found(),
            "installed": sites.is_connected(machine.site, host),
            "scope": Scope.user,
            "file": str(sites.main_file(machine.site, host)),
            "events": list(sites.stored_handlers(machine.site, host)),
        }
        for host in hosts.HOSTS
    }
    if as_json:
        terminal.show_json({"harnesses": list(rows.values())})
        return
    for host, row in rows.items():
        if row["installed"]:
            state = ("installed", "green"), f"  {terminal.short_path(sites.main_file(machine.site, host))}"
        else:
            state = ("not set up", "yellow") if row["detected"] else ("not found", "dim"), ""
        terminal.show(f"{host.name:<16}", (host.title.ljust(plan_screen.TITLE_WIDTH), "bold"), *state)


def _need_user_scope(scope: Scope) -> None:
    if scope is not Scope.user:
        raise MemstoreError("Project scope is not supported. Use --scope user, which covers all of your projects.")
