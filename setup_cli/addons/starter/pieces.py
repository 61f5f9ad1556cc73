"""Splits Markdown into redacted pieces, each short enough to be recalled whole."""

import re
import textwrap
from collections.abc import Iterator

from setup_cli.base import markdown_outline
from setup_cli.base.redaction import redact
from setup_cli.base.text import shorten, storable
from setup_cli.memory.model import PROCEDURE

DOCUMENT = "document"

_MAX_BODY = 850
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
    lines = storable(markdown).split("\n")
    # Redacted whole, since a key or a private part can span headings.
    text = redact("\n".join(lines[markdown_outline.front_matter_end(lines) :]))
    for title, section in _sections(text):
        for body in _bodies(section):
            is_procedure = len(_STEP.findall(body)) > 1 or _COMMAND.search(body)
            yield PROCEDURE if is_procedure else DOCUMENT, f"{title}:\n{body}" if title else body


def _sections(text: str) -> Iterator[tuple[str, list[str]]]:
    headings: dict[int, str] = {}
    lines: list[str] = []
    for level, line, is_code in markdown_outline.outline(text.split("\n")):
        if level:
            yield _title(headings), lines
            headings, lines = {depth: above for depth, above in headings.items() if depth < level}, []
            headings[level] = line
        elif is_code or not _IMPORT.fullmatch(line.strip()):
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
