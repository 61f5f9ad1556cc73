"""Splits Markdown into redacted pieces, each short enough to be recalled whole."""

import re
import textwrap
from collections.abc import Iterator

from setup_cli.base.redaction import redact
from setup_cli.base.text import shorten, storable
from setup_cli.memory.model import PROCEDURE

DOCUMENT = "document"

_MAX_BODY = 850
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?:[\w-]+:.*\n(?:.*\n)*?)?---[ \t]*(?:\n|\Z)")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_FENCE = re.compile(r"\s*(`{3,}+(?!.*`)|~{3,})")
_IMPORT = re.compile(r"@\S+")
_STEP = re.compile(r"^ *\d+[.)] ", re.MULTILINE)
_PROGRAMS = r"(?:\./\S+|make|just|npm|npx|pnpm|yarn|bun|uv|pip|poetry|pytest|cargo|go|mvn|gradle|docker|kubectl|git)"
_COMMAND = re.compile(
    rf"^ *(?:```|~~~) *(?:sh|bash|zsh|shell|console|powershell)\b|^ *\$ \S|\b[Rr]un:? `"
    rf"|`{_PROGRAMS} [^`\n]|^ *(?:```|~~~)\n *{_PROGRAMS}\s",
    re.MULTILINE,
)


def split(markdown: str) -> Iterator[tuple[str, str]]:
    """The kind and the text of each piece."""
    # Redacted whole, since a key or a private part can span headings.
    text = redact(_FRONT_MATTER.sub("", storable(markdown)))
    for title, lines in _sections(text):
        for body in _bodies(lines):
            is_procedure = len(_STEP.findall(body)) > 1 or _COMMAND.search(body)
            yield PROCEDURE if is_procedure else DOCUMENT, f"{title}:\n{body}" if title else body


def _sections(text: str) -> Iterator[tuple[str, list[str]]]:
    headings: dict[int, str] = {}
    lines: list[str] = []
    fence = ""
    for line in text.split("\n"):
        if mark := _FENCE.match(line):
            fence = "" if fence and mark[1].startswith(fence) else fence or mark[1]
        if not fence and (heading := _HEADING.match(line)):
            yield _title(headings), lines
            level, lines = len(heading[1]), []
            headings = {depth: above for depth, above in headings.items() if depth < level}
            headings[level] = heading[2].strip()
        elif fence or not _IMPORT.fullmatch(line.strip()):
            lines.append(line.rstrip())
    yield _title(headings), lines


def _title(headings: dict[int, str]) -> str:
    """Join the headings. The top one is left out, or every piece would match the same prompts."""
    lower = [heading for level, heading in headings.items() if level > 1]
    return shorten(" > ".join(lower or headings.values()), 140)


def _bodies(lines: list[str]) -> Iterator[str]:
    body = ""
    for line in lines:
        for part in textwrap.wrap(line, _MAX_BODY) if len(line) > _MAX_BODY else [line]:
            if len(body) + len(part) > _MAX_BODY and body.strip():
                yield body.strip()
                body = ""
            body += f"{part}\n"
    if body.strip():
        yield body.strip()
