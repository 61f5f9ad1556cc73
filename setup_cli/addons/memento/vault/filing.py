"""Changes to a vault. Each takes the lock and can be repeated. A row is archived before it leaves the table."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from typing import TypeVar

from setup_cli.addons.memento.vault import CAP, decisions, markdown, session_log, staleness, survey
from setup_cli.addons.memento.vault.artifacts import EMBEDDED, NOISE, RESOLVED, SETTLED, SUPERSEDED, VOLATILE, Artifact
from setup_cli.addons.memento.vault.decisions import Decisions
from setup_cli.addons.memento.vault.folder import ChangedMeanwhile, Folder
from setup_cli.addons.memento.vault.locking import locked
from setup_cli.addons.memento.vault.rows import Row
from setup_cli.addons.memento.vault.table import Table
from setup_cli.base.errors import MemstoreError

# A priority that is not here is never evicted: critical, or one whose meaning is unknown.
_EVICTION_ORDER = {SUPERSEDED: 0, RESOLVED: 0, NOISE: 1, EMBEDDED: 2, SETTLED: 2, VOLATILE: 3}
_ATTEMPTS = 5
Result = TypeVar("Result")


@dataclass
class Outcome:
    added: list[int] = field(default_factory=list)
    # The rows that said it already.
    known: list[Row] = field(default_factory=list)
    # Those with the same conclusion as a new row, and another trigger or expiry.
    outdated: list[Row] = field(default_factory=list)
    # Each with the name of its file.
    evicted: list[tuple[Row, str]] = field(default_factory=list)
    rows: int = 0


def add(folder: Folder, artifact: Artifact, today: date) -> Outcome:
    with locked(folder):
        return _retrying(lambda: _add(folder, [_with_defaults(artifact, today)], today, is_asked_for=True))


def file_turn(folder: Folder, conversation: str, stated: list[Artifact], today: date) -> None:
    """File a turn's artifacts: all in the session log, and the critical and volatile ones in the table."""
    stated = [_with_defaults(artifact, today) for artifact in stated]
    with locked(folder):
        try:
            _retrying(lambda: _log(folder, conversation, stated, today))
        finally:
            if prominent := [artifact for artifact in stated if artifact.is_prominent]:
                _retrying(lambda: _add(folder, prominent, today))


def file_conversation(folder: Folder, conversation: str, today: date) -> None:
    """Put all of the conversation's artifacts in the table, before compaction."""
    with locked(folder):
        archive = Decisions(folder)
        waiting = [
            _with_defaults(artifact, today)
            for artifact in session_log.waiting(folder, conversation)
            if not (artifact.is_retired or (artifact.is_prominent and archive.of(artifact)))
        ]
        _retrying(lambda: _add(folder, waiting, today))
        _retrying(lambda: session_log.mark_filed(folder, conversation))


def evict(folder: Folder, today: date) -> Outcome:
    with locked(folder):
        return _retrying(lambda: _add(folder, [], today))


def set_priority(folder: Folder, number: int, priority: str, today: date) -> None:
    with locked(folder):
        _retrying(lambda: _set_priority(folder, number, priority, today))


def _retrying(change: Callable[[], Result]) -> Result:
    for _ in range(_ATTEMPTS - 1):
        with suppress(ChangedMeanwhile):
            return change()
    return change()


def _with_defaults(artifact: Artifact, today: date) -> Artifact:
    return replace(artifact, priority=artifact.priority or SETTLED, day=artifact.day or today)


def _log(folder: Folder, conversation: str, stated: list[Artifact], today: date) -> None:
    """Log the new artifacts. One that the vault held before today is only being quoted."""
    held = [artifact for _, artifact in survey.table_in(folder).entries]
    held += [file.artifact for file in Decisions(folder).files.values() if file.artifact]
    in_log = {artifact.key for artifact in session_log.logged(folder)}
    seen = {artifact.key for artifact in held if artifact.day != today or artifact.key in in_log}
    seen.update(artifact.key for artifact in session_log.logged(folder, conversation))
    if new := list({artifact.key: artifact for artifact in stated if artifact.key not in seen}.values()):
        session_log.add(folder, conversation, new, today)


