"""Where a project notes what it has read of its files. Clones that part ways each take their own entries."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, TypedDict

from setup_cli.base import files, homes
from setup_cli.base.contexts import LOCAL
from setup_cli.base.paths import Folders
from setup_cli.base.projects import names
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.model import FILE_SESSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.addons.contract import Writers


class Stored(TypedDict):
    """What was last stored of a file, or of part of a long one. Its notes are under `session`."""

    digest: str
    session: str
    context: str


def renew(writers: Writers, old: Stored | None, digest: str, context: str, *key: object) -> Stored | None:
    """Return the entry for changed notes, and withdraw the old ones from another context. None if `old` is current."""
    # What is local is recalled in every context, so joining a team alone sends nothing.
    if old and old["digest"] == digest and old["context"] in (context, LOCAL):
        return None
    if old and old["context"] != context:
        withdraw(writers, old)
    return {"digest": digest, "session": old["session"] if old else FILE_SESSION + stable_id(*key), "context": context}


def withdraw(writers: Writers, *entries: Stored) -> None:
    for entry in entries:
        if writer := writers.of(entry["context"]):
            writer.capture([], replacing=entry["session"])


def path(folders: Folders, sort: str, project: str) -> str:
    return folders.in_data(sort, f"{stable_id(project)}.json")


def taken_along(
    folders: Folders, sort: str, project_names: Sequence[str], within: str = ""
) -> Iterator[tuple[str, Any]]:
    """Yield the project's entries under its earlier names, and then remove them there.

    `within` is the key that holds the entries, if the record has more than those.
    """
    for name in list(names.reach(project_names))[1:]:
        record = files.read_json(its_path := path(folders, sort, name))
        entries = _entries(record, within)
        ours = [key for key, entry in entries.items() if names.hold(project_names, name, entry.get("checkout", ""))]
        yield from ((key, entries.pop(key)) for key in ours)
        if ours:
            files.write_json(its_path, record)


def claim(folders: Folders, project: str, checkout: str, folder: str) -> list[str]:
    """Give a checkout the entries that name none and were read in its folder. Returns their sessions."""
    sessions = []
    for sort, within, place in (("starter", "", "path"), ("vaults", "vaults", "root")):
        record = files.read_json(its_path := path(folders, sort, project))
        for entry in _entries(record, within).values():
            if entry.get("checkout", checkout) == checkout and homes.is_within(folders.move.path(entry[place]), folder):
                entry["checkout"] = checkout
                sessions += [part["session"] for part in entry.get("parts", {"": entry}).values()]
                files.write_json(its_path, record)
    return sessions


def _entries(record: dict[str, Any], within: str) -> dict[str, Any]:
    return record.get(within, {}) if within else record
