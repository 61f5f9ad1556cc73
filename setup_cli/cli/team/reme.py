"""Joining, flushing and leaving ReMe."""

import os
import shutil
from contextlib import suppress

from setup_cli.auth.coverage import Coverage
from setup_cli.backends import reme as reme_files
from setup_cli.backends.reme import api, delivery
from setup_cli.backends.reme.outbox import Outbox
from setup_cli.base import paths, projects, settings
from setup_cli.base.contexts import EVERY_PROJECT, Contexts, Reme
from setup_cli.base.errors import MemstoreError
from setup_cli.base.locks import LockBusy
from setup_cli.base.paths import Folders
from setup_cli.base.settings import reme_plugin as plugin_settings
from setup_cli.cli.team.project_choice import describe
from setup_cli.cli.terminal import counted, say, short_path, succeed, warn
from setup_cli.hosts.claude import reme_plugin
from setup_cli.net import addresses, environment
from setup_cli.net.errors import Foreign, Unreachable
from setup_cli.worker import drain

_PROBE_SECONDS = 10


def version_at(folders: Folders, server: str) -> str | None:
    """None if something other than ReMe is there."""
    known = Contexts(folders).reme
    try:
        return api.health(server, _PROBE_SECONDS)[0]
    except Unreachable as error:
        # On another machine, a gateway may fail this request and still pass on those for a team's server.
        if (known and known.server == server) or (addresses.is_loopback(server) and not isinstance(error, Foreign)):
            raise
        return None


def join(folders: Folders, server: str, chosen: Coverage | None) -> list[str]:
    """Returns what the user needs to know of it."""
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
    here = projects.at(folders, os.getcwd(), remember=False)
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


def flush(folders: Folders, reme: Reme, *, discard_refused: bool = False) -> str | None:
    """Why work is left, if any is."""
    box, chosen = Outbox(folders, reme), settings.load_for_host(folders)
    if discard_refused:
        delivery.discard_refused(box)
    box.release()
    if chosen.auto_memory and not box.is_empty():
        say("Sending ReMe what is waiting. Its model can take minutes.")
    problem = None
    try:
        delivery.send(box, lock_timeout=chosen.request_timeout + 5)
    except LockBusy:
        problem = "It is still busy with what was sent before; try again later."
    except MemstoreError as error:
        problem = str(error)
    found = delivery.status(box)
    if not found.unsent:
        if missed := box.overflow.take():
            warn(f"While its queue was full, ReMe missed {counted(missed, 'turn')}.")
        return None
    why = problem or found.problem or "Try again."
    if not chosen.auto_memory and not problem:
        why = "auto_memory is off; `memstore config set auto_memory on` lets them go."
    elif found.refused and not problem:
        why += " Each is tried again later; `memstore flush --refused discard` deletes those that it has turned down."
    return f"{counted(found.unsent, 'write')} still queued for ReMe. {why}"


def send_before_leaving(folders: Folders, reme: Reme) -> int:
    """Returns how many writes are left. A ReMe that hangs is given only `shutdown_timeout`."""
    box = Outbox(folders, reme)
    with suppress(MemstoreError, OSError):
        drain.catch_up(folders)
    box.release()
    if not box.is_empty():
        with suppress(MemstoreError):  # What is left gets reported.
            api.health(reme.server, settings.load_for_host(folders).shutdown_timeout)
            flush(folders, reme)
    return delivery.status(box).unsent


def leave(folders: Folders, reme: Reme, *, keep_unsent: bool = False, discard_unsent: bool = False) -> None:
    unsent = send_before_leaving(folders, reme)
    if unsent and not (keep_unsent or discard_unsent):
        raise MemstoreError(
            f"{reme.name} was not removed, since it has not received {counted(unsent, 'write')}.\n"
            "`memstore flush` tries again and says why; --discard-unsent leaves and deletes that work."
        )
    contexts = Contexts(folders)
    contexts.remove({reme.name}, projects.known(folders))
    contexts.save()
    # The rest says what was sent, which `forget` needs should the user come back.
    for name in ("lookups", *(("pending", "letters") if discard_unsent else ())):
        shutil.rmtree(reme_files.path(folders, reme, name), ignore_errors=True)
    succeed(f"memstore no longer uses {reme.name}. Its projects are local now.")
    if unsent and discard_unsent:
        warn(f"Deleted without being sent: {counted(unsent, 'write')}.")
    elif unsent:
        warn(f"Not sent: {counted(unsent, 'write')}, kept until `memstore join {reme.server}`.")
    say("  What ReMe holds stays there.")


def _import_settings(folders: Folders, server: str) -> list[str]:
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
