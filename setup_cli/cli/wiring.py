"""The steps that setup, hooks and uninstall share: plan or apply for several hosts, then say how it went."""

from collections.abc import Callable, Iterable

import typer

from setup_cli import paths
from setup_cli.cli import plan_screen, terminal
from setup_cli.cli.plan_screen import Plans
from setup_cli.hosts import Host
from setup_cli.hosts.wanted import WantedFile
from setup_cli.install import site as sites
from setup_cli.install.plan import Plan


class Wiring:
    def __init__(self) -> None:
        self.folders = paths.locate()
        self.site = sites.current(self.folders, just_installed=True)

    def each(self, step: Callable[[paths.Folders, str, list[WantedFile]], Plan], hosts: Iterable[Host]) -> Plans:
        return {host: step(self.folders, host.name, host.config.wanted(self.site)) for host in hosts}

    def is_installed(self, host: Host) -> bool:
        return sites.is_installed(self.folders, self.site, host)

    def print_steps_left(self, changed: list[Host], fixes: Iterable[str]) -> None:
        steps = [f"Restart {plan_screen.titles(changed)}."] if changed else []
        steps += fixes
        if changed and self.folders.chosen_by_variable:
            steps.append(f"Keep {paths.HOME_VARIABLE} set wherever you start an agent: its hooks read it from there.")
        if steps:
            terminal.say()
            terminal.say(("Left for you to do", "bold"))
            for number, step in enumerate(steps, 1):
                terminal.say(f"  {number}. {plan_screen.abbreviate(step)}")


def accepted(plans: Plans) -> list[Host]:
    return [host for host, plan in plans.items() if not plan.refusals]


def changed(plans: Plans) -> list[Host]:
    return [host for host in accepted(plans) if plans[host].changes]


def print_dry_run(plans: Plans) -> None:
    plan_screen.print_diff(plans)
    terminal.say("This was a dry run: nothing was written.")


def print_install_refusals(plans: Plans) -> None:
    plan_screen.print_refusals(plans, retry="memstore hooks install --harness {name}")


def print_removal_refusals(plans: Plans) -> None:
    plan_screen.print_refusals(plans, retry="memstore hooks uninstall --harness {name}")


def exit_if_refused(plans: Plans) -> None:
    if any(plan.refusals for plan in plans.values()):
        raise typer.Exit(1)


def confirm_or_exit(question: str, *, default: bool) -> None:
    if not terminal.confirm(question, default=default):
        terminal.say("Nothing was changed.")
        raise typer.Exit(1)
