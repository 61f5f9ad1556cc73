"""Adds to and cuts from a comma-separated list in brackets, as JSON and TOML both write them."""

import re
from dataclasses import dataclass

from setup_cli.install.editors.editor import NEWLINE, Location, end_of

_SPACES = re.compile(r"[ \t]*")


@dataclass(frozen=True, slots=True)
class Part:
    """One item, or one key with its value. The numbers are offsets into the text."""

    key: Location
    start: int
    value_start: int
    end: int
    comma: int | None


@dataclass(frozen=True)
class Brackets:
    open: int
    close: int
    parts: list[Part]


def indent_at(text: str, offset: int) -> str:
    start = text.rfind("\n", 0, offset) + 1
    return text[start : end_of(_SPACES, text, start)]


def is_blank(text: str, brackets: Brackets) -> bool:
    return not brackets.parts and not text[brackets.open + 1 : brackets.close].strip()


def closes_on_own_line(text: str, brackets: Brackets) -> bool:
    return NEWLINE.search(text, _after_content(text, brackets), brackets.close) is not None


def append(text: str, brackets: Brackets, part: str, *, unit: str, gap: str = " ") -> str:
    """Add `part` after the last comment, so that every comment stays beside what it describes."""
    last = brackets.parts[-1] if brackets.parts else None
    at = _after_content(text, brackets)
    if line_end := NEWLINE.search(text, at, brackets.close):
        at = line_end.start()
        if last and _starts_line(text, last.start):
            indent = indent_at(text, last.start)
        else:
            indent = indent_at(text, brackets.close) + unit
        part = f"\n{part}".replace("\n", line_end[0] + indent)
    elif at > brackets.open + 1:
        part = gap + part
    if last is None:
        return text[:at] + part + text[at:]
    if last.comma is not None:
        return f"{text[:at]}{part},{text[at:]}"
    return f"{text[: last.end]},{text[last.end : at]}{part}{text[at:]}"


def cut(text: str, brackets: Brackets, part: Part) -> str:
    """Take out `part`, one comma and the space that came with it. Comments around it stay."""
    index = brackets.parts.index(part)
    start, end = _before_spaces(text, part.start), part.end
    if part.comma is not None:
        text = text[: part.comma] + text[part.comma + 1 :]
    after = end_of(_SPACES, text, end)
    if _starts_line(text, part.start) and NEWLINE.match(text, after):
        start -= 2 if text.endswith("\r\n", 0, start) else 1
    elif _starts_line(text, part.start) or (index == 0 and len(brackets.parts) > 1):
        start, end = part.start, after
    text = text[:start] + text[end:]
    if part.comma is None and index and (comma := brackets.parts[index - 1].comma) is not None:
        return text[:comma] + text[comma + 1 :]
    close = brackets.close - (end - start) - (part.comma is not None)
    if len(brackets.parts) == 1 and not text[brackets.open + 1 : close].strip():
        return text[: brackets.open + 1] + text[close:]
    return text


def _after_content(text: str, brackets: Brackets) -> int:
    at = brackets.close
    while text[at - 1] in " \t\r\n":
        at -= 1
    return at


def _before_spaces(text: str, at: int) -> int:
    while text[at - 1] in " \t":
        at -= 1
    return at


def _starts_line(text: str, at: int) -> bool:
    return text[_before_spaces(text, at) - 1] in "\r\n"
