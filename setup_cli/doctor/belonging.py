"""Which memory a host was set up with. With MEMSTORE_HOME, one home can have several."""

import os

from setup_cli.base import paths
from setup_cli.base.paths import Folders
from setup_cli.hosts import Host, commands, plugin, spelling
from setup_cli.hosts.config import Site, dig
from setup_cli.install import presence
from setup_cli.install.routes import bundle


def other_memory(folders: Folders, site: Site, host: Host) -> str | None:
    """The data folder that the host's files name, unless it is this one."""
    named = _memory(folders, site, host)
    return named if named and os.path.realpath(named) != os.path.realpath(folders.data) else None


def has_lost_its_folder(folders: Folders, site: Site, host: Host) -> bool:
    """Setup leaves its receipt there. A hook may have made the folder again, but not that."""
    is_gone = folders.chosen_by_variable and not os.path.exists(folders.installer)
    return is_gone and _memory(folders, site, host) == folders.data


def _memory(folders: Folders, site: Site, host: Host) -> str | None:
    packaged = plugin.of(host)
    if packaged and bundle.is_from_setup(packaged.folder()):
        chosen = bundle.chosen_home(packaged.folder())
    elif (entry := presence.stored_server(site, host)) and not commands.sets_variables(
        spelling.server_line(entry) or ""
    ):
        chosen = str(dig(entry, "env", paths.HOME_VARIABLE) or "")
    else:
        return None
    if "$" in chosen:  # For the host to fill in.
        return None
    if chosen:
        return folders.move.path(os.path.abspath(os.path.expanduser(chosen)))
    return paths.usual_data() if folders.chosen_by_variable else None
