"""Paths that were recorded under another home folder, before it was renamed, copied or restored elsewhere."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

# Of the folders, from the home folder. It is about this machine, so it is not among the settings that people sync.
RECORD = os.path.join(".local", "state", "memstore", "folders.json")
# Where the first format stood. It named no home folder.
FIRST_RECORD = os.path.join(".config", "memstore", "folders.json")


def current() -> str:
    return os.path.abspath(os.path.expanduser("~"))


def is_within(path: str, folder: str) -> bool:
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(folder.rstrip(os.sep) + os.sep))


class Move:
    """From the places where this home folder has been to where it is. False if it has been nowhere else."""

    def __init__(self, known_places: Sequence[str] = ()) -> None:
        home = current()
        self._now = [home, os.path.realpath(home)] if set(known_places) - {home} else [home]
        # The root folder is no home, though containers call it one: every path would move with it.
        self.former = [place for place in known_places if place not in (*self._now, os.path.dirname(place))]

    def __bool__(self) -> bool:
        return bool(self.former)

    def path(self, recorded: str) -> str:
        """Where that is now. One home can be inside another, so the nearest counts."""
        around = [home for home in (*self._now, *self.former) if is_within(recorded, home)]
        nearest = max(around, key=len, default=None)
        if nearest is None or nearest in self._now:
            return recorded
        return os.path.normpath(os.path.join(self._now[-1], os.path.relpath(recorded, nearest)))

    def is_at_home(self, path: str) -> bool:
        return any(is_within(path, home) for home in self._now)

    def left_an_original(self) -> bool:
        """Whether this home is a copy of one that is still in use. What lies outside both is then the original's."""
        return any(_has_record(home) and not os.path.samefile(home, self._now[0]) for home in self.former)


def of_first_record(record: dict[str, Any]) -> str | None:
    """The home folder in which a record of the first format was written. None if its data is not on this machine."""
    data, home = record["data"], current()
    if os.path.isdir(data):
        return next(filter(_has_record, _parents(data)), home)
    for parent in reversed(list(_parents(data))):
        here = os.path.join(home, os.path.relpath(data, parent))
        if any(os.path.exists(os.path.join(here, name)) for name in ("memory.db", "installed-hosts")):
            return parent
    return None


def _has_record(home: str) -> bool:
    return any(os.path.exists(os.path.join(home, name)) for name in (RECORD, FIRST_RECORD))


def _parents(path: str) -> Iterator[str]:
    """Nearest first."""
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)
