"""Tells a command's expanded template from words that a person typed, where a transcript does not."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from setup_cli.base import markdown_outline

# Arguments, and the output of a command.
_FILLED_IN = re.compile(r"\$(?:ARGUMENTS|@|\d+|\{[^}]*\})|!`[^`]*`")
_MOST_FILES = 500
_MOST_BYTES = 200_000
# A person may well type anything shorter.
_LEAST_WORDS = 3


def texts_in(*folders: Path) -> list[str]:
    texts = []
    for path in islice((path for folder in folders for path in folder.rglob("*.md")), _MOST_FILES):
        with suppress(OSError):
            if path.is_file() and path.stat().st_size <= _MOST_BYTES:
                lines = path.read_text("utf-8-sig", errors="replace").split("\n")  # As the agents read it.
                texts.append("\n".join(lines[markdown_outline.front_matter_end(lines) :]))
    return texts


def fixed_parts(templates: Iterable[str]) -> list[list[str]]:
    """The pieces of each template that every use of it holds."""
    split = ([" ".join(piece.split()) for piece in _FILLED_IN.split(template)] for template in templates)
    return [pieces for pieces in split if len(" ".join(pieces).split()) >= _LEAST_WORDS]


def is_expanded(prompt: str, templates: list[list[str]]) -> bool:
    words = " ".join(prompt.split()) if templates else ""
    return any(words.startswith(pieces[0]) and all(piece in words for piece in pieces) for pieces in templates)
