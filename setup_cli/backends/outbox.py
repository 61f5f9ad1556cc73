"""Counts what an outbox had no room for, until the user has been told."""

from setup_cli.base import files


class Overflow:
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
