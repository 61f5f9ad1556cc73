"""The routes by which memstore gets into a host, and which of them are in use.

Each route is an owner of its own in the receipt: `claude`, `claude:plugin`, `claude:beside`, `claude:project:/repo`.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, cast

from setup_cli import hosts
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.hosts import Host, commands, plugin, project
from setup_cli.hosts.config import Site
from setup_cli.hosts.wanted_files import SharedFile, WantedFile
from setup_cli.install import presence, receipt
from setup_cli.install.routes import bundle

# settings: entries in the host's own files. plugin: `setup --plugin`. project: files in a repository.
# beside: the host installed the plugin from a marketplace, and we add only what a plugin cannot carry.
Kind = Literal["settings", "plugin", "beside", "project"]


@dataclass(frozen=True)
class Route:
    host: Host
    kind: Kind = "settings"
    root: Path | None = None

    @property
    def owner(self) -> str:
        if self.kind == "settings":
            return self.host.name
        return ":".join([self.host.name, self.kind, *([str(self.root)] if self.root else [])])

    @property
    def flags(self) -> str:
        """The flags of `memstore hooks install` for this route."""
        return f"--harness {self.host.name}" + {"plugin": " --plugin", "project": " --scope project"}.get(self.kind, "")

    def pre_approves(self, site: Site) -> bool:
        if self.kind == "settings":
            return self.host.config.pre_approves(site)
        packaged = plugin.of(self.host)
        return not self.root and packaged is not None and packaged.approvals(site) is not None

    def wanted(self, site: Site) -> list[WantedFile]:
        if self.root and (committed := project.of(self.host)):
            return committed.wanted(site, self.root)
        if self.kind == "settings" or not (packaged := plugin.of(self.host)):
            return self.host.config.wanted(site)
        approvals = packaged.approvals(site) or []
        if self.kind != "beside":
            return [*packaged.placed(bundle.for_this_machine(packaged, site)), *approvals]
        if site.platform != "win32":
            return [*approvals]
        # What a marketplace's plugin cannot start without sh goes in the user's settings.
        covered = self.host.config.hooks_file() if packaged.WINDOWS_KEY else None
        return [*approvals, *(file for file in Route(self.host).shared_files(site) if file.path != covered)]

    def shared_files(self, site: Site) -> list[SharedFile]:
        return [file for file in self.wanted(site) if isinstance(file, SharedFile)]


def choose(folders: Folders, site: Site, host: Host, *, as_plugin: bool = False) -> Route:
    """The one route for all of the user's projects. A plugin that is there is kept, so that no hook runs twice."""
    packaged = plugin.of(host)
    if not packaged:
        return Route(host)
    if from_marketplace(site, host):
        return Route(host, "beside")
    ours = Route(host, "plugin")
    return ours if as_plugin or is_present(folders, site, ours) else Route(host)


def in_project(host: Host, root: Path) -> Route:
    if not project.of(host):
        raise MemstoreError(f"{host.title} has no project scope in memstore. Use --scope user.")
    if root.resolve() == Path.home().resolve():
        raise MemstoreError("In your home folder, a project's files would be your own settings. Go to a repository.")
    return Route(host, "project", root)


def installed_plugins(site: Site, host: Host) -> list[Path]:
    packaged = plugin.of(host)
    return packaged.installed(site) if packaged else []


def from_marketplace(site: Site, host: Host) -> list[Path]:
    """The plugins that the host's own commands or an admin installed. They are not ours to change."""
    return [folder for folder in installed_plugins(site, host) if not bundle.is_from_setup(folder)]


def for_user(host: Host) -> list[Route]:
    kinds: tuple[Kind, ...] = ("settings", "plugin", "beside") if plugin.of(host) else ("settings",)
    return [Route(host, kind) for kind in kinds]


def is_present(folders: Folders, site: Site, route: Route) -> bool:
    """Whether the receipt or the files show the route: a host can erase our entries, and a receipt can be lost."""
    if route.owner in receipt.owners(folders):
        return True
    if route.kind == "settings":
        return presence.is_connected(site, route.host) or bool(presence.stored_server(site, route.host))
    packaged = plugin.of(route.host)
    return bool(route.kind == "plugin" and packaged and bundle.is_from_setup(packaged.folder()))


def is_installed(folders: Folders, site: Site, host: Host) -> bool:
    """Whether any of the routes for all of the user's projects is in use."""
    return any(is_present(folders, site, route) for route in for_user(host))


def project_events(site: Site, host: Host, root: Path) -> list[str]:
    """The events for which the repository's files have our hook now."""
    committed = project.of(host)
    return list(commands.our_handlers(site.read(committed.hooks_file(root)))) if committed else []


def of_owner(owner: str) -> Route:
    name, kind, root = [*owner.split(":", 2), "", ""][:3]
    return Route(hosts.named(name), cast(Kind, kind or "settings"), Path(root) if root else None)


def recorded(folders: Folders) -> list[Route]:
    known = {host.name for host in hosts.HOSTS}
    return [of_owner(owner) for owner in receipt.owners(folders) if owner.partition(":")[0] in known]
