"""Reads TOML that a person wrote."""

import re
import tomllib
from collections.abc import Callable
from typing import Any

ONE_LINE_STRING = r""""(?:[^"\\]|\\.)*"|'[^']*+'"""
KEY_PIECE = re.compile(rf"[\w-]+|{ONE_LINE_STRING}")
_MOST_KEY_PIECES = 100
# tomllib's time for a dotted key grows with the square of its length.
_ENDLESS_KEY = re.compile(
    rf"(?:^|[{{,])[ \t\[]*+(?:(?>{KEY_PIECE.pattern})[ \t]*+\.[ \t]*+){{{_MOST_KEY_PIECES + 1}}}", re.M
)
# For the slips that people make most.
REMEDY = 'Put text in straight quotes, as in "off", and a path with backslashes in single ones'


def loads(text: str, parse_float: Callable[[str], Any] = float) -> dict[str, Any]:
    """Raises ValueError for a fault, and RecursionError for too much nesting."""
    if _ENDLESS_KEY.search(text):
        raise RecursionError(f"a key is nested more than {_MOST_KEY_PIECES} levels deep")
    return tomllib.loads(text, parse_float=parse_float)
