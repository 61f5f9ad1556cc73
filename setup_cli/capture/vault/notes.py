"""A vault's files as memories."""

from __future__ import annotations

from datetime import date
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from setup_cli.memory.episodes import stable_id
from setup_cli.memory.model import SUPERSEDED
from setup_cli.redaction import drop_private, redact
from setup_cli.text import shorten, storable
from setup_cli.vaults.memento import artifacts, dates, markdown
from setup_cli.vaults.memento.table import Table

if TYPE_CHECKING:
    from setup_cli.projects import Project
    from setup_cli.vaults.memento.artifacts import Artifact
    from setup_cli.vaults.memento.decisions import Decision
    from setup_cli.vaults.memento.rows import Row

_MAX_TEXT = 2_000


class Note(NamedTuple):
    text: str
    kind: str
    day: date | None


def id_of(project: Project, text: str) -> str:
    """From its words, so an artifact keeps its id when it is evicted, and stays forgotten if it was."""
    return stable_id("vault", project.names[-1], _clean(text))


def public_entries(table: Table) -> list[tuple[Row, Artifact]]:
    """A private passage can span rows."""
    public = drop_private(table.text)
    return (table if public == table.text else Table(public)).entries


def of_table(table: Table) -> list[Note]:
    return [_of_artifact(artifact, artifact.priority) for _, artifact in public_entries(table)]


def of_decision(file: Decision, in_table: set[str]) -> list[Note]:
    """Its artifact, unless the table has that; and the reasoning, if someone wrote it down."""
    artifact, fields = file.artifact, markdown.front_matter(file.text)
    is_public = artifact and artifact.conclusion in drop_private(file.text).replace("`", "")
    is_wanted = artifact and artifact.key not in in_table and (is_public or drop_private(file.text) == file.text)
    notes = [_of_artifact(artifact, file.status)] if artifact and is_wanted else []
    if prose := redact(file.prose).strip():
        title = fields.get("title") or PurePosixPath(file.name).stem
        kind = SUPERSEDED if file.status == artifacts.SUPERSEDED else "decision"
        notes.append(Note(_clean(f"{title}:\n{prose}"), kind, dates.clear_in(fields.get("created", ""))))
    return notes


def _of_artifact(artifact: Artifact, state: str) -> Note:
    kind = SUPERSEDED if state == artifacts.SUPERSEDED else artifacts.KINDS[artifact.kind]
    return Note(_clean(artifact.text), kind, artifact.day)


def _clean(text: str) -> str:
    return shorten(redact(storable(text)), _MAX_TEXT)
