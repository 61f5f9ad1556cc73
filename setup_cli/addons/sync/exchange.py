"""One sync: read the other machines' logs, settle what they bring, and write this machine's. It needs `locked`."""

import json
import math
import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from setup_cli.addons.sync import logs, matching, sending, settling
from setup_cli.addons.sync.ledger import Ledger
from setup_cli.addons.sync.location import HEAD, Listing, Location
from setup_cli.addons.sync.logs import Head, Log
from setup_cli.addons.sync.merging import Merge
from setup_cli.addons.sync.project_names import Described, ProjectNames, machine_name
from setup_cli.addons.sync.sealing import Key
from setup_cli.addons.sync.store import Store
from setup_cli.base import clock, files, locks
from setup_cli.base.paths import Folders
from setup_cli.memory import stores

# With nothing else to say, a machine says this often that it is still there.
_HEARTBEAT_SECONDS = 3600


def locked(folders: Folders, lock_timeout: float) -> AbstractContextManager[None]:
    return locks.held(folders.in_data("locks", "sync.lock"), lock_timeout)


@contextmanager
def opened(folders: Folders, kept_out: list[str], seconds: float = math.inf) -> Iterator[Store]:
    with stores.local(folders) as engine:
        if not (ledger := Ledger(engine.database)).exists():
            with engine.transaction():
                ledger.create()
        yield Store(engine, ProjectNames(folders, ledger.fact("links", {}), kept_out), time.monotonic() + seconds)


def wanted_path(folders: Folders) -> str:
    """Whoever finds the lock taken leaves this file, and the holder sees to another sync."""
    return folders.in_data("sync", "wanted")


def mark_of(folders: Folders) -> int:
    if not os.path.exists(path := folders.in_data("sync", "this-machine")):
        files.write_private(path, b"")
    return os.stat(path).st_ctime_ns


@dataclass
class Exchange:
    store: Store
    place: Location
    key: Key
    logs: dict[str, Log] = field(default_factory=dict)
    received: int = 0
    sent: int = 0
    _listing: Listing = field(default_factory=dict)

    def run(self, mark: int, *, is_leaving: bool = False, dismissed: str = "") -> None:
        """A `dismissed` machine will not come back, so what is left of its log is taken as it is."""
        with (store := self.store).step():  # Changes are counted while the location is out of reach too.
            pass
        self._listing = self.place.look()
        with store.step():
            store.files.confirm_identity(mark, self._listing)
        self.logs, machine = logs.at(self.place, self.key, self._listing), store.files.machine
        others = [log for log in self.logs.values() if log.machine != machine]
        theirs = [log.head["projects"] for log in others if log.head]
        matching.follow(store, theirs)
        self._receive(others, dismissed)
        settling.settle(store)
        have_left = [log for log in others if log.head and log.head["has_left"] and not (log.fault or is_leaving)]
        gone = [*have_left, *(log for log in others if log.machine == dismissed)]
        for log in gone:
            self._take_over(log)
        refused = {name for log in others if log.head for name in log.head["refused"]}
        self.sent = sending.send(store, self.place, self.key, self._listing, refused)
        has_written = self._write_head(matching.described(store), has_left=is_leaving)
        self.place.publish()
        for log in gone:  # Only now that this machine's log has its rows.
            self.place.remove(log.names)
            self.logs.pop(log.machine, None)
        self.place.publish()
        self._tidy(has_written=has_written)

    def _receive(self, others: list[Log], dismissed: str) -> None:
        unread = {log.machine: self.store.files.unknown(log.head["files"]) for log in others if log.head}
        for log in others:
            logs.check_arrival(log, unread.get(log.machine, []), self._listing)
            for name in unread.get(log.machine, ()):
                if log.fault and log.machine != dismissed:
                    break
                if records := logs.records(self.place, self.key, log, name):
                    with self.store.step():
                        (merge := Merge(self.store)).run(records)
                        self.store.files.note_read(name)
                    self.received += merge.count

    def _take_over(self, log: Log) -> None:
        """Nobody would compact its log, so its rows move to this machine's."""
        for name in log.head["files"] if log.head else ():
            records = logs.records(self.place, self.key, log, name)
            with self.store.step():
                for record in records:
                    self.store.ledger.line_up("kind = ? AND key = ? AND file = ''", [record["kind"], record["key"]])

    def _write_head(self, projects: list[Described], *, has_left: bool) -> bool:
        """Only once the head names the new files do the old ones go."""
        store, machine = self.store, self.store.files.machine
        own = self.logs.setdefault(machine, Log(machine))
        head: Head = {
            "machine_name": machine_name(),
            "written_at": clock.now(),
            "files": store.files.log(),
            "projects": projects,
            "refused": logs.refused(self.logs),
            "erasures": store.ledger.fact("erasures", 0),
            "has_left": has_left,
        }
        if is_due := not own.head or _has_news(own.head, head):
            with store.engine.transaction():
                name = store.files.new_name(HEAD)
            self.place.write(name, self.key.seal(name, json.dumps(head)))
            own.head, own.head_name, own.fault = head, name, None
        self.place.remove({*own.names, *store.files.made} - {own.head_name, *head["files"]})
        return is_due

    def _tidy(self, *, has_written: bool) -> None:
        erasures = {machine: log.head["erasures"] for machine, log in self.logs.items() if log.head}
        has_erased = erasures != self.store.ledger.fact("erasures seen")
        if has_erased or has_written:
            self.place.tidy(has_erased=has_erased)
        if has_erased:
            self.store.ledger.set_fact("erasures seen", erasures)


def _has_news(last: Head, head: Head) -> bool:
    age = time.time() - datetime.fromisoformat(last["written_at"]).timestamp()
    return abs(age) > _HEARTBEAT_SECONDS or {**last, "written_at": ""} != {**head, "written_at": ""}
