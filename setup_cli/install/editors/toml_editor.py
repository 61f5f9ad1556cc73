"""Splices TOML. A new table goes at the end, where it cannot capture anyone's keys or comments."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from setup_cli.base import toml_text
from setup_cli.install.editors import brackets
from setup_cli.install.editors.editor import CannotEdit, Editor, Location, describe, line_at, newline_of
from setup_cli.install.editors.toml_outline import Outline, Statement

_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")
_TOMLKIT_LIMIT = 256 * 2**10


class TomlEditor(Editor):
    def parse(self) -> Any:
        try:
            return toml_text.loads(self.text, parse_float=_comparable_float)
        except ValueError as error:
            position = _POSITION.search(str(error))
            line = int(position[1]) if position and position[1] else line_at(self.text, len(self.text.rstrip()))
            reason = _POSITION.sub("", str(error))
        # Hosts read TOML 1.1, whose inline tables can span lines. tomllib does not, and tomlkit is slow.
        if len(self.text) <= _TOMLKIT_LIMIT:
            with suppress(TOMLKitError, ValueError):
                return tomlkit.parse(self.text).unwrap()
        raise CannotEdit(f"it is not valid TOML: {reason[0].lower()}{reason[1:]}", line)

    def line(self, location: Location) -> int | None:
        if part := self._outline.values.get(location):
            return line_at(self.text, part.start)
        return next((line_at(self.text, statement.start) for statement in self._statements_in(location)), None)

    def spelling(self, location: Location) -> str | None:
        part = self._outline.values.get(location)
        return self.text[part.value_start : part.end] if part else None

    def respell(self, location: Location, spelling: str) -> str:
        part = self._outline.values[location]
        return self.text[: part.value_start] + spelling + self.text[part.end :]

    def insert(self, location: Location, value: Any) -> str:
        if (inline := self._inline_parent(location)) is not None:
            key = location[len(inline) :]
            part = _inline(value) if isinstance(key[0], int) else _assignment(key, value)
            return brackets.append(self.text, self._outline.brackets[inline], part, unit="  ")
        self._require_keys(location)
        if isinstance(value, dict):
            block = "\n\n".join(_tables(location, value))
            return self._add_lines(len(self.text), f"\n{block}" if self.text else block)
        above = [each for each in self._outline.statements if _is_within(location, each.table)]
        nearest = max(reversed(above), key=lambda statement: len(statement.table), default=Statement((), (), 0, 0))
        return self._add_lines(nearest.end, _assignment(location[len(nearest.table) :], value))

    def replace(self, location: Location, value: Any) -> str:
        if location in self._outline.values:
            return self.respell(location, _inline(value))
        return TomlEditor(self.delete(location)).insert(location, value)

    def delete(self, location: Location) -> str:
        if (inline := self._inline_parent(location)) is not None:
            around = self._outline.brackets[inline]
            parts = [part for part in around.parts if _is_within(inline + part.key, location)]
            text = brackets.cut(self.text, around, parts[-1]) if parts else self.text
            return TomlEditor(text).delete(location) if len(parts) > 1 else text
        self._require_keys(location)
        text = self.text
        for statement in reversed(self._statements_in(location)):
            text = _cut_lines(text, statement)
        return text

    @cached_property
    def _outline(self) -> Outline:
        return Outline(self.text)

    def _statements_in(self, location: Location) -> list[Statement]:
        return [statement for statement in self._outline.statements if _is_within(statement.location, location)]

    def _inline_parent(self, location: Location) -> Location | None:
        parents = (location[:length] for length in reversed(range(len(location))))
        return next((parent for parent in parents if parent in self._outline.brackets), None)

    def _require_keys(self, location: Location) -> None:
        for length, key in enumerate(location):
            if isinstance(key, int):
                parent = location[:length]
                raise CannotEdit(
                    f"{describe(parent)} is an array of tables, which memstore cannot edit", self.line(parent)
                )

    def _add_lines(self, at: int, lines: str) -> str:
        # A file without a final newline stays so, which is how `_cut_lines` knows to give that back.
        lines = f"{lines}\n" if at == 0 or self.text[at - 1] == "\n" else f"\n{lines}"
        return self.text[:at] + lines.replace("\n", newline_of(self.text)) + self.text[at:]


def _cut_lines(text: str, statement: Statement) -> str:
    before, after = text[: statement.start], text[statement.end :]
    if statement.is_header and before.endswith(("\n\n", "\n\r\n")):
        before = _without_newline(before)
    if not text.endswith("\n", statement.start, statement.end) or statement.end > len(text):
        before = _without_newline(before)
    return before + after


def _without_newline(text: str) -> str:
    return text.removesuffix("\n").removesuffix("\r")


def _is_within(location: Location, parent: Location) -> bool:
    return location[: len(parent)] == parent


def _comparable_float(spelling: str) -> float:
    # Containers compare by identity first, so one shared NaN lets a document equal itself.
    return math.nan if spelling.endswith("nan") else float(spelling)


def _tables(location: Location, table: dict[str, Any]) -> Iterator[str]:
    lines = [_assignment((key,), value) for key, value in table.items() if not isinstance(value, dict)]
    if lines or not table:
        yield "\n".join([f"[{_dotted(location)}]", *lines])
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _tables((*location, key), value)


def _dotted(key: Location) -> str:
    return ".".join(tomlkit.key(str(piece)).as_string() for piece in key)


def _assignment(key: Location, value: Any) -> str:
    return f"{_dotted(key)} = {_inline(value)}"


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_assignment((key,), each) for key, each in value.items())} }}" if value else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return str(tomlkit.item(value).as_string())
