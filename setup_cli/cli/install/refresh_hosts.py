"""Updates the files of the agents that the user set up, and of no other."""

from contextlib import suppress

from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.cli.install import installer, plan_screen
from setup_cli.cli.terminal import say, warn
from setup_cli.hosts import HOSTS, Host
from setup_cli.install import receipt
from setup_cli.install.routes import changes
from setup_cli.memory import stores
from setup_cli.service import queue


def refresh_installed_hosts() -> None:
    machine = installer.Installer()
    _bring_store_up_to_date(machine.folders)
    plans = machine.run(changes.install, _chosen_hosts(machine))
    plan_screen.print_summary(plans)
    plan_screen.print_kept(plans)
    if not plans:
        say("There is no agent to refresh. `memstore setup` sets them up.")
    machine.print_steps_left(plan_screen.changed(plans), [])
    installer.print_refusals(plans, "install")
    installer.exit_if_refused(plans)


def _bring_store_up_to_date(folders: Folders) -> None:
    """Migrate the store before a conversation needs it. Doctor reports a failure."""
    with suppress(MemstoreError, OSError), stores.local(folders, create=False):
        queue.catch_up(folders)


def _chosen_hosts(machine: installer.Installer) -> list[Host]:
    """Go by the receipt alone: a host may have imported our entries from another."""
    installations = receipt.load(machine.folders).installations
    recorded = {host: installations.get(machine.route(host).owner, receipt.Installation()) for host in HOSTS}
    present = [host for host in HOSTS if any(path.exists() for path in recorded[host].paths)]
    chosen = []
    for host, planned in machine.run(changes.plan_install, present).items():
        if len(planned.installation.places) > len(recorded[host].places):
            warn(
                f"{host.title} was set up in another folder than it uses in this shell. "
                "Run `memstore upgrade --refresh-only` with its variables as they were then.",
            )
        else:
            chosen.append(host)
    return chosen
