"""The table of a `_context.md`. Each edit returns the file's new text, in which every other line is as it was."""

import re
from functools import cached_property

from setup_cli.addons.memento.vault import markdown, rows
from setup_cli.addons.memento.vault.artifacts import KINDS, MARKER, STATES, Artifact
from setup_cli.addons.memento.vault.rows import STANDARD, Columns, Row
from setup_cli.base.lines import lines_of
from setup_cli.base.redaction import drop_private

HEADING = "## Active Reasoning Artifacts"
HEADER = ["| # | Artifact | Priority | Date |", "|---|----------|----------|------|"]

_ANY_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s|$)")
_OUR_HEADING = re.compile(r"(?i) {0,3}#.*reasoning\sart[ie]facts")
_RULE = re.compile(r"[\s|:‐-―−-]+")


class Table:
    def __init__(self, text: str) -> None:
        self.text = text
        self.rows: list[Row] = []
        # The index and the text of its heading.
        self.heading: tuple[int, str] | None = None
        self.columns: Columns = STANDARD
        # The indexes of lines that hold an artifact, and are not in the table.
        self.strays: list[int] = []
        # The lines that the table and its section take.
        self.section = range(0)
        self._last_line: int | None = None
        self._lines = lines_of(text)
        self._read()

    @property
    def entries(self) -> list[tuple[Row, Artifact]]:
        return [(row, row.artifact) for row in self.rows if row.artifact]

    @cached_property
    def public(self) -> "Table":
        """Without its <private> passages, which can span rows."""
        return self if (text := drop_private(self.text)) == self.text else Table(text)

    @property
    def movable(self) -> list[tuple[Row, Artifact]]:
        """The entries that no <private> passage touches. Copying or removing another could expose one."""
        public = {row.line for row in self.public.rows}
        return [(row, artifact) for row, artifact in self.entries if row.line in public]

    @property
    def obstacle(self) -> str:
        """Why no row can be added; empty if one can."""
        if missing := [name for name in STANDARD if name not in self.columns]:
            return f"Its table has no column for the {' or the '.join(missing)}. Give it the header {HEADER[0]}"
        if self.strays and self._last_line is None:
            return f"Its artifacts are not in a table under {HEADING}. Move them there, below {HEADER[0]}"
        if self.heading is None and not Table(self._with_section()).heading:
            return "It ends inside a code block or a comment. Close that."
        return ""

    def with_row(self, number: int, artifact: Artifact) -> str:
        row = rows.written(number, artifact, self.columns)
        if self.heading is None:
            return Table(self._with_section()).with_row(number, artifact)
        if self._last_line is not None:
            return markdown.inserted(self.text, self._last_line + 1, [row])
        after = self.heading[0] + 1
        gap = [""] if "".join(self._lines[after : after + 1]).strip() else []
        return markdown.inserted(self.text, after, ["", *HEADER, row, *gap])

    def without(self, leaving: list[Row]) -> str:
        indexes = {row.index for row in leaving}
        return "".join(line for index, line in enumerate(self._lines) if index not in indexes)

    def without_section(self) -> str:
        return "".join(self._lines[: self.section.start] + self._lines[self.section.stop :])

    def with_priority(self, row: Row, priority: str) -> str:
        line, (start, end) = self._lines[row.index], row.spans["priority"]
        cell = line[start:end]
        line = line[:start] + (cell.replace(cell.strip(), priority) if cell.strip() else f" {priority} ") + line[end:]
        if row.artifact and row.artifact.priority in STATES:  # The artifact's own cell may repeat it.
            line = line.replace(f" [{row.artifact.priority}]", f" [{priority}]")
        return "".join([*self._lines[: row.index], line, *self._lines[row.index + 1 :]])

    def _with_section(self) -> str:
        return markdown.inserted(self.text, len(self._lines), ["", HEADING])

    def _read(self) -> None:
        lines = dict(markdown.prose(self._lines))
        headings = [index for index, line in lines.items() if _OUR_HEADING.match(line)]
        if headings:
            start = next((index for index in headings if is_exact(lines[index])), headings[0])
            ends = (i for i, line in lines.items() if i > start and (h := _ANY_HEADING.match(line)) and len(h[1]) <= 3)
            self.heading, self.section = (start, lines[start]), range(start, next(ends, len(self._lines)))
        columns: Columns = STANDARD
        headers = 0
        for index, line in lines.items():
            is_inside = index in self.section[1:]
            if not (is_inside and "|" in line and self._is_table_line(index, lines)):
                if _is_listed(line) if is_inside else _is_a_row(line, surely=bool(headings)):
                    self.strays.append(index)
                continue
            if _is_rule(lines.get(index + 1, "")) and not _is_rule(line) and not MARKER.search(line):
                columns = rows.columns_of(line)
                headers += 1
                self.columns = columns if self._last_line is None else self.columns
            elif not _is_rule(line) and _holds_something(row := rows.read(index, line, columns)):
                self.rows.append(row)
            if headers <= 1 and columns == self.columns:
                self._last_line = index

    @staticmethod
    def _is_table_line(index: int, lines: dict[int, str]) -> bool:
        line = lines[index]
        is_open_row = line.count("|") > 2 and not _ANY_HEADING.match(line) and MARKER.search(line)
        return (
            line.lstrip().startswith("|") or _is_rule(line) or _is_rule(lines.get(index + 1, "")) or bool(is_open_row)
        )


def is_exact(heading: str) -> bool:
    return heading.lower().split() == HEADING.lower().split()


def _is_rule(line: str) -> bool:
    return "|" in line and bool(_RULE.fullmatch(line)) and all(cell.strip() for cell in line.strip(" \t|").split("|"))


def _holds_something(row: Row) -> bool:
    """A new vault can have an empty row, or one that says "none yet"."""
    cells = [cell for name, cell in row.cells.items() if name != "number"]
    return bool(row.artifact) or sum(bool(re.search(r"\w", cell)) for cell in cells) > (row.number is None)


def _is_listed(line: str) -> bool:
    return bool(re.match(r"[\W0-9]{0,20}\[[DIES]\] [^<]", line))


def _is_a_row(line: str, *, surely: bool) -> bool:
    """Whether it looks like a row. With `surely` it needs a priority: another table may only cite an artifact."""
    cells = [cell.strip(" `*") for cell in line.split("|")]
    has_kind = any(MARKER.match(cell) or cell in KINDS for cell in cells)
    has_priority = any(cell.lower() in STATES for cell in cells)
    return len(cells) > 2 and has_kind and (has_priority or not surely)
