"""Sets aside the one large value of a JSON file, so that it is parsed once and no edit has to copy it.

Nearly all of a `.claude.json` of many megabytes is its `projects`, where we have nothing to change.
"""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

LARGE = 2**18

_UP_TO_VALUE = re.compile(r'\s*[{,]\s*("(?:[^"\\]|\\.)*")\s*:\s*')
# `int` refuses NaN and Infinity, as JSON does.
_DECODER = json.JSONDecoder(parse_constant=int)


@dataclass(frozen=True, eq=False)
class LargeValue:
    key: str
    value: Any
    spelling: bytes
    # A list of one random text, on as many lines as the value has: line numbers in messages stay true.
    stand_in: bytes

    def take_out(self, content: bytes) -> bytes:
        return content.replace(self.spelling, self.stand_in, 1)

    def put_back(self, content: bytes) -> bytes:
        return content.replace(self.stand_in, self.spelling, 1)

    def stands_in(self, values: Any) -> bool:
        """Whether `values` have the stand-in under this key. `take_out` may have matched another place."""
        return isinstance(values, dict) and values.get(self.key) == json.loads(self.stand_in)


def find(content: bytes) -> LargeValue | None:
    """The first large top-level value that is strict JSON. Whether the rest is valid is for the caller to learn."""
    with suppress(ValueError, RecursionError):
        text, end = content.decode(), 0
        while member := _UP_TO_VALUE.match(text, end):
            value, end = _DECODER.raw_decode(text, member.end())
            if end - member.end() > LARGE:
                spelling = content[len(text[: member.end()].encode()) : len(content) - len(text[end:].encode())]
                return LargeValue(json.loads(member[1]), value, spelling, _stand_in(spelling))
    return None


def _stand_in(spelling: bytes) -> bytes:
    newline = b"\r\n" if b"\r" in spelling else b"\n"
    return b'[%s"%s"]' % (newline * spelling.count(b"\n"), os.urandom(16).hex().encode())
