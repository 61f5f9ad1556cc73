"""Joining ReMe."""

from setup_cli.auth.coverage import Coverage
from setup_cli.backends import reme as reme_files
from setup_cli.backends.reme import api
from setup_cli.base import paths, projects, settings
from setup_cli.base.contexts import EVERY_PROJECT, Contexts, Reme
from setup_cli.base.errors import MemstoreError
from setup_cli.base.settings import reme_plugin as plugin_settings
from setup_cli.cli.team.project_choice import describe
from setup_cli.cli.terminal import short_path
from setup_cli.hosts.claude import reme_plugin
from setup_cli.net import addresses, environment
from setup_cli.net.errors import Foreign, Unreachable

_PROBE_SECONDS = 10


def version_at(folders: paths.Folders, server: str) -> str | None:
    """Return ReMe's version, or None if the server is not ReMe."""
    known = Contexts(folders).reme
    try:
        return api.health(server, _PROBE_SECONDS)[0]
    except Unreachable as error:
        # On another machine, a gateway may fail this request and still pass on those for a team's server.
        if (known and known.server == server) or (addresses.is_loopback(server) and not isinstance(error, Foreign)):
            raise
        return None


def join(folders: paths.Folders, server: str, chosen: Coverage | None) -> list[str]:
    """Join ReMe, and return the lines to show the user."""
    contexts = Contexts(folders)
    earlier = contexts.reme
    if earlier and earlier.server != server:
        raise MemstoreError(f"This machine uses {earlier.name}. Run `memstore context remove reme` first.")
    reme = Reme(server, chosen.patterns if chosen else earlier.patterns if earlier else [EVERY_PROJECT])
    paths.prepare(folders)
    if reme.is_remote:
        environment.record(folders)
    imported = _import_settings(folders, server)
    # Saving moves `changed_at`, which keeps what was said before it from ReMe.
    if not earlier or vars(earlier) != vars(reme):
        contexts.reme = reme
        contexts.save()
    reme_files.mark_slow(folders, reme, False)

    but = " that no team has" if contexts.teams else ""
    details = [f"It records completed turns, and is asked at each prompt, in {describe(contexts, reme)}{but}."]
    here = projects.here(folders)
    if not contexts.reme_of(here):
        details.append(f"This project's context is {contexts.name_of(here)}; `memstore context use reme` changes that.")
    details += [
        "What memstore already holds on this machine is not uploaded.",
        reme_files.NO_PROJECTS + (" --projects limits which ones use it." if EVERY_PROJECT in reme.patterns else ""),
        reme_files.NO_LEARNING,
        reme_files.NO_ERASING,
        *imported,
    ]
    if not settings.load_for_host(folders).auto_memory:
        details.append("auto_memory is off, so nothing is recorded until `memstore config set auto_memory on`.")
    elif reme_plugin.recording():
        details.append(f"ReMe's own plugin is recording too, so turns would be stored twice. {reme_plugin.SWITCH_OFF}")
    return details


def _import_settings(folders: paths.Folders, server: str) -> list[str]:
    source = reme_plugin.settings_file()
    found, shown = plugin_settings.take(source, folders.config_file), short_path(source)
    lines = [f"Imported from {shown}: {', '.join(found.taken)}."] if found.taken else []
    if found.kept:
        lines.append(f"Kept as you set them in memstore, not as in {shown}: {', '.join(found.kept)}.")
    if any(not _is_address_of(server, address) for address in found.addresses):
        lines.append(f"{shown} names another address for ReMe; memstore uses {server}.")
    return [*lines, *(f"{shown}: {problem}" for problem in found.problems)]


def _is_address_of(server: str, given: str) -> bool:
    try:
        return addresses.of_server(given) == server
    except MemstoreError:
        return False
