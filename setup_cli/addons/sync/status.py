"""What the last sync found, for `sync status`, doctor and the notice in an agent."""

import time
from typing import TypedDict, cast

from setup_cli.addons.sync.folder import NotThere
from setup_cli.addons.sync.logs import Log
from setup_cli.addons.sync.sealing import Altered, HalfCopied, NewerFormat, OtherKey
from setup_cli.base import clock, files
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders

# How long syncs fail before an agent's user is told. A line that drops is no news, nor is a stick that is unplugged.
_QUIET_SECONDS = 3600
_QUIET_SECONDS_IF_UNPLUGGED = 7 * 24 * 3600


class Machine(TypedDict):
    id: str
    name: str
    is_this_one: bool
    has_left: bool
    # None if nothing of it could be read yet.
    last_heard: str | None
    # Its files are still on their way.
    is_waited_for: bool
    # Why its log is refused.
    problem: str | None


class Status(TypedDict):
    synced_at: str | None
    # Why the last sync did not get through.
    problem: str | None
    failing_since: float | None
    machines: list[Machine]
    # What an agent's user is told, once in a conversation.
    notice: str | None


def load(folders: Folders) -> Status:
    empty: Status = {"synced_at": None, "problem": None, "failing_since": None, "machines": [], "notice": None}
    return cast(Status, empty | files.read_json(folders.exchange_status))


def record(folders: Folders, logs: dict[str, Log], this: str, error: Exception | None) -> Status:
    """`logs` is empty if the location was not reached."""
    status = with_logs(load(folders), logs, this)
    if not (problem := str(error) if error else None):
        status["synced_at"] = clock.now()
    since = (status["failing_since"] or time.time()) if problem else None
    status["problem"], status["failing_since"] = problem, since
    quiet = _QUIET_SECONDS_IF_UNPLUGGED if isinstance(error, NotThere) else _QUIET_SECONDS
    lasting = problem if since and time.time() - since > quiet else None
    status["notice"] = next(iter(refusals(status)), lasting)
    files.write_json(folders.exchange_status, status)
    return status


def with_logs(status: Status, logs: dict[str, Log], this: str) -> Status:
    known = {machine["id"]: machine for machine in status["machines"]}
    machines = [_machine(log, this, known.get(log.machine)) for log in logs.values()]
    machines.sort(key=lambda each: (not each["is_this_one"], each["name"]))
    return {**status, "machines": machines or status["machines"]}


def refusals(status: Status) -> list[str]:
    return [machine["problem"] for machine in status["machines"] if machine["problem"]]


def standing(machine: Machine) -> str:
    """The rest of a sentence that begins with its name."""
    if machine["is_this_one"]:
        return "is this one"
    heard = f"was last heard {clock.age(machine['last_heard'])}" if machine["last_heard"] else "has not been heard yet"
    return (
        heard
        + ", and has left" * machine["has_left"]
        + ", and its files have not all arrived" * machine["is_waited_for"]
    )


def other_machine(status: Status, given: str) -> Machine:
    others = [machine for machine in status["machines"] if not machine["is_this_one"]]
    found = [machine for machine in others if given.lower() in (machine["id"], machine["name"].lower())]
    if len(found) != 1:
        reason = "Several machines are" if found else "No other machine is"
        raise MemstoreError(f"{reason} called {given}. Give its id from `memstore sync status`.")
    return found[0]


def _machine(log: Log, this: str, before: Machine | None) -> Machine:
    name = log.head["machine_name"] if log.head else before["name"] if before else log.machine
    heard = min(log.head["written_at"], clock.now()) if log.head else before["last_heard"] if before else None
    return {
        "id": log.machine,
        "name": name,
        "is_this_one": log.machine == this,
        "has_left": bool(log.head and log.head["has_left"]),
        "last_heard": heard,
        "is_waited_for": isinstance(log.fault, HalfCopied),
        "problem": _problem(log, name),
    }


def _problem(log: Log, name: str) -> str | None:
    if isinstance(log.fault, NewerFormat):
        return f"{name} syncs in a newer format, so its changes are left alone. Run `memstore upgrade` here."
    if isinstance(log.fault, OtherKey):
        return (
            f"The file {log.faulty} was made with another key or has been altered, so it was refused. "
            f"Join {name} again with this sync's key, or remove its files with `memstore sync off {log.machine}`."
        )
    if isinstance(log.fault, Altered):
        return (
            f"The file {log.faulty} from {name} has been altered or damaged, so it was refused. "
            f"Run `memstore sync` on {name}, which writes it anew, and then here."
        )
    return None
