"""Takes secrets and private passages out of text before it is logged, stored or sent.

Every rule takes time in proportion to the text. Hooks import this package, so patterns are kept as strings
and `re` compiles them at first use. Write `(?>(?:...)*)`, never `(?:...)*+`: Python before 3.11.5 (Debian 12 has
3.11.2) matches a possessive group wrongly.
"""

import re

from setup_cli.redaction import formats, labelled, randomness

REDACTED = "[REDACTED]"

_PRIVATE_TAG = r"(?i)<(/?)private(?:\s++[\w-]++=[^<>]*+)?\s*+>"
_MOST_PASSES = 5


def redact(text: str) -> str:
    """Drop private passages and replace each secret with [REDACTED]."""
    # A replacement changes what stands beside its neighbours, which can show another secret.
    for _ in range(_MOST_PASSES):
        before, text = text, _replace_secrets(drop_private(text))
        if text == before:
            break
    return text


def drop_private(text: str) -> str:
    """Drop what is inside <private> tags. They may nest, and one left open hides the rest."""
    kept, depth, position = [], 0, 0
    for tag in re.finditer(_PRIVATE_TAG, text):
        if not tag[1]:
            if not depth:
                kept.append(text[position : tag.start()])
            depth += 1
        elif depth:
            depth -= 1
            position = tag.end()
    if not depth:
        kept.append(text[position:])
    return "".join(kept)


def secrets_in(text: str) -> list[str]:
    return [text[start:end] for start, end in _spans(text)]


def _spans(text: str) -> list[tuple[int, int]]:
    return sorted([*formats.find(text), *labelled.find(text), *randomness.find(text)])


def _replace_secrets(text: str) -> str:
    kept: list[str] = []
    position = 0
    for start, end in _spans(text):
        if start > position or not kept:
            kept += [text[position:start], REDACTED]
        position = max(position, end)
    return "".join([*kept, text[position:]])
