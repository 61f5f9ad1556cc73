"""Checks the tables. R1 to R7 are Memento's own rules, and the report has the shape of its JSON."""

from collections.abc import Iterator
from typing import TypedDict

from setup_cli.addons.memento.vault import CAP, artifacts, table
from setup_cli.addons.memento.vault.artifacts import CLAUSES, STATES, Artifact
from setup_cli.addons.memento.vault.rows import Row
from setup_cli.addons.memento.vault.survey import Context, Survey
from setup_cli.base.text import shorten

ERROR, WARNING = "error", "warning"
_CLAUSE_RULES = {"D": "R1", "I": "R1", "S": "R2", "E": "R3"}


class Violation(TypedDict):
    rule: str
    message: str
    severity: str


class Place(TypedDict):
    file: str
    line: int
    number: str
    type: str
    summary: str
    violations: list[Violation]


class Report(TypedDict):
    vault_root: str
    artifact_count: int
    violations: list[Place]


def report(survey: Survey, *, strict: bool) -> Report:
    places = [place for context in survey.contexts for place in _places(context, strict) if place["violations"]]
    return {"vault_root": str(survey.root), "artifact_count": len(survey.entries), "violations": places}


def count(report: Report, severity: str) -> int:
    return sum(found["severity"] == severity for place in report["violations"] for found in place["violations"])


def _places(context: Context, strict: bool) -> Iterator[Place]:
    def place(index: int, found: list[Violation], row: Row | None = None) -> Place:
        artifact = row.artifact if row else None
        return {
            "file": context.name,
            "line": index + 1,
            "number": row.cells.get("number", "") if row else "",
            "type": artifact.kind if artifact else "",
            "summary": shorten(artifact.conclusion, 120) if artifact else "",
            "violations": found,
        }

    yield place(context.table.section.start, list(_of_file(context)))
    for index in context.table.strays:
        yield place(index, [_violation("R12", f"This artifact is not in a table under {table.HEADING}.")])
    lines: dict[int, int] = {}
    for row in context.table.rows:
        found = list(_of_row(row, strict))
        if row.number is not None and lines.setdefault(row.number, row.index) != row.index:
            found.append(
                _violation("R10", f"Line {lines[row.number] + 1} is #{row.number} too. Give one a new number.")
            )
        yield place(row.index, found, row)


def _of_file(context: Context) -> Iterator[Violation]:
    read = context.table
    if context.failure:
        yield _violation("R12", context.failure)
    if not (read.heading or read.strays or context.failure or context.is_area):
        yield _violation("R13", f"There is nothing to check: the file has no section {table.HEADING}.", WARNING)
    if read.heading and not table.is_exact(read.heading[1]):
        yield _violation("R13", f"Memento OS skips this table. Make the heading exactly {table.HEADING}", WARNING)
    if read.obstacle and not read.strays:
        yield _violation("R13", f"No row can be added to this file. {read.obstacle}", WARNING)
    if len(read.rows) > CAP:
        yield _violation("R11", f"{len(read.rows)} rows, and the cap is {CAP}. `memstore vault evict` archives some.")


def _of_row(row: Row, strict: bool) -> Iterator[Violation]:
    if row.malformed:
        yield _violation("R7", row.malformed, ERROR if strict else WARNING)
    if not (artifact := row.artifact):
        yield _violation("R12", "The row cannot be read: its artifact must begin with [D], [I], [E] or [S].")
        return
    yield from _of_clause(row, artifact, strict)
    if "number" in row.cells and row.number is None:
        number = row.cells["number"]
        yield _violation("R4", f"{number} is not a number." if number else "The # cell is empty.")
    if row.cells.get("priority") == "":
        yield _violation("R5", "The priority cell is empty.")
    elif artifact.priority not in STATES:
        yield _violation("R8", f"{shorten(artifact.priority, 40)} is not a priority. Use one of: {', '.join(STATES)}.")
    yield from (_violation("R9", why) for why in artifact.unclear)
    if not (artifact.day or artifact.unclear or row.malformed):
        yield _violation("R6", "The row has no date. Write it as YYYY-MM-DD.")


def _of_clause(row: Row, artifact: Artifact, strict: bool) -> Iterator[Violation]:
    rule = _CLAUSE_RULES[artifact.kind]
    if not artifact.trigger:
        yield _violation(rule, f'[{artifact.kind}] needs "{CLAUSES[artifact.kind]} ...".')
    elif row.cut_to:
        left = artifacts.parse(row.cut_to)
        message = "A pipe splits the artifact. Wrap the cell in one pair of backticks, with none inside."
        yield _violation("R7" if left and left.trigger else rule, message)
    elif strict and artifact.text != artifact.strict_text and "trigger" not in row.columns:
        yield _violation(rule, 'Strict lint wants a seed to say "Activation:". Write "Activation: activates when ...".')


def _violation(rule: str, message: str, severity: str = ERROR) -> Violation:
    return {"rule": rule, "message": message, "severity": severity}
