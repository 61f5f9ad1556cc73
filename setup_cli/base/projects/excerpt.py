"""Reads only some records of checkouts.json. Years leave hundreds there, and parsing them all would slow each hook."""

from __future__ import annotations

import json
from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# No string can hold these, since a quote in a string is escaped.
_RECORD, _UNMOVED, _NONE_EXPECTED = '": {"path": ', '"is_moved": false', '}}, "expected": [], '
_CHECKSUM = b', "checksum": '


def sealed(stored: dict[str, Any]) -> bytes:
    """The file's content. Its last field shows that the rest is neither damaged nor spelled in another way."""
    body = json.dumps(stored).encode().removesuffix(b"}")
    return b"%b%b%d}" % (body, _CHECKSUM, crc32(body))


def about(file: str, paths: list[str]) -> dict[str, Any]:
    """The checkouts at these paths, those that share a name with them, past or present, and those yet to be moved.

    Empty if only the whole file will do.
    """
    try:
        with open(file, "rb", buffering=0) as opened:
            body, _, checksum = opened.read().rpartition(_CHECKSUM)
        if checksum != b"%d}" % crc32(body) or (text := body.decode()).rfind(_NONE_EXPECTED) < 0:
            return {}
        found: dict[int, Any] = {}
        sought: set[str] = set()
        wanted = {_UNMOVED, *map(json.dumps, paths)}
        for _ in ("their paths", "their names", "the names that those have left"):
            starts = {start for each in wanted - sought for start in _records_with(each, text)} - found.keys()
            found |= {start: json.JSONDecoder().raw_decode(text, start + len('": '))[0] for start in starts}
            sought |= wanted
            wanted = {json.dumps(named["name"]) for each in found.values() for named in (each, *each["earlier"])}
    except (OSError, ValueError):
        return {}
    return {"checkouts": {text[text.rfind('"', 0, start) + 1 : start]: found[start] for start in sorted(found)}}


def _records_with(piece: str, text: str) -> Iterator[int]:
    at = 0
    while (at := text.find(piece, at + 1)) > 0:
        if (start := text.rfind(_RECORD, 0, at)) > 0:
            yield start
