"""Begins, runs and ends this machine's sync."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from setup_cli.addons.sync import exchange, folder, git_program, git_remote, logs, membership, status, tasks
from setup_cli.addons.sync.exchange import Exchange
from setup_cli.addons.sync.folder import NotThere
from setup_cli.addons.sync.ledger import Ledger
from setup_cli.addons.sync.location import HEAD, Listing, Location
from setup_cli.addons.sync.membership import Membership
from setup_cli.addons.sync.own_files import OwnFiles
from setup_cli.addons.sync.project_names import ProjectNames
from setup_cli.addons.sync.sealing import HalfCopied, Key, NewerFormat, OtherKey, Unreadable
from setup_cli.addons.sync.status import Status
from setup_cli.addons.sync.store import OutOfTime
from setup_cli.base import files, paths
from setup_cli.base.errors import MemstoreError
from setup_cli.base.locks import LockBusy
from setup_cli.base.paths import Folders
from setup_cli.memory import stores
from setup_cli.net import environment

# For git, where a person waits and can interrupt it.
_TERMINAL_SECONDS = 900
# Past the worker's deadline, so that a step which began in time can end.
_GIT_GRACE_SECONDS = 5
_LOOK_SECONDS = 10


@dataclass
class Outcome:
    status: Status
    received: int
    sent: int


def run(
    folders: Folders,
    take_in: Callable[[], None],
    *,
    seconds: float = math.inf,
    may_prompt: bool = False,
    is_leaving: bool = False,
    dismissed: str = "",
) -> Outcome:
    """Sync once, and call `take_in` if the store has changed. It needs `exchange.locked`."""
    joined, found, this = membership.required(folders), None, ""
    try:
        with exchange.opened(folders, joined.kept_out, seconds) as store:
            try:
                place = joined.open(folders, min(seconds + _GIT_GRACE_SECONDS, _TERMINAL_SECONDS))
                found = Exchange(store, place, joined.key(may_prompt=may_prompt))
                found.run(exchange.mark_of(folders), is_leaving=is_leaving, dismissed=dismissed)
            finally:
                this = store.files.machine
                if store.ledger.is_due(tasks.ANNOUNCE):
                    take_in()
                    store.ledger.clear_due(tasks.ANNOUNCE)
    except OutOfTime:
        late = MemstoreError("The last sync ran out of time, and the next goes on. `memstore sync` finishes it now.")
        return Outcome(status.record(folders, found.logs if found else {}, this, late), 0, 0)
    except (MemstoreError, OSError) as error:
        with suppress(OSError):
            status.record(folders, found.logs if found else {}, this, error)
        raise
    return Outcome(status.record(folders, found.logs, this, None), found.received, found.sent)


def look(folders: Folders, joined: Membership) -> Status:
    """The last sync's status, with what the location says now. Nothing is stored or sent."""
    found = status.load(folders)
    try:
        environment.adopt(folders)
        with exchange.locked(folders, 0), stores.local(folders, create=False) as engine:
            place, ledger = joined.open(folders, _LOOK_SECONDS), Ledger(engine.database)
            listing, key = place.look(), joined.key(may_prompt=False)
            heard, own = logs.at(place, key, listing), OwnFiles(ledger)
            if not ledger.exists():
                return status.with_logs(found, heard, "")
            refused = {each["id"]: each["problem"] for each in found["machines"]}
            unread = {machine: own.unknown(log.head["files"]) for machine, log in heard.items() if log.head}
            for machine, names in unread.items():
                logs.check_arrival(heard[machine], names, listing)
                for name in names[:1] if refused.get(machine) else ():  # Where the last sync stopped.
                    logs.records(place, key, heard[machine], name)
            return status.with_logs(found, heard, own.machine)
    except LockBusy:
        return found
    except (MemstoreError, OSError) as error:
        return {**found, "problem": str(error)}


def use_this_terminal(folders: Folders, joined: Membership) -> None:
    """Record how this terminal reaches git and the keyring, for the worker. An agent's shell gets the record."""
    environment.record(folders)
    environment.adopt(folders)  # A visit over SSH gets the desktop's keyring.
    if joined.is_git and not paths.in_agent_shell:
        joined.git_variables = git_program.variables_to_record()