def _editable(folder: Folder) -> Table:
    path = folder.path / folder.context
    if not os.path.lexists(path):
        raise MemstoreError(f"{path} is gone. `memstore vault init` makes a new one.")
    table = survey.table_in(folder)
    if obstacle := table.obstacle:
        raise MemstoreError(f"{path} cannot be changed. {obstacle}")
    folder.check_writable(folder.context)
    return table


def _add(folder: Folder, new: list[Artifact], today: date, *, is_asked_for: bool = False) -> Outcome:
    """Add rows and evict past the cap. What is overheard may be a quotation, so it revives or changes nothing."""
    original = table = _editable(folder)
    archive, outcome, project = Decisions(folder), Outcome(), _project(folder, table)
    for artifact in new:
        filed = archive.of(artifact)
        alike = [(row, other) for row, other in table.entries if other.key == artifact.key]
        if same := [row for row, other in alike if not is_asked_for or _says_the_same(other, artifact)]:
            outcome.known += same[:1]
        elif is_asked_for or not (filed and filed.has_left_the_table):
            outcome.outdated += [row for row, other in alike if not other.is_retired]
            number = max([0, *archive.numbers(), *(row.number or 0 for row in table.rows)]) + 1
            table = Table(table.with_row(number, artifact))
            outcome.added.append(number)
            if artifact.is_prominent or filed:
                archive.file(artifact, number, decisions.ACTIVE, project, today)
    surplus = _to_evict(table, today)
    for row, artifact in surplus:
        status = SUPERSEDED if artifact.priority == SUPERSEDED else decisions.ARCHIVED
        if duplicate := _duplicate(table, artifact, besides=[row for row, _ in surplus]):
            artifact, status = duplicate, decisions.ACTIVE
        outcome.evicted.append((row, archive.file(artifact, row.number, status, project, today, row.line)))
    outcome.rows = len(table.rows) - len(outcome.evicted)
    folder.write(folder.context, table.without([row for row, _ in outcome.evicted]), was=original.text)
    return outcome


def _says_the_same(held: Artifact, new: Artifact) -> bool:
    is_same_trigger = (held.trigger or "").casefold() == (new.trigger or "").casefold()
    return is_same_trigger and held.expires == new.expires and not held.is_retired


def _duplicate(table: Table, artifact: Artifact, besides: list[Row]) -> Artifact | None:
    """Find a live row with the same conclusion. The two share a file, which goes on describing that row."""
    others = (other for row, other in table.movable if row not in besides and not other.is_retired)
    return next((other for other in others if other.key == artifact.key), None)


def _to_evict(table: Table, today: date) -> list[tuple[Row, Artifact]]:
    """Pick the rows past the cap: by priority, then the unused, then the oldest."""
    evictable = [(row, artifact) for row, artifact in table.movable if artifact.priority in _EVICTION_ORDER]
    evictable.sort(
        key=lambda entry: (
            _EVICTION_ORDER[entry[1].priority],
            not staleness.is_unused(entry[1], today),
            entry[1].day or today,
        )
    )
    return evictable[: max(0, len(table.rows) - CAP)]


def _set_priority(folder: Folder, number: int, priority: str, today: date) -> None:
    table = _editable(folder)
    meant = [(row, artifact) for row, artifact in table.entries if row.number == number and "priority" in row.spans]
    if len(meant) != 1:
        how_many = f"{len(meant)} rows" if meant else "no readable row"
        raise MemstoreError(f"{folder.path / folder.context} has {how_many} #{number}. See `memstore vault lint`.")
    [(row, artifact)], archive = meant, Decisions(folder)
    artifact = replace(artifact, priority=priority)
    owns_a_file = meant[0] in table.movable and not _duplicate(table, artifact, besides=[row])
    if owns_a_file and (artifact.is_prominent or archive.of(artifact)):
        status = SUPERSEDED if priority == SUPERSEDED else decisions.ACTIVE
        archive.file(artifact, number, status, _project(folder, table), today)
    folder.write(folder.context, table.with_priority(row, priority), was=table.text)


def _project(folder: Folder, table: Table) -> str:
    return markdown.front_matter(table.text).get("project") or folder.path.name
