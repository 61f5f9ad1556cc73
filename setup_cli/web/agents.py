"""The page of this machine's agents. Only `memstore ui` has it."""

import hashlib

from starlette.responses import Response

from setup_cli import hosts
from setup_cli.base import paths, settings
from setup_cli.base.errors import MemstoreError
from setup_cli.doctor.report import check_machine
from setup_cli.install import diff, footprint
from setup_cli.install import site as sites
from setup_cli.install.plan import Plan
from setup_cli.install.routes import changes, routes
from setup_cli.service import queue, usage
from setup_cli.state.pauses import Pauses
from setup_cli.web.visit import Page, Visit

_DAYS = 30


def show(visit: Visit) -> Response:
    """Doctor's checks take seconds, so the page comes without them and then asks for itself with them."""
    folders = paths.locate()
    site = sites.current(folders)
    found = [(host, routes.is_installed(folders, site, host)) for host in hosts.HOSTS]
    report = check_machine(folders) if visit["checked"] else None
    chosen = settings.load_for_host(folders)
    return visit.show(
        "agents.html",
        agents=[(host, is_connected) for host, is_connected in found if is_connected or host.config.signs().found()],
        report=report,
        paused=Pauses(folders).active(),
        capture_off_by="" if chosen.capture else chosen.origins["capture"],
        days=usage.by_day(folders, _DAYS),
    )


def preview(visit: Visit, problem: str = "") -> Response:
    host, is_connecting = hosts.named(visit["agent"]), visit["to"] == "connect"
    plan = _plan(host, is_connecting=is_connecting)
    return visit.show(
        "connect.html",
        409 if problem else 200,
        host=host,
        is_connecting=is_connecting,
        plan=plan,
        diffs=[(change, diff.unified(change).splitlines()[2:]) for change in plan.changes],
        seen=_fingerprint(plan),
        problem=problem,
    )


def change(visit: Visit) -> Response:
    """Make the change that was shown, and no other."""
    host, is_connecting, folders = hosts.named(visit["agent"]), visit["to"] == "connect", paths.locate()
    plan = _plan(host, is_connecting=is_connecting)
    if plan.refusals or (plan.changes and _fingerprint(plan) != visit["seen"]):
        return preview(visit, "Its files have changed since you looked, so nothing was done. This is the change now.")
    site = sites.current(folders, during_setup=True)
    done = (changes.install if is_connecting else changes.remove)(
        folders, site, routes.choose(folders, site, host, as_plugin=False)
    )
    if done.refusals:
        raise MemstoreError(f"{host.title} was left as it is. {done.refusals[0].describe()}")
    if not is_connecting:
        footprint.tidy(folders)
    return visit.go(visit.address("agents"), "connected" if is_connecting else "disconnected")


def pause(visit: Visit) -> Response:
    folders, project = paths.locate(), visit["where"] or None
    paths.prepare(folders)
    queue.catch_up(folders)  # A project's new name takes its pauses along.
    if visit["to"] == "pause":
        Pauses(folders).start(project)
    else:
        Pauses(folders).end([project])
    return visit.go(
        visit.address("agents"),
        "paused" if visit["to"] == "pause" else "changed" if Pauses(folders).active() else "resumed",
    )


def _plan(host: hosts.Host, *, is_connecting: bool) -> Plan:
    folders = paths.locate()
    site = sites.current(folders, during_setup=True)
    route = routes.choose(folders, site, host, as_plugin=False)
    return (changes.plan_install if is_connecting else changes.RemovalPreview())(folders, site, route)


def _fingerprint(plan: Plan) -> str:
    """Of the diffs and not the files: an agent that is running keeps rewriting other parts of them."""
    lines = (line for each in plan.changes for line in diff.unified(each).splitlines() if line[:1] in "+-")
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()


PAGES: dict[tuple[str, str], Page] = {
    ("GET", "agents"): show,
    ("GET", "connect"): preview,
    ("POST", "connect"): change,
    ("POST", "pause"): pause,
}