def check_is_free(folders: Folders, joined: Membership) -> None:
    if not joined.is_git:
        folder.check_is_suitable(joined.location, folders.data)
    if _look_first(folders, joined)[1]:
        raise MemstoreError(
            f"{joined.shown} holds a sync already. Run `memstore sync join` with its key, or choose another location."
        )


def check_key(folders: Folders, joined: Membership, ask: Callable[[], Key]) -> Key:
    """Return the key that the user gives, if it opens what is at the location."""
    place, listing = _look_first(folders, joined)
    if not listing:
        raise MemstoreError(
            f"There is no sync at {joined.shown}. Run `memstore sync init` on your first machine; if you have, check "
            "the location, or wait until it has been copied here."
        )
    key, faults = ask(), set()
    for name in sorted(listing, key=lambda name: not name.endswith(HEAD)):
        try:
            logs.read(place, key, name)
        except Unreadable as fault:
            faults.add(type(fault))
        else:
            return key
    if NewerFormat in faults:
        raise MemstoreError(f"The sync at {joined.shown} is in a newer format. Run `memstore upgrade`, then join it.")
    if OtherKey in faults:
        raise MemstoreError(f"That is the wrong key for {joined.shown}. Give the one that `sync init` printed.")
    if HalfCopied in faults:
        raise MemstoreError(f"The files at {joined.shown} are still being copied. Try again when they are whole.")
    raise MemstoreError(f"The files at {joined.shown} have been altered. Run `memstore sync` on another machine first.")


def begin(folders: Folders, joined: Membership, key: Key, *, may_prompt: bool) -> None:
    joined.open(folders, _TERMINAL_SECONDS).create()
    with exchange.opened(folders, joined.kept_out) as store, store.engine.transaction():
        store.ledger.join(key.id)
        store.files.start_again()
    files.remove(folders.exchange_status)
    joined.keep_key(folders, key, may_prompt=may_prompt)


def rejoin(folders: Folders, earlier: Membership, joined: Membership, key: Key, *, may_prompt: bool) -> None:
    """The key is given again, or the location has moved. A machine whose log is not there begins anew."""
    joined.kept_out = sorted({*earlier.kept_out, *joined.kept_out})
    place = joined.open(folders, _TERMINAL_SECONDS)
    with exchange.opened(folders, joined.kept_out) as store:
        own = logs.at(place, key, place.look()).get(store.files.machine)
    if own and own.head:
        joined.keep_key(folders, key, may_prompt=may_prompt)
    elif joined.location == earlier.location:
        begin(folders, joined, key, may_prompt=may_prompt)
    else:
        raise MemstoreError(f"This machine syncs through {earlier.shown} already. Run `memstore sync off` first.")
    earlier.drop_key(folders)


def leave(folders: Folders, take_in: Callable[[], None], *, may_prompt: bool) -> Iterator[str]:
    """Yields warnings. The ledger stays, so that a memory forgotten meanwhile goes everywhere if it joins again."""
    joined = membership.required(folders)
    try:
        run(folders, take_in, may_prompt=may_prompt, is_leaving=True)
    except (MemstoreError, OSError) as error:
        yield f"The other machines have not heard its last changes, or that it has left. {error}"
    membership.end(folders, joined)
    files.remove(folders.exchange_status)
    git_remote.remove_copy(membership.git_copy(folders))
    if not joined.drop_key(folders):
        yield f'Delete memstore\'s entry "{joined.keyring_entry}" from your keyring by hand.'


def is_kept_out(folders: Folders, name: str) -> bool:
    joined = membership.load(folders)
    return bool(joined and name in ProjectNames(folders, {}, joined.kept_out).kept_out)


def link_projects(folders: Folders, old: str, new: str) -> None:
    """The user has merged them, so what other machines send under the old name goes to the new one too."""
    if os.path.exists(folders.other_machines):
        with exchange.opened(folders, []) as store, store.engine.transaction():
            store.names.links.pop(new, None)
            store.names.link(old, new)
            store.ledger.set_fact("links", store.names.links)


def _look_first(folders: Folders, joined: Membership) -> tuple[Location, Listing]:
    git_remote.remove_copy(membership.git_copy(folders))
    place = joined.open(folders, _TERMINAL_SECONDS)
    try:
        return place, place.look()
    except NotThere as error:
        if not os.path.isdir(parent := os.path.dirname(joined.location)):
            raise MemstoreError(f"There is no folder {parent}. Check the name, or connect its disk.") from error
        return place, {}
