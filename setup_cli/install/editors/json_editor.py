"""Splices JSON, with or without comments. Only the containers on the way to an edit are walked."""

import json
import re
from functools import cached_property
from typing import Any, NoReturn

from setup_cli.hosts.wanted_files import Json
from setup_cli.install.editors import brackets
from setup_cli.install.editors.brackets import Brackets, Part
from setup_cli.install.editors.editor import CannotEdit, Editor, Location, describe, end_of, line_at, newline_of

# No group is possessive: Python 3.11.2, which Debian 12 ships, gets those wrong.
# The bounds keep the matcher's stack small on a large file.
_STRING = r'"(?:[^"\\]++|\\.)*"?'
_UP_TO_COMMENT = re.compile(rf'((?:[^"/]++|{_STRING}|/(?![/*])){{0,999}})(//[^\r\n]*|/\*.*?\*/|/\*.*|)', re.DOTALL)
_UP_TO_TRAILING_COMMA = re.compile(
    rf'((?:[^",\[{{]++|{_STRING}|[\[{{]\s*+,?|,(?!\s*+[\]}}])){{0,999}})(,(?=\s*+[\]}}])|)', re.DOTALL
)
_UP_TO_CONSTANT = re.compile(rf'(?:[^"NI]++|{_STRING})*', re.DOTALL)
_WHITESPACE = re.compile(r"[ \t\r\n]*")
_FIRST_INDENT = re.compile(r'\n([ \t]+)"')
_TIGHT_FIRST_KEY = re.compile(rf"\s*\{{{_STRING}:\S")
_DECODER = json.JSONDecoder()


class JsonEditor(Editor):
    def __init__(self, text: str, dialect: Json) -> None:
        self.text = text
        self._dialect = dialect
        self._walked: dict[int, Brackets] = {}

    def parse(self) -> Any:
        if self._is_empty:
            return {}
        try:
            return json.loads(self._plain, parse_constant=self._reject_constant)
        except json.JSONDecodeError as error:
            raise CannotEdit(f"it is not valid JSON: {self._explain(error)}", error.lineno) from error
        except ValueError as error:
            raise CannotEdit("it holds a number that is too long to read") from error

    def with_top_level(self) -> str:
        if not self._is_empty:
            return self.text
        newline = newline_of(self.text)
        lead = newline if self.text and not self.text.endswith("\n") else ""
        return f"{self.text}{lead}{{}}{newline}"

    def line(self, location: Location) -> int | None:
        part = self._find(location)
        return line_at(self.text, part.start) if part else None

    def spelling(self, location: Location) -> str | None:
        part = self._find(location)
        return self.text[part.value_start : part.end] if part else None

    def respell(self, location: Location, spelling: str) -> str:
        part = self._part(location)
        return self.text[: part.value_start] + spelling + self.text[part.end :]

    def insert(self, location: Location, value: Any) -> str:
        text, around = self.text, self._around(location)
        if brackets.is_blank(text, around) and (len(location) == 1 or self._has_lines):
            opened = newline_of(text) + brackets.indent_at(text, around.open)
            text = text[: around.open + 1] + opened + text[around.close :]
            around = Brackets(around.open, around.open + 1 + len(opened), [])
        on_lines = brackets.closes_on_own_line(text, around)
        part = self._render(value, on_lines)
        if isinstance(location[-1], str):
            part = f"{self._render(location[-1], on_lines)}:{' ' if on_lines else self._gap}{part}"
        return brackets.append(text, around, part, unit=self._unit, gap=self._gap)

    def replace(self, location: Location, value: Any) -> str:
        spelling = self._render(value, brackets.closes_on_own_line(self.text, self._around(location)))
        indent = brackets.indent_at(self.text, self._part(location).start)
        return self.respell(location, spelling.replace("\n", newline_of(self.text) + indent))

    def delete(self, location: Location) -> str:
        return brackets.cut(self.text, self._around(location), self._part(location))

    @cached_property
    def _uncommented(self) -> str:
        return _UP_TO_COMMENT.sub(_blank_comment, self.text) if self._dialect.comments else self.text

    @cached_property
    def _plain(self) -> str:
        """Strict JSON, with every value at the same offset as in the text."""
        if not self._dialect.trailing_commas:
            return self._uncommented
        return _UP_TO_TRAILING_COMMA.sub(lambda match: match[1] + " " * len(match[2]), self._uncommented)

    @property
    def _is_empty(self) -> bool:
        return self._skip(0) == len(self.text)

    @property
    def _has_lines(self) -> bool:
        return "\n" in self._plain.strip()

    @property
    def _unit(self) -> str:
        first = _FIRST_INDENT.search(self._plain)
        return first[1] if first else "  "

    @property
    def _gap(self) -> str:
        return "" if _TIGHT_FIRST_KEY.match(self._plain) else " "

    def _render(self, value: Any, on_lines: bool) -> str:
        if on_lines:
            return json.dumps(value, ensure_ascii=False, indent=self._unit)
        return json.dumps(value, ensure_ascii=False, separators=("," + self._gap, ":" + self._gap))

    def _skip(self, at: int) -> int:
        return end_of(_WHITESPACE, self._uncommented, at)

    def _find(self, location: Location) -> Part | None:
        if self._is_empty:
            return None
        if not location:
            return Part((), self._skip(0), self._skip(0), len(self._plain.rstrip()), None)
        parent = self._find(location[:-1])
        if parent is None or self.text[parent.value_start] not in "{[":
            return None
        found = [part for part in self._walk(parent.value_start).parts if part.key == location[-1:]]
        if len(found) > 1:
            raise CannotEdit(f"the key {describe(location)} appears twice", line_at(self.text, found[1].start))
        return found[0] if found else None

    def _part(self, location: Location) -> Part:
        part = self._find(location)
        if part is None:
            raise CannotEdit(f"{describe(location)} could not be found")
        return part

    def _around(self, location: Location) -> Brackets:
        return self._walk(self._part(location[:-1]).value_start)

    def _walk(self, start: int) -> Brackets:
        if start not in self._walked:
            parts: list[Part] = []
            at = self._skip(start + 1)
            while self.text[at] not in "}]":
                key, value_start = len(parts), at
                if self.text[start] == "{":
                    key, key_end = _DECODER.raw_decode(self._plain, at)
                    value_start = self._skip(self._skip(key_end) + 1)
                end = _DECODER.raw_decode(self._plain, value_start)[1]
                after = self._skip(end)
                comma = after if self.text[after] == "," else None
                parts.append(Part((key,), at, value_start, end, comma))
                at = after if comma is None else self._skip(comma + 1)
            self._walked[start] = Brackets(start, at, parts)
        return self._walked[start]

    def _reject_constant(self, name: str) -> NoReturn:
        line = line_at(self.text, end_of(_UP_TO_CONSTANT, self._plain, 0))
        raise CannotEdit(f"it is not valid JSON: {name} is not a JSON value", line)

    def _explain(self, error: json.JSONDecodeError) -> str:
        before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
        if rest.startswith(("//", "/*")):
            return "a comment is never closed" if self._dialect.comments else "comments are not allowed in this file"
        if (before.endswith(",") and rest.startswith(("}", "]"))) or "trailing comma" in error.msg:
            return "a trailing comma is not allowed here"
        if not rest:
            return "it ends too soon"
        return error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")


def _blank_comment(match: re.Match[str]) -> str:
    comment = match[2]
    never_closed = comment.startswith("/*") and not comment[2:].endswith("*/")
    return match[0] if never_closed else match[1] + re.sub(r"[^\n]", " ", comment)
