"""The parts of every outbox: ordered folders of writes, and a count of those that did not fit."""

from typing import Any

from setup_cli.base import files
from setup_cli.base.errors import MemstoreError

QueuedWrite = dict[str, Any]


class Queue:
    """A folder with one owner-only file for each write."""

    def __init__(self, folder: str, version: int) -> None:
        self.folder = folder
        self._version = version

    def paths(self) -> list[str]:
        """Oldest first."""
        return files.list_files(self.folder, ".json")

    def add(self, write: QueuedWrite, *, durable: bool = True) -> None:
        files.write_json(self._next_path(), {"version": self._version, **write}, durable=durable)

    def take_all(self, other: "Queue") -> None:
        for path in other.paths():
            files.replace(path, self._next_path())

    def read(self, path: str) -> QueuedWrite:
        """Empty if damaged or gone. A newer format raises, which holds up the writes behind it."""
        write = files.read_json(path)
        if write and write.get("version") not in range(1, self._version + 1):
            raise MemstoreError(f"{path} was queued by a newer memstore. Upgrade memstore.")
        return write

    def _next_path(self) -> str:
        return files.next_in_order(self.folder, self.paths())


class Overflow:
    """Counts what an outbox had no room for, until the user has been told."""

    def __init__(self, path: str) -> None:
        self._path = path

    def count(self) -> int:
        return int(files.read_json(self._path).get("count", 0))

    def add(self, count: int) -> None:
        files.write_json(self._path, {"version": 1, "count": self.count() + count})

    def take(self) -> int:
        count = self.count()
        files.remove(self._path)
        return count
