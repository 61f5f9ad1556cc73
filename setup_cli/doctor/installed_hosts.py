"""Which hosts are set up with this memory (MEMSTORE_HOME allows several), and how. Doctor repairs no others."""

import os
from collections.abc import Iterator

from setup_cli.base import paths
from setup_cli.base.paths import Folders
from setup_cli.doctor import entry_checks
from setup_cli.doctor.installation import HostInstallation
from setup_cli.hosts import Host, commands, plugin, program_paths
from setup_cli.hosts.config import Site, dig, repository_root
from setup_cli.hosts.finding import Finding, Spot, warn
from setup_cli.install import disk, presence, receipt
from setup_cli.install.routes import bundle, routes
from setup_cli.install.routes.routes import Route

NOT_SET_UP = "set-up"


def find(folders: Folders, site: Site, host: Host) -> HostInstallation | None:
    if other_memory(folders, site, host):  # A repair would give it this one's tools, beside that one's hooks.
        return None
    route = routes.choose(folders, site, host)
    if route.kind == "beside" or _is_set_up(folders, site, route):
        return HostInstallation(folders, site, route)
    root = repository_root()
    # With the home folder as the root, the project's files would be the user's own.
    if routes.project_events(site, host, root) and not presence.stored_handlers(site, host):
        return HostInstallation(folders, site, Route(host, "project", root))
    return None


def why_not_set_up(folders: Folders, site: Site, host: Host) -> Iterator[Finding]:
    set_up = f"Run `memstore setup --harness {host.name}`"
    is_here = host.config.signs().found()
    if other := other_memory(folders, site, host):
        yield warn(NOT_SET_UP, f"It is set up with another memory, in {other}.", f"To move it to this one: {set_up}.")
    elif (source := _copied_from(site, host)) and (path := host.config.hooks_file()):
        message = f"memstore's hooks were copied here from {source.title}, but {host.title} is not set up."
        yield warn("copied", message, f"{set_up}, or delete them.", Spot(path))
    elif any(route.owner in receipt.owners(folders) for route in routes.for_user(host)):
        state = "its plugin is now off, or its folder is another" if is_here else "is no longer on this machine"
        fix = f"{set_up}, or `memstore hooks uninstall --harness {host.name}`."
        yield warn(NOT_SET_UP, f"It was set up, but {state}.", fix)
    elif is_here:
        yield warn(NOT_SET_UP, "Found on this machine, but not set up.", f"{set_up}.")


def _is_set_up(folders: Folders, site: Site, route: Route) -> bool:
    if not (routes.is_present(folders, site, route) and route.host.config.signs().found()):
        return False
    if written := set(map(disk.real, receipt.of_owner(folders, route.owner).paths)):
        wanted = [disk.real(file.path) for file in route.wanted(site)]
        # A host can make its main file only after setup has written the others.
        if set(wanted[:1]) <= written or written <= set(wanted):
            return True
    # The receipt is lost, or is for another of the host's folders, so only the files can tell.
    if route.kind == "settings":
        shared = [site.read(file.path) for file in route.shared_files(site)]
        has_entries = presence.is_connected(site, route.host) or any(map(commands.stored_server, shared))
        return has_entries and not _copied_from(site, route.host)
    return route.wanted(site)[0].path.exists()


def _copied_from(site: Site, host: Host) -> Host | None:
    """The other host, if all of our hooks in this one's file name it."""
    handlers = [handler for event in presence.stored_handlers(site, host).values() for handler in event]
    sources = set(map(entry_checks.written_for, handlers))
    return None if sources & {host, None} else next(iter(sources), None)


def other_memory(folders: Folders, site: Site, host: Host) -> str | None:
    """The data folder that the host's files name, unless it is this one."""
    named = _data_folder(folders, site, host)
    return named if named and os.path.realpath(named) != os.path.realpath(folders.data) else None


def has_lost_its_folder(folders: Folders, site: Site, host: Host) -> bool:
    """Whether the host's MEMSTORE_HOME lacks setup's receipt. A hook may have made the folder again, but not that."""
    is_gone = folders.chosen_by_variable and not os.path.exists(folders.installer)
    return is_gone and _data_folder(folders, site, host) == folders.data


def _data_folder(folders: Folders, site: Site, host: Host) -> str | None:
    packaged, entry = plugin.of(host), presence.stored_server(site, host)
    if packaged and bundle.is_from_setup(packaged.folder()):
        chosen = bundle.chosen_home(packaged.folder())
    elif entry and not commands.sets_variables(program_paths.server_line(entry) or ""):
        chosen = str(dig(entry, "env", paths.HOME_VARIABLE) or "")
    else:
        return None
    if "$" in chosen:  # For the host to fill in.
        return None
    if chosen:
        return folders.move.path(os.path.abspath(os.path.expanduser(chosen)))
    return paths.usual_data() if folders.chosen_by_variable else None
