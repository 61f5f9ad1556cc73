"""One line of the table, read by the names of its columns."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from setup_cli.addons.memento.vault import artifacts
from setup_cli.addons.memento.vault.artifacts import CLAUSES, KINDS, STATES, Artifact
from setup_cli.base import dates
from setup_cli.base.text import one_line

STANDARD = ("number", "artifact", "priority", "date")
_MAX_COLUMNS = 50
_NAMES = {
    "number": r"#|no\.?|nr\.?|n|id|number",
    "artifact": r"(?:reasoning )?art[ie]facts?|conclusion",
    "priority": "priority",
    "date": "date|created|added",
    "kind": "type|kind",
    "trigger": r"(?:invalidat|activat|trigger).*",
    "confidence": "confidence",
    "impact": "impact",
}

Columns = tuple[str, ...]
Span = tuple[int, int]


@dataclass(frozen=True)
class Row:
    # Of its line in the file, from 0.
    index: int
    # As written, without its end.
    line: str
    columns: Columns
    # As written, by column.
    cells: dict[str, str]
    spans: dict[str, Span]
    # None if the row holds none that can be read.
    artifact: Artifact | None
    malformed: str
    # Where a pipe splits the artifact: what a stricter reader is left with.
    cut_to: str

    @property
    def number(self) -> int | None:
        found = re.fullmatch(r"#?([0-9]{1,9})\.?", self.cells.get("number", ""))
        return int(found[1]) if found else None

    @property
    def name(self) -> str:
        return f"line {self.index + 1}" if self.number is None else f"#{self.number}"


def columns_of(header: str) -> Columns:
    titles = [one_line(header[start:end]).strip("*_`").lower() for start, end in _spans(header)[0][:_MAX_COLUMNS]]
    named = [next((name for name, spelling in _NAMES.items() if re.fullmatch(spelling, t)), "") for t in titles]
    if "artifact" not in named:  # Perhaps in another language. Memento itself goes by position.
        return (*STANDARD, *[""] * len(titles))[: len(titles)]
    if len(named) >= len(STANDARD) and all(name in ("", usual) for name, usual in zip(named, STANDARD, strict=False)):
        named[: len(STANDARD)] = [usual if usual not in named[len(STANDARD) :] else "" for usual in STANDARD]
    return tuple(name if name not in named[:position] else "" for position, name in enumerate(named))


def read(index: int, line: str, columns: Columns) -> Row:
    spans, malformed = _spans(line)
    cut_to = ""
    if "artifact" in columns and (surplus := _pieces_cut_off(line, spans, columns)):
        at = columns.index("artifact")
        cut_to = line[slice(*spans[at])]
        spans[at : at + surplus + 1] = [(spans[at][0], spans[at + surplus][1])]
    if len(spans) < max((position + 1 for position, name in enumerate(columns) if name in STANDARD), default=0):
        malformed = malformed or f"The row has {len(spans)} of {len(columns)} cells."
    by_name = {name: span for name, span in zip(columns, spans, strict=False) if name}
    cells = {name: one_line(line[slice(*span)]) for name, span in by_name.items()}
    cells |= {name: cell.strip("*_`[] ") for name, cell in cells.items() if name not in ("artifact", "trigger")}
    return Row(index, line, columns, cells, by_name, _artifact(cells), malformed, cut_to)


def written(number: int, artifact: Artifact, columns: Columns) -> str:
    # Within the span a pipe is safe from Memento, and with the backslash it is safe from a Markdown renderer.
    text = artifact.strict_text.replace("|", "\\|")
    cells = {"number": number, "artifact": f"`{text}`", "priority": artifact.priority, "date": artifact.day}
    return "|" + "".join(f" {cells.get(name, '')} |" for name in columns)


def _spans(line: str) -> tuple[list[Span], str]:
    """Where each cell is, and what is wrong with the row's shape. A pipe between backticks splits nothing."""
    has_open_span = line.count("`") % 2
    pipes = [found.start() for found in re.finditer(r"\|" if has_open_span else r"`[^`]*`|\|", line) if found[0] == "|"]
    malformed = "A backtick is never closed." if has_open_span else ""
    if not line.lstrip().startswith("|"):
        pipes, malformed = [-1, *pipes], malformed or "The row has no opening pipe."
    if line[pipes[-1] + 1 :].strip():
        pipes, malformed = [*pipes, len(line)], malformed or "The row has no closing pipe."
    return [(left + 1, right) for left, right in pairwise(pipes)], malformed


def _pieces_cut_off(line: str, spans: list[Span], columns: Columns) -> int:
    """Count the pipes in the artifact, by how far right the priority stands."""
    if "priority" not in columns or (at := columns.index("priority")) < columns.index("artifact"):
        return 0
    shifts = range(len(spans) - len(columns) + 1)
    return next((shift for shift in shifts if line[slice(*spans[at + shift])].strip().lower() in STATES), 0)


def _artifact(cells: dict[str, str]) -> Artifact | None:
    text, named = cells.get("artifact", "").replace("\\|", "|"), cells.get("kind", "").lower()
    if kind := next((kind for kind, name in KINDS.items() if named in (kind.lower(), name)), None):
        text = text if artifacts.MARKER.search(text) else f"[{kind}] {text}"
    artifact = artifacts.parse(text)
    if artifact and not artifact.trigger and re.search(r"\w", trigger := cells.get("trigger", "")):
        as_it_is = artifacts.parse(f"{artifact.text} — {trigger}")
        labelled = artifacts.parse(f"{artifact.text} — {CLAUSES[artifact.kind]} {trigger}")
        artifact = as_it_is if as_it_is and as_it_is.trigger else labelled
    if not artifact:
        return None
    graded = artifacts.priority_for(cells.get("confidence", "").lower(), cells.get("impact", "").lower())
    artifact = replace(artifact, priority=cells.get("priority", "").lower() or artifact.priority or graded)
    try:
        day = dates.meant_by(cells.get("date", ""))
    except dates.Unclear as error:
        return replace(artifact, unclear=tuple(dict.fromkeys([str(error), *artifact.unclear])))
    return replace(artifact, day=day or artifact.day)
