"""Brings a project's starter memory up to date with its files, when a conversation starts."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from typing import NotRequired

from setup_cli.addons import file_records
from setup_cli.addons.starter import pieces, sources
from setup_cli.base import clock, files, projects, settings
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.base.redaction import redact
from setup_cli.base.text import shorten, storable
from setup_cli.hosts import instruction_files
from setup_cli.memory import episodes
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.types import Episode
from setup_cli.state.queued_event import Item

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.addons.contract import Writers

# A file's notes reach a team's server in one request.
_MAX_NOTES = 199
_MAX_BYTES = 240_000


class Version(file_records.Stored):
    path: str
    checkout: NotRequired[str]


def refresh(folders: Folders, writers: Writers, item: Item) -> None:
    root, context, project = item["root"], item["context"], item["project"][0]
    if not (root and os.path.isdir(root) and (writer := writers.of(context))):
        return
    record, checkout = file_records.path(folders, "starter", project), item.get("origin", {}).get("checkout", "")
    known: dict[str, Version] = files.read_json(record)
    for name, version in file_records.taken_along(folders, "starter", item["project"]):
        if known.setdefault(name, version) is not version:
            file_records.withdraw(writers, version)
        files.write_json(record, known)
    before = dict(known)
    found = {source.name: source for source in sources.of(projects.at(folders, root, remember=False).folders[0], root)}

    # A file that only another worktree has is not a deleted one.
    for name in [name for name in known if name not in found and not os.path.lexists(known[name]["path"])]:
        file_records.withdraw(writers, known.pop(name))
    instructions: set[str] = set()
    for name, source in found.items():
        text, saved_at = source.read()
        if name in instruction_files.NAMES:
            text = "" if text in instructions else text
            instructions.add(text)
        if new := file_records.renew(writers, known.get(name), stable_id(text), context, project, checkout, name):
            known[name] = {"path": str(source.path), **new, "checkout": checkout}
            writer.capture(_notes(text, name, project, known[name], saved_at), replacing=new["session"])
    if known != before:
        files.write_json(record, known)


def unread_files(folders: Folders, project: projects.Project) -> Iterator[str]:
    if not (project.root and settings.load_for_host(folders).starter):
        return
    for source in sources.of(project.folders[0], project.root):
        try:
            source.read_or_raise()
        except MemstoreError as error:
            yield str(error)


def _notes(text: str, name: str, project: str, version: Version, saved_at: float) -> list[Episode]:
    """Make notes with this version's ids and date, so that forgetting spares the file's next version."""
    notes: list[Episode] = []
    size, session = 0, version["session"]
    source, at = shorten(redact(storable(name)), 200), clock.stamp(min(max(saved_at, 0), time.time()))
    for kind, piece in dict.fromkeys(pieces.split(text)):
        key = stable_id(session, version["digest"], piece)
        note = episodes.new(key, piece, kind, project, source=source, session=session, at=at)
        note["checkout"] = version.get("checkout", "")
        size += len(json.dumps(note))
        if len(notes) == _MAX_NOTES or size > _MAX_BYTES:
            break
        notes.append(note)
    return notes
