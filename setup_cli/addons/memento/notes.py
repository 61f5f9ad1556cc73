"""A vault's files as memories."""

from datetime import date
from pathlib import PurePosixPath
from typing import NamedTuple

from setup_cli.addons.memento.vault import artifacts, markdown
from setup_cli.addons.memento.vault.artifacts import Artifact
from setup_cli.addons.memento.vault.decisions import Decision
from setup_cli.addons.memento.vault.table import Table
from setup_cli.base import dates
from setup_cli.base.projects import Project
from setup_cli.base.redaction import redact
from setup_cli.base.text import shorten, storable
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.model import SUPERSEDED


class Note(NamedTuple):
    text: str
    kind: str
    day: date | None


def id_of(project: Project, text: str) -> str:
    """Derive the id from the words, so that an evicted artifact keeps it, and a forgotten one stays so."""
    return stable_id("vault", project.name, _clean(text))


def of_context(table: Table) -> list[Note]:
    """Each artifact, and then each other section that says something."""
    table = table.public
    notes = [_of_artifact(artifact, artifact.priority) for _, artifact in table.entries]
    sections = markdown.sections(redact(table.without_section()))
    return notes + [Note(_clean(f"{title}:\n{body}".lstrip(":\n")), "note", None) for title, body in sections]


def of_decision(file: Decision, in_table: set[str]) -> list[Note]:
    """Its artifact, unless the table has that; and the reasoning, if someone wrote it down."""
    file = file.public
    artifact, fields = file.artifact, markdown.front_matter(file.text)
    notes = [_of_artifact(artifact, file.status)] if artifact and artifact.key not in in_table else []
    if file.prose:
        title = fields.get("title") or PurePosixPath(file.name).stem
        kind = SUPERSEDED if file.status == artifacts.SUPERSEDED else "decision"
        notes.append(Note(_clean(f"{title}:\n{file.prose}"), kind, dates.clear_in(fields.get("created", ""))))
    return notes


def _of_artifact(artifact: Artifact, state: str) -> Note:
    kind = SUPERSEDED if state == artifacts.SUPERSEDED else artifacts.KINDS[artifact.kind]
    return Note(_clean(artifact.text), kind, artifact.day)


def _clean(text: str) -> str:
    return shorten(redact(storable(text)), 2_000)
