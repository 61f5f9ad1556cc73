"""The steps that setup, hooks and uninstall share: plan or apply for several hosts, then say how it went."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

import typer

from setup_cli.base import paths, shell
from setup_cli.base.text import counted
from setup_cli.cli.install.plan_screen import Plans, accepted, changed, titles
from setup_cli.cli.terminal import MARKS, say, say_marked, short_path, warn
from setup_cli.hosts import HOSTS, Host, plugin
from setup_cli.hosts.config import Site, repository_root
from setup_cli.install import backups, presence
from setup_cli.install import site as sites
from setup_cli.install.plan import Plan
from setup_cli.install.routes import changes, routes

Step = Callable[[paths.Folders, Site, routes.Route], Plan]


class Installer:
    def __init__(self, *, as_plugin: bool = False, in_project: bool = False) -> None:
        self.folders = paths.locate()
        self.site = sites.current(self.folders, during_setup=True)
        # The hosts that were asked for as a plugin.
        self.as_plugin = set(HOSTS if as_plugin else ())
        self.root = repository_root() if in_project else None

    def route(self, host: Host) -> routes.Route:
        if self.root:
            return routes.in_project(host, self.root)
        return routes.choose(self.folders, self.site, host, as_plugin=host in self.as_plugin)

    def run(self, step: Step, hosts: Iterable[Host]) -> Plans:
        """Run a step from `routes.changes` for each host. None is changed unless there is a route for each."""
        plans = {route.host: step(self.folders, self.site, route) for route in list(map(self.route, hosts))}
        if dropped := sum(plan.dropped_backups for plan in plans.values()):
            bounds = f"{backups.MOST_COPIES} copies or {backups.MOST_MEGABYTES} MB"
            deleted = counted(dropped, "old one")
            warn(f"Backups of agents' files reached their limit, {bounds}: deleted {deleted}.")
        return plans

    def is_installed(self, host: Host) -> bool:
        return routes.is_installed(self.folders, self.site, host)

    def helped_by_plugin(self, plans: Plans) -> list[Host]:
        """The hosts whose settings are read-only, and that would take the plugin."""
        return [
            host
            for host, plan in plans.items()
            if any(refusal.reason.endswith("read-only") for refusal in plan.refusals)
            and plan.owner == host.name
            and plugin.of(host)
            and not changes.plan_install(self.folders, self.site, routes.Route(host, "plugin")).refusals
        ]

    def exit_if_install_refused(self, plans: Plans) -> None:
        print_refusals(plans, "install")
        for host in self.helped_by_plugin(plans):
            command = f"memstore setup --plugin --harness {host.name}"
            say(f"\n`{command}` sets up {host.title} without changing that file.")
        exit_if_refused(plans)

    def print_routes(self, plans: Plans) -> None:
        for host in accepted(plans):
            if self.route(host).kind == "beside":
                say(f"{host.title} has the memstore plugin, so it gets no second set of hooks.")
            elif host in self.as_plugin and not plugin.of(host):
                say(f"There is no plugin for {host.title}, so it is set up in its own settings.")

    def print_approval(self, plans: Plans) -> None:
        hosts = [host for host in changed(plans) if host.config.mcp_file()]
        asking = [host for host in hosts if not routes.of_owner(plans[host].owner).pre_approves(self.site)]
        if asking:
            say(f"memstore's tools are not pre-approved in {titles(asking)}: allow them when asked.")
        if len(asking) < len(hosts):
            subject = "In the other agents they" if asking else "memstore's tools"
            say(f"{subject} are pre-approved, except to forget or to publish.")

    def print_second_accounts(self, plans: Plans) -> None:
        for host in changed(plans):
            if others := presence.other_accounts(self.folders, host):
                variable = host.config.FOLDER_VARIABLE  # type: ignore[attr-defined]
                variables = {variable: Path(os.path.abspath(os.environ[variable]))} if os.environ.get(variable) else {}
                variables[paths.HOME_VARIABLE] = Path.home() / f".memstore-{host.name}-2"
                warn(
                    f"{host.title} has another account, in {', '.join(map(short_path, others))}. Accounts "
                    f"share one memory. To keep this one's apart, set it up like this, and start {host.title} with "
                    "the same variables:\n"
                    f"  {shell.with_folders(variables, f'memstore setup --harness {host.name}')}"
                )

    def print_plugins_left(self, hosts: Iterable[Host]) -> bool:
        """Warn of plugins from a marketplace, which only the host can remove. Returns whether there are any."""
        left = [host for host in hosts if routes.from_marketplace(self.site, host)]
        for host in left:
            if packaged := plugin.of(host):
                warn(f"{host.title} has a plugin that it installed itself: {packaged.REMOVE}")
        return bool(left)

    def print_steps_left(self, hosts: list[Host], fixes: Iterable[str]) -> None:
        steps = [f"Restart {titles(hosts)}."] if hosts else []
        steps += [step for host in hosts if (step := getattr(host.config, "AFTER_A_CHANGE", None))]
        steps += fixes
        if hosts and self.folders.chosen_by_variable:
            steps.append(f"Keep {paths.HOME_VARIABLE} set wherever you start an agent: its hooks read it from there.")
        if steps:
            say()
            say(("Left for you to do", "bold"))
            for number, step in enumerate(steps, 1):
                say_marked((f"  {number}. ", ""), _abbreviate(step))


def print_refusals(plans: Plans, command: str) -> None:
    by_hand = "To set it up by hand, merge this into" if command == "install" else "To do it by hand, take this out of"
    for host, plan in plans.items():
        for refusal in plan.refusals:
            flags = routes.of_owner(plan.owner).flags
            if command == "uninstall":
                flags = flags.removesuffix(" --plugin")
            say()
            say(MARKS["fail"], (f"{host.title} was left as it is.", "bold"))
            say_marked(("  ", ""), _abbreviate(refusal.describe()))
            say(f"  Correct that, then run `memstore hooks {command} {flags}`.")
            if refusal.snippet:
                say(f"  {by_hand} that file:\n")
                say(refusal.snippet.rstrip())


def exit_if_refused(plans: Plans) -> None:
    if any(plan.refusals for plan in plans.values()):
        raise typer.Exit(1)


def _abbreviate(message: str) -> str:
    """Write the home folder as ~ wherever a path starts with it."""
    return f" {message}".replace(f" {Path.home()}{os.sep}", f" ~{os.sep}")[1:]
