"""Paths that were recorded under another home folder, before it was renamed, copied or restored elsewhere."""

from __future__ import annotations

import os

from setup_cli.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

# Of the folders, from the home folder. It is about this machine, so it is not among the settings that people sync.
RECORD = os.path.join(".local", "state", "memstore", "folders.json")
# Where the first format stood. It named no home folder.
FIRST_RECORD = os.path.join(".config", "memstore", "folders.json")
_LISTS_IN_RECORD = ("homes", "created", "chosen")


def current() -> str:
    return os.path.abspath(os.path.expanduser("~"))


def is_within(path: str, folder: str) -> bool:
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(folder.rstrip(os.sep) + os.sep))


class Move:
    """Maps paths from the home folder's earlier places to its present one. False if it never moved."""

    def __init__(self, known_places: Sequence[str] = ()) -> None:
        home = current()
        self._now = [home, os.path.realpath(home)] if set(known_places) - {home} else [home]
        # The root folder is no home, though containers call it one: every path would move with it.
        self.former = [place for place in known_places if place not in (*self._now, os.path.dirname(place))]

    def __bool__(self) -> bool:
        return bool(self.former)

    def path(self, recorded: str) -> str:
        """Return where a recorded path is now."""
        home = self._home_of(recorded) if self.former else None
        if home is None or home in self._now:
            return recorded
        return os.path.normpath(os.path.join(self._now[-1], os.path.relpath(recorded, home)))

    def is_at_home(self, path: str) -> bool:
        return any(is_within(path, home) for home in self._now)

    def originals(self) -> list[str]:
        """The homes that this one is a copy of, and that are still in use. What lies outside both is then theirs."""
        return [home for home in self.former if _has_record(home) and not os.path.samefile(home, self._now[0])]

    def original_with(self, path: str) -> str | None:
        """The original that this path really is in: a copied link still leads there."""
        home = self._home_of(os.path.realpath(path)) if self.former else None
        return home if home in self.originals() else None

    def belongs_to_original(self, folder: str) -> bool:
        """Whether it is in an original, or is where one keeps its memories or settings."""
        theirs = [record[name] for record in map(record_in, self.originals()) if record for name in ("data", "config")]
        return bool(self.original_with(folder)) or os.path.realpath(folder) in map(os.path.realpath, theirs)

    def _home_of(self, path: str) -> str | None:
        """One home can be inside another, so the nearest counts."""
        return max((home for home in (*self._now, *self.former) if is_within(path, home)), key=len, default=None)


def read_record(path: str) -> dict[str, Any]:
    """Empty if it is missing or malformed."""
    record = files.read_json(path)
    lists = [[record.get("config"), record.get("data")], *(record.get(name, []) for name in _LISTS_IN_RECORD)]
    is_sound = all(isinstance(each, list) and all(isinstance(item, str) for item in each) for each in lists)
    return record if is_sound else {}


def record_in(home: str) -> dict[str, Any]:
    return read_record(os.path.join(home, RECORD)) or read_record(os.path.join(home, FIRST_RECORD))


def of_first_record(record: dict[str, Any]) -> str | None:
    """The home folder in which a record of the first format was written. None if its data is not on this machine."""
    data, home = record["data"], current()
    if os.path.isdir(data):
        around = (parent for path in (data, record["config"], *record.get("created", ())) for parent in _parents(path))
        return next(filter(_has_record, around), home)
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
