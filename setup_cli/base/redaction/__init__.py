"""Takes secrets and private passages out of text before it is logged, stored or sent.

Every rule takes time in proportion to the text. Hooks run this, so a rule is imported, and its pattern compiled, only
for a text that has its clue. Write `(?>(?:...)*)`, never `(?:...)*+`: Python before 3.11.5 (Debian 12 has 3.11.2)
matches a possessive group wrongly.
"""

import re
from collections.abc import Callable

from setup_cli.base.redaction import clues

REDACTED = "[REDACTED]"

_PRIVATE_TAG = r"(?i)<(/?)private(?:\s++[\w-]++=[^<>]*+)?\s*+>"
_MOST_PASSES = 5

Spans = list[tuple[int, int]]


def drop_private(text: str) -> str:
    """Drop what is inside <private> tags. They may nest, and one left open hides the rest."""
    if "<" not in text or "private" not in text.casefold():
        return text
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


def known_by_shape(text: str) -> Spans:
    spans, long_words = [], clues.long_words(text)
    if "PRIVATE KEY" in text or (long_words and clues.has_key(long_words)):
        from setup_cli.base.redaction import formats

        spans += formats.find(text)
    if long_words and clues.has_long_run(long_words):
        from setup_cli.base.redaction import randomness

        spans += randomness.find(text)
    return spans


def known_by_context(text: str) -> Spans:
    """Those that only the words around them give away."""
    spans, found, has_fields = [], clues.found_in(text.casefold()), clues.has_fields(text)
    if not (found or has_fields):
        return []
    if not found.isdisjoint(clues.LABELS):
        from setup_cli.base.redaction import labelled

        spans += labelled.find(text)
    if (names := clues.places(found)) or has_fields:
        from setup_cli.base.redaction import places

        spans += places.find(text, names)
    if forms := clues.prose_forms(text, found):
        from setup_cli.base.redaction import prose

        spans += prose.find(text, forms)
    return spans


def redact(text: str, by_context: Callable[[str], Spans] = known_by_context) -> str:
    """Drop private passages and replace each secret with [REDACTED]."""
    # A replacement changes what stands beside its neighbours, which can show another secret.
    for _ in range(_MOST_PASSES):
        before, public = text, drop_private(text)
        if (text := _replaced(public, known_by_shape(public) + by_context(public))) == before:
            break
    return text


def _replaced(text: str, secrets: Spans) -> str:
    kept: list[str] = []
    position = 0
    for start, end in sorted(secrets):
        if start > position or not kept:
            kept += [text[position:start], REDACTED]
        position = max(position, end)
    return "".join([*kept, text[position:]])
