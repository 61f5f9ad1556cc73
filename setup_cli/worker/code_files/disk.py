"""A working tree's files, with a note of all that was found out about them."""

import os
import time

from setup_cli.base import files


class Disk:
    def __init__(self, root: str) -> None:
        self._root = os.path.join(root, "")
        self.present: dict[str, bool] = {}
        self.times: dict[str, float] = {}

    def has(self, path: str) -> bool:
        if path not in self.present:
            self.present[path] = _exists(self.whole(path))
        return self.present[path]

    def changed_at(self, path: str) -> float:
        """For a missing file it is its folder's time, which is no earlier than its removal."""
        try:
            found = os.path.getmtime(files.nearest_existing(self.whole(path)))
        except OSError:
            found = time.time()
        return self.times.setdefault(path, found) if self.has(path) else found

    def is_as_before(self, present: dict[str, bool], times: dict[str, float]) -> bool:
        return all(self.has(path) == was for path, was in present.items()) and all(
            self.changed_at(path) == was for path, was in times.items()
        )

    def whole(self, path: str) -> str:
        """`path` is relative."""
        return self._root + path


def _exists(path: str) -> bool:
    """`os.path.lexists`, in half the time for a file that is there."""
    try:
        return os.access(path, os.F_OK) or os.path.lexists(path)
    except ValueError:  # No file can have that name.
        return False
