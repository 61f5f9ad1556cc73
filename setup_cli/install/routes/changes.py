"""Plans and carries out a route's install or removal, with what that means for the host's other routes."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from setup_cli.base.paths import Folders
from setup_cli.hosts import HOSTS, project
from setup_cli.hosts.config import Site
from setup_cli.hosts.wanted_files import OwnFile, WantedFile
from setup_cli.install import apply, disk, locks, plan, receipt
from setup_cli.install.plan import Plan, Refusal
from setup_cli.install.routes import routes
from setup_cli.install.routes.routes import Route
from setup_cli.state import hooks_in_use, status


def plan_install(folders: Folders, site: Site, route: Route) -> Plan:
    wanted = route.wanted(site)
    if refused := _refuse_escaping_link(folders, route, wanted):
        return refused
    # The new route takes these over.
    taken = {file.path for file in wanted if isinstance(file, OwnFile)}
    removals = [_without(_plan_one_removal(folders, site, old), taken) for old in _replaced(folders, site, route)]
    shared = {file.path for file in wanted} - taken
    for old in removals:
        # The old route's entries go, but a file that the new route has entries in stays.
        old.changes = [replace(each, after=each.after or b"") if each.path in shared else each for each in old.changes]
    return _joined(plan.plan_install(folders, route.owner, wanted), *removals)


def install(folders: Folders, site: Site, route: Route) -> Plan:
    """Install the route, then remove those it replaces, so that memory is never off. Returns what was done."""
    replaced = _replaced(folders, site, route)
    if (replaced or route.root) and (planned := plan_install(folders, site, route)).refusals:
        return replace(planned, changes=[])
    done = apply.install(folders, route.owner, route.wanted(site))
    return done if done.refusals else _joined(done, *(_remove_one(folders, site, old) for old in replaced))


class RemovalPreview:
    """Plans one removal after another, so that what two hosts share shows under the last of them."""

    def __init__(self) -> None:
        self._gone: set[str] = set()
        self._deleted: set[Path] = set()

    def __call__(self, folders: Folders, site: Site, route: Route) -> Plan:
        """For the user's scope, this covers whichever route was taken."""
        in_scope = _in_scope(folders, site, route)
        planned = _joined(*(_plan_one_removal(folders, site, each, self._gone) for each in in_scope))
        planned = _without(planned, self._deleted)
        self._gone.update(each.owner for each in in_scope)
        self._deleted.update(change.path for change in planned.changes if change.after is None)
        return planned


def remove(folders: Folders, site: Site, route: Route) -> Plan:
    return _joined(*(_remove_one(folders, site, each) for each in _in_scope(folders, site, route)))


def _in_scope(folders: Folders, site: Site, route: Route) -> list[Route]:
    # Removing the default route also finds what has outlived both the receipt and the hooks.
    last = route if route.root else Route(route.host)
    return [*_replaced(folders, site, last), last]


def _replaced(folders: Folders, site: Site, route: Route) -> list[Route]:
    others = [] if route.root else routes.for_user(route.host)
    return [other for other in others if other != route and routes.is_present(folders, site, other)]


def _plan_one_removal(folders: Folders, site: Site, route: Route, gone: Collection[str] = ()) -> Plan:
    wanted = _removable(folders, site, route)
    if refused := _refuse_escaping_link(folders, route, wanted):
        return refused
    planned = plan.plan_removal(folders, route.owner, wanted, gone)
    touched = [*planned.kept, *(change.path for change in planned.changes)]
    return _without(planned, _in_marketplace(site, route, touched))


def _remove_one(folders: Folders, site: Site, route: Route) -> Plan:
    wanted = _removable(folders, site, route)
    if refused := _refuse_escaping_link(folders, route, wanted):
        return refused
    _forget_marketplace_files(folders, site, route)
    was_recorded = route.owner in receipt.owners(folders)
    done = apply.remove(folders, route.owner, wanted)
    if done.changes and not hooks_in_use.is_set_up(folders, route.host):
        status.clear_last_hook(folders, route.host.name)  # Its model has to report its own sessions again.
    if route.root and not was_recorded:
        # Git keeps no empty folder, so in a clone these came with our files.
        deleted = [change.path for change in done.changes if change.after is None]
        disk.remove_empty_folders(
            {folder for path in deleted for folder in path.parents if route.root in folder.parents}
        )
    return done


def _removable(folders: Folders, site: Site, route: Route) -> list[WantedFile]:
    wanted = route.wanted(site)
    foreign = _in_marketplace(site, route, [file.path for file in wanted])
    wanted = [file for file in wanted if file.path not in foreign]
    if not route.root or route.owner in receipt.owners(folders):
        return wanted
    # With no receipt to say who needs an entry that two hosts share, it stays until the last of them goes.
    staying = [host for host in HOSTS if host is not route.host and routes.project_events(site, host, route.root)]
    needed = {file.path for host in staying for file in Route(host, "project", route.root).wanted(site)}
    return [file for file in wanted if file.path not in needed]


def _in_marketplace(site: Site, route: Route, paths: Iterable[Path]) -> set[Path]:
    """The paths that are part of a plugin from a marketplace."""
    folders = routes.from_marketplace(site, route.host)
    return {path for path in paths if any(folder in path.parents for folder in folders)}


def _forget_marketplace_files(folders: Folders, site: Site, route: Route) -> None:
    """Drop a marketplace's files from the receipt: a host can install its plugin where we had put the skills."""
    recorded = receipt.of_owner(folders, route.owner)
    if foreign := _in_marketplace(site, route, map(Path, recorded.own)):
        with locks.installer_lock(folders):
            own = {path: record for path, record in recorded.own.items() if Path(path) not in foreign}
            receipt.save(folders, receipt.load(folders).with_installation(route.owner, replace(recorded, own=own)))


def _refuse_escaping_link(folders: Folders, route: Route, wanted: list[WantedFile]) -> Plan | None:
    """Refuse a link that leads out of a repository: it could otherwise choose which of the user's files we change."""
    if not route.root or not project.of(route.host):
        return None
    root = disk.real(route.root)
    recorded = receipt.of_owner(folders, route.owner).paths
    for path in dict.fromkeys([*(file.path for file in wanted), *recorded]):
        target = disk.real(path)
        if root not in target.parents or ".git" in (part.lower() for part in target.relative_to(root).parts):
            reason = f"a link leads from it to {target}, outside the repository's own files"
            return Plan(route.owner, refusals=[Refusal(path, None, reason, "")])
    return None


def _without(planned: Plan, paths: set[Path]) -> Plan:
    changes = [change for change in planned.changes if change.path not in paths]
    return replace(planned, changes=changes, kept=[path for path in planned.kept if path not in paths])


def _joined(first: Plan, *others: Plan) -> Plan:
    """Add the other plans to `first`, and return it."""
    for other in others:
        # Two routes can have a file of ours in common, which goes with the first.
        other = _without(other, {change.path for change in first.changes if change.after is None} | set(first.kept))
        first.changes += other.changes
        first.refusals += other.refusals
        first.kept += other.kept
        first.dropped_backups += other.dropped_backups
    return first
