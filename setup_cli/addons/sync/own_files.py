"""The record of the files that this machine has written, and has read. The caller holds the transaction."""

import os
from collections.abc import Iterable

from setup_cli.addons.sync import location
from setup_cli.addons.sync.ledger import Ledger
from setup_cli.addons.sync.location import LOG, Listing

# Another machine's. One of this machine's log, which is stale once a row in it has changed. Any other of its own.
_READ, _FRESH, _STALE, _PAST = "read", "fresh", "stale", "past"


class OwnFiles:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._execute = ledger.execute
        # The names that this object has given out.
        self.made: list[str] = []

    @property
    def machine(self) -> str:
        return str(self._ledger.fact("machine", ""))

    def confirm_identity(self, mark: int, listing: Listing) -> None:
        """A copied or restored store takes a new id, and sends again whatever its old log turns out to lack.

        `mark` is the change time of a file, which no copy keeps. A copy of the whole disk does keep it, and is found
        out by files under its id that it has not written.
        """
        machine = self.machine
        under_our_id = [name for name in listing if location.machine_of(name) == machine]
        if self._ledger.fact("mark") == mark and not self.unknown(under_our_id):
            return
        self._ledger.line_up("file <> ''")
        self._execute("UPDATE sync_rows SET file = '' WHERE file <> ''")
        self._execute("DELETE FROM sync_files WHERE state <> ?", [_READ])
        for name, value in (("machine", os.urandom(6).hex()), ("mark", mark), ("number", 0)):
            self._ledger.set_fact(name, value)

    def start_again(self) -> None:
        """For another location, or another key: all is to be read, and all that it lacks to be sent."""
        self._execute("DELETE FROM sync_files")
        self._ledger.line_up("true")
        self._ledger.set_fact("mark", None)

    def unknown(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if not self._execute("SELECT 1 FROM sync_files WHERE name = ?", [name])]

    def note_read(self, name: str) -> None:
        self._execute("INSERT OR REPLACE INTO sync_files VALUES (?, ?, 0)", [name, _READ])

    def new_name(self, ending: str) -> str:
        self._ledger.set_fact("number", number := self._ledger.fact("number") + 1)
        name = location.new_name(self.machine, number, ending)
        self._execute("INSERT INTO sync_files VALUES (?, ?, 0)", [name, _FRESH if ending == LOG else _PAST])
        self.made.append(name)
        return name

    def note_size(self, name: str, size: int) -> None:
        self._execute("UPDATE sync_files SET size = ? WHERE name = ?", [size, name])

    def log(self) -> dict[str, int]:
        """The size of each file, oldest first."""
        return dict(
            self._execute("SELECT name, size FROM sync_files WHERE state IN (?, ?) ORDER BY name", [_FRESH, _STALE])
        )

    def stale(self) -> list[str]:
        return [name for (name,) in self._execute("SELECT name FROM sync_files WHERE state = ?", [_STALE])]

    def mark_stale(self, name: str) -> None:
        if name:
            self._execute("UPDATE sync_files SET state = ? WHERE name = ? AND state = ?", [_STALE, name, _FRESH])

    def retire(self, names: Iterable[str]) -> None:
        """Take files out of the log. Their rows are sent again, as they are now."""
        for name in names:
            self._ledger.line_up("file <> '' AND file = ?", [name])
            self._execute("UPDATE sync_files SET state = ? WHERE name = ?", [_PAST, name])
