"""Finds a secret again where an answer repeats it without the label that gave it away.

A secret is known only by a mark too short to recover it from.
"""

import re
from collections.abc import Collection
from zlib import crc32

from setup_cli.redaction import REDACTED, secrets_in

_WORD = re.compile(r"""[^\s"'`=:@/(),;<>\[\]{}*]{6,}""")
_CLOSING_PUNCTUATION = ".!?"


def marks_of_secrets(text: str) -> list[int]:
    return [_mark(word) for secret in secrets_in(text) for word in _WORD.findall(secret)]


def without_echoes(text: str, marks: Collection[int]) -> str:
    return _WORD.sub(lambda word: REDACTED if _mark(word[0]) in marks else word[0], text) if marks else text


def _mark(word: str) -> int:
    word = word.rstrip(_CLOSING_PUNCTUATION)
    return len(word) << 16 | crc32(word.encode(errors="replace")) & 0xFFFF
