"""Each machine's log at the location, as its newest head describes it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, TypedDict

from setup_cli.addons.sync import location
from setup_cli.addons.sync.location import HEAD, Listing, Location
from setup_cli.addons.sync.project_names import Described
from setup_cli.addons.sync.sealing import Altered, HalfCopied, Key, OtherKey, Unreadable


class Head(TypedDict):
    machine_name: str
    written_at: str
    # The whole log, with the size of each file.
    files: dict[str, int]
    projects: list[Described]
    # Other machines' files that were altered, for their writers to replace.
    refused: list[str]
    # How often files have been removed from the log for a forgetting.
    erasures: int
    has_left: bool


@dataclass
class Log:
    machine: str
    # All that is under its id, in the log or not.
    names: list[str] = field(default_factory=list)
    head: Head | None = None
    head_name: str = ""
    # Why it cannot be read to its end, and in which file.
    fault: Unreadable | None = None
    faulty: str = ""


def read(place: Location, key: Key, name: str) -> Any:
    """From the first copy that is whole. If none is, one that is still coming outweighs one that is bad."""
    faults: list[Unreadable] = []
    for sealed in place.copies(name):
        try:
            return key.open(name, sealed)
        except Unreadable as fault:
            faults.append(fault)
    raise min(faults, key=lambda fault: not isinstance(fault, HalfCopied), default=HalfCopied())


def at(place: Location, key: Key, listing: Listing) -> dict[str, Log]:
    names = defaultdict(list)
    for name in sorted(listing, key=location.number_of, reverse=True):
        names[location.machine_of(name)].append(name)
    return {machine: _with_head(place, key, Log(machine, its_names)) for machine, its_names in sorted(names.items())}


def check_arrival(log: Log, unread: list[str], listing: Listing) -> None:
    """A log is read only when all of it is here: a part could hold an edit, and lack the forgetting of it."""
    sizes = log.head["files"] if log.head else {}
    if late := next((name for name in unread if max(listing.get(name, ()), default=0) < sizes[name]), None):
        log.fault, log.faulty = HalfCopied(), late


def records(place: Location, key: Key, log: Log, name: str) -> list[Any]:
    """No records if the file cannot be read, and then the log says why."""
    try:
        return list(read(place, key, name))
    except Unreadable as fault:
        log.fault, log.faulty = fault, name
        return []


def _with_head(place: Location, key: Key, log: Log) -> Log:
    """An older head serves while a newer one is on its way."""
    log.fault = HalfCopied()
    for name in (name for name in log.names if name.endswith(HEAD)):
        try:
            log.head, log.head_name, log.fault = read(place, key, name), name, None
        except HalfCopied:
            continue
        except Unreadable as fault:
            log.fault, log.faulty = fault, name
        break
    return log


def refused(found: dict[str, Log]) -> list[str]:
    return [log.faulty for log in found.values() if isinstance(log.fault, Altered | OtherKey)]
