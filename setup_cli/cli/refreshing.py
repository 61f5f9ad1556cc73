"""Brings the agents that the user set up to this version's files, and sets up no other."""

from setup_cli.cli import plan_screen, terminal, wiring
from setup_cli.hosts import HOSTS, Host
from setup_cli.install import apply, plan, receipt


def refresh_installed_hosts() -> None:
    machine = wiring.Wiring()
    plans = machine.each(apply.install, _chosen_hosts(machine))
    plan_screen.print_summary(plans)
    plan_screen.print_kept(plans)
    if not plans:
        terminal.say("There is no agent to refresh. `memstore setup` sets them up.")
    machine.print_steps_left(wiring.changed(plans), [])
    wiring.print_install_refusals(plans)
    wiring.exit_if_refused(plans)


def _chosen_hosts(machine: wiring.Wiring) -> list[Host]:
    """By the receipt alone: a host can hold our entries because it imported another host's files."""
    recorded = receipt.load(machine.folders).installations
    present = [host for host in HOSTS if host.name in recorded and any(p.exists() for p in recorded[host.name].paths)]
    chosen = []
    for host, planned in machine.each(plan.plan_install, present).items():
        if len(planned.installation.places) > len(recorded[host.name].places):
            terminal.say(
                ("! ", "yellow"),
                f"{host.title} was set up in another folder than it uses in this shell. "
                "Run `memstore upgrade --refresh-only` with its variables as they were then.",
            )
        else:
            chosen.append(host)
    return chosen
