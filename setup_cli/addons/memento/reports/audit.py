"""Audits a vault for missing files, stale rows, orphan notes and a waiting inbox."""

import os
from collections.abc import Iterator
from datetime import date
from pathlib import PurePosixPath
from typing import TypedDict

from setup_cli.addons.memento.reports import lint, stats
from setup_cli.addons.memento.vault import NEXT, decisions, session_log, staleness, survey, table
from setup_cli.addons.memento.vault.folder import Folder
from setup_cli.addons.memento.vault.survey import Context, Survey
from setup_cli.base.errors import MemstoreError
from setup_cli.base.lines import lines_of

_MAX_NEXT_LINES = 15


class Finding(TypedDict):
    check: str
    file: str
    message: str


def findings(vault: Survey, today: date) -> list[Finding]:
    found = []
    for context in vault.contexts:
        try:
            for check, message in _of_context(vault, context, today):
                found.append((check, context.name, message))
        except MemstoreError as error:
            found.append(("unreadable", context.name, str(error)))
    for folder in dict.fromkeys([vault.root, *(context.folder.path for context in vault.contexts)]):
        waiting = Folder(folder).notes_in("_inbox")
        found += [
            ("inbox", survey.relative_name(folder / name, vault.root), "Waiting to be filed.") for name in waiting
        ]
    if errors := lint.count(lint.report(vault, strict=False), lint.ERROR):
        found.append(("lint", ".", f"`memstore vault lint` finds {errors} violation(s)."))
    return [{"check": check, "file": file, "message": message} for check, file, message in found]


def _of_context(vault: Survey, context: Context, today: date) -> Iterator[tuple[str, str]]:
    if context.failure:
        raise MemstoreError(context.failure)
    held = [artifact for _, artifact in context.table.entries]
    archive = decisions.Decisions(context.folder)
    yield from (("unreadable", why) for why in archive.unreadable)
    for row, artifact in context.table.entries:
        if why := staleness.why_stale(artifact, today):
            yield "stale", f"{row.name} {artifact.conclusion}: {why}."
        if why := staleness.why_ready(artifact, held, today):
            yield "ready", f"{row.name} {artifact.conclusion}: {why}."
        if artifact.is_prominent and not archive.of(artifact):
            yield "missing", f"{row.name} is {artifact.priority}, and has no file in {decisions.FOLDER}/."
    keys = {artifact.key for artifact in held}
    texts = "\n".join(other.table.text for other in vault.contexts).casefold()
    for file in archive.files.values():
        is_cited = (file.artifact and file.artifact.key in keys) or PurePosixPath(file.name).stem.casefold() in texts
        if not (is_cited or file.has_left_the_table):
            yield "orphan", f"{file.name} is not archived, and no table or link leads to it."
    yield from _loose_notes(context, texts)
    if not context.is_area:
        yield from _of_files(vault, context, today)


def _loose_notes(context: Context, texts: str) -> Iterator[tuple[str, str]]:
    if os.path.lexists(context.folder.path / ".git"):
        return  # The notes beside the table are the repository's own.
    for path in sorted(context.folder.path.glob("*.md")):
        if path.name not in (context.folder.context, NEXT, "README.md") and path.stem.casefold() not in texts:
            yield "orphan", f"No link leads to {path.name}."


def _of_files(vault: Survey, context: Context, today: date) -> Iterator[tuple[str, str]]:
    folder = context.folder
    if not context.table.heading:
        yield "missing", f"There is no section {table.HEADING}."
    if (log := folder.read(name := session_log.name_in(folder))) is None:
        yield "missing", f"There is no {name}."
    elif len(lines_of(log)) > session_log.MAX_LINES:
        yield "long", f"{name} has over {session_log.MAX_LINES} lines. Its next entry moves the oldest to the archive."
    if not (found := survey.next_file(folder, vault.root)):
        yield "missing", f"There is no {NEXT}."
        return
    if len(lines_of(found[1])) >= _MAX_NEXT_LINES:
        yield "long", f"{NEXT} should have under {_MAX_NEXT_LINES} lines."
    if (days := (today - stats.updated_on(*found)).days) > staleness.MONTH:
        yield "stale", f"{NEXT} was last updated {days} days ago."
