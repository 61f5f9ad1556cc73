"""Brings a project's starter memory up to date with its files, when a conversation starts."""

import json
import os
import time
from typing import NotRequired, TypedDict

from setup_cli.addons import file_records
from setup_cli.addons.contract import Writers
from setup_cli.addons.starter import pieces, sources
from setup_cli.base import clock, files, projects
from setup_cli.base.contexts import LOCAL
from setup_cli.base.paths import Folders
from setup_cli.base.redaction import redact
from setup_cli.base.text import shorten, storable
from setup_cli.hosts import instruction_files
from setup_cli.memory import episodes
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.model import FILE_SESSION
from setup_cli.memory.types import Episode
from setup_cli.state.queued_event import Item

# A file's notes reach a team's server in one request.
_MAX_NOTES = 199
_MAX_BYTES = 240_000


class Version(TypedDict):
    """What was last read of a file."""

    path: str
    digest: str
    session: str
    context: str
    checkout: NotRequired[str]


def after_event(folders: Folders, writers: Writers, item: Item) -> None:
    root, context, project = item["root"], item["context"], item["project"][0]
    if not (item.get("wants_starter") and root and os.path.isdir(root) and (writer := writers.of(context))):
        return
    record, checkout = file_records.path(folders, "starter", project), item.get("origin", {}).get("checkout", "")
    known: dict[str, Version] = files.read_json(record)
    for name, version in file_records.taken_along(folders, "starter", item["project"]):
        if known.setdefault(name, version) is not version:
            _withdraw(writers, version)
        files.write_json(record, known)
    before = dict(known)
    found = {source.name: source for source in sources.of(projects.at(folders, root, remember=False).folders[0], root)}

    # A file that only another worktree has is not a deleted one.
    for name in [name for name in known if name not in found and not os.path.lexists(known[name]["path"])]:
        _withdraw(writers, known.pop(name))
    instructions: set[str] = set()
    for name, source in found.items():
        text, saved_at = source.read()
        if name in instruction_files.NAMES:
            text = "" if text in instructions else text
            instructions.add(text)
        old, digest = known.get(name), stable_id(text)
        # What is local is recalled in every context, so joining a team alone sends nothing.
        if old and old["digest"] == digest and old["context"] in (context, LOCAL):
            continue
        session = old["session"] if old else FILE_SESSION + stable_id(project, checkout, name)
        if old and old["context"] != context:
            _withdraw(writers, old)
        known[name] = {
            "path": str(source.path),
            "digest": digest,
            "session": session,
            "context": context,
            "checkout": checkout,
        }
        writer.capture(_notes(text, name, project, known[name], saved_at), replacing=session)
    if known != before:
        files.write_json(record, known)


def _withdraw(writers: Writers, version: Version) -> None:
    if writer := writers.of(version["context"]):
        writer.capture([], replacing=version["session"])


def _notes(text: str, name: str, project: str, version: Version, saved_at: float) -> list[Episode]:
    """Ids and dates are the version's, so forgetting covers this version of the file and not the next."""
    notes: list[Episode] = []
    size = 0
    for kind, piece in dict.fromkeys(pieces.split(text)):
        note = episodes.new(
            stable_id(version["session"], version["digest"], piece),
            piece,
            kind,
            project,
            source=shorten(redact(storable(name)), 200),
            session=version["session"],
            at=clock.stamp(min(max(saved_at, 0), time.time())),
        )
        note["checkout"] = version.get("checkout", "")
        size += len(json.dumps(note))
        if len(notes) == _MAX_NOTES or size > _MAX_BYTES:
            break
        notes.append(note)
    return notes
