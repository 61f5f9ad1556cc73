"""Finds where each header and value stands in a text that is known to be valid TOML."""

import re
import tomllib
from dataclasses import dataclass

from setup_cli.base.toml_text import KEY_PIECE, ONE_LINE_STRING
from setup_cli.install.editors.brackets import Brackets, Part
from setup_cli.install.editors.editor import Location, end_of

_KEY = re.compile(rf"(?:[ \t.]|{KEY_PIECE.pattern})+")
_SCALAR = re.compile(
    r'"""(?:[^"\\]|\\.|"(?!""))*"{3,5}'
    r"|'''(?:[^']|'(?!''))*'{3,5}"
    rf"|{ONE_LINE_STRING}"
    r"|[^\s,\]}#]+(?: \d[^\s,\]}#]*)?",  # A date and its time may have a space between them.
    re.DOTALL,
)
_TRIVIA = re.compile(r"(?:[ \t\r\n]|#[^\n]*)*")
_REST_OF_LINE = re.compile(r"[^\n]*\n?")


@dataclass(frozen=True)
class Statement:
    """The whole lines that hold a header, or a key with its value."""

    table: Location
    location: Location
    start: int
    end: int

    @property
    def is_header(self) -> bool:
        return self.table == self.location


class Outline:
    def __init__(self, text: str) -> None:
        self._text = text
        self.statements: list[Statement] = []
        self.values: dict[Location, Part] = {}
        self.brackets: dict[Location, Brackets] = {}
        table: Location = ()
        at = self._skip(0)
        while at < len(text):
            if text[at] == "[":
                table, end = self._key(at + (2 if text.startswith("[[", at) else 1))
                location = table
            else:
                part = self._part(table, at, None)
                location, end = table + part.key, part.end
            end = end_of(_REST_OF_LINE, text, end)
            self.statements.append(Statement(table, location, text.rfind("\n", 0, at) + 1, end))
            at = self._skip(end)

    def _skip(self, at: int) -> int:
        return end_of(_TRIVIA, self._text, at)

    def _key(self, at: int) -> tuple[Location, int]:
        end = end_of(_KEY, self._text, at)
        return tuple(map(_unquote, KEY_PIECE.findall(self._text, at, end))), end

    def _part(self, parent: Location, start: int, index: int | None) -> Part:
        if index is None:
            key, equals_sign = self._key(start)
            value_start = self._skip(equals_sign + 1)
        else:
            key, value_start = (index,), start
        if self._text[value_start] in "[{":
            end = self._brackets(parent + key, value_start).close + 1
        else:
            end = end_of(_SCALAR, self._text, value_start)
        after = self._skip(end)
        part = Part(key, start, value_start, end, after if self._text.startswith(",", after) else None)
        self.values[parent + key] = part
        return part

    def _brackets(self, location: Location, start: int) -> Brackets:
        parts: list[Part] = []
        at = self._skip(start + 1)
        while self._text[at] not in "]}":
            part = self._part(location, at, len(parts) if self._text[start] == "[" else None)
            parts.append(part)
            at = self._skip(part.end if part.comma is None else part.comma + 1)
        self.brackets[location] = Brackets(start, at, parts)
        return self.brackets[location]


def _unquote(piece: str) -> str:
    if piece[0] == '"' and "\\" in piece:
        return str(tomllib.loads(f"key = {piece}")["key"])
    return piece[1:-1] if piece[0] in "\"'" else piece
