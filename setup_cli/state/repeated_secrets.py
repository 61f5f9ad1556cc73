"""Finds a secret again where it is repeated without the label that gave it away.

A secret is known only by a mark too short to recover it from.
"""

import re
from collections import Counter
from zlib import crc32

from setup_cli.base.redaction import REDACTED, Spans, known_by_shape

_OFTEN = 3
# A longer secret is known by its start.
_LONGEST = 64
_SIGNS = r"""\s"'`=:@/(),;<>\[\]{}*"""
_SIGN = f"[{_SIGNS}]"
_IN_A_WORD = frozenset("0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<= -p))\S"
# Everyone's first password, and a word that the conversation needs.
_ORDINARY = """
    password passwd secret secrets example testing default changeme postgres postgresql mariadb mongodb rabbitmq
    elastic grafana keycloak airflow minioadmin docker ubuntu vagrant oracle django laravel wordpress localhost
    development production staging placeholder username private
"""


def marks_of_secrets(text: str, known_by_context: Spans) -> list[int]:
    secrets = Counter(text[start:end] for start, end in known_by_context)
    # Source code can seem to label a word such as `wrapper`, which it then goes on using.
    unlabelled = Counter(re.findall(r"[A-Za-z]++", text)) - secrets if secrets else secrets
    marks = []
    for secret in secrets:
        # One that is redacted wherever it stands needs no mark.
        if unlabelled[secret] < _OFTEN and (0, len(secret)) not in known_by_shape(secret):
            parts = [part for part in re.split(_SIGN, secret) if re.search(r"\d", part)]
            forms = dict.fromkeys([secret, secret.strip("*").rstrip(".!?"), *parts])
            marks += [_mark(form[:_LONGEST]) for form in forms if _is_distinctive(form)]
    return marks


def marks_of_private(text: str, public: str) -> list[int]:
    """Mark the names and numbers that only private parts hold. Other words are too common."""
    words = re.findall(r"(?<![.!?] )(?<![>\n])\b[A-Z][a-z]++\b|\b[A-Za-z]*+\d[A-Za-z\d]*+", text[1:])
    return [_mark(word[:_LONGEST]) for word in words[:50] if _is_distinctive(word) and word not in public]


def without_repeats(text: str, marks: list[int]) -> str:
    known, lengths = set(marks), sorted({mark >> 16 & 0xFFFF for mark in marks}, reverse=True)
    sums = {mark & 0xFFFF for mark in marks}
    # Most secrets have no sign in them, and most words are too short to be one.
    has_room = "" if not marks or any(mark >> 32 for mark in marks) else f"(?=[^{_SIGNS}]{{{lengths[-1]}}})"
    kept, position = [], 0
    for start in (first.start() for first in re.finditer(has_room + _START, text)):
        for length in lengths if start >= position else ():
            if text[start + length : start + length + 1] not in _IN_A_WORD or length == _LONGEST:
                piece = text[start : start + length]
                if len(piece) == length and _sum(piece) in sums and _mark(piece) in known:
                    kept += [text[position:start], REDACTED]
                    position = start + length if length != _LONGEST else _end_of_word(text, start + length)
                    break
    return "".join([*kept, text[position:]])


def _is_distinctive(secret: str) -> bool:
    from setup_cli.base.redaction import values

    word = secret.lower()
    return len(word) >= 6 and word not in _ORDINARY.split() and not values.is_keyword(word)


def _end_of_word(text: str, position: int) -> int:
    rest = re.compile(r"""[^\s"'`]*""").match(text, position)
    return rest.end() if rest else position


def _sum(secret: str) -> int:
    return crc32(secret.encode(errors="replace")) & 0xFFFF


def _mark(secret: str) -> int:
    """Pack its length, checksum and count of signs and foreign letters. The count prevents chance matches."""
    return len(re.findall(f"{_SIGN}|[^ -~]", secret)) << 32 | len(secret) << 16 | _sum(secret)
