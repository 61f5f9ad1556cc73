"""Shows a change as a unified diff, without the secrets that stand near it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from setup_cli.base.redaction import REDACTED, redact
from setup_cli.install.plan import Change

CONTEXT_LINES = 3
WINDOW_LINES = 1000
LINE_LIMIT = 4000

# In a conversation this is most often a hash. In an agent's settings it is most often a key.
_LONG_HEX = re.compile(r"(?<![\w/])[0-9a-fA-F]{32,}(?![\w/])")


def unified(change: Change) -> str:
    old, new = _lines(change.before), _lines(change.after)
    shown = [
        f"--- {'/dev/null' if change.before is None else change.path}",
        f"+++ {'/dev/null' if change.after is None else change.path}",
    ]
    for hunk in _SparseMatcher(old, new).get_grouped_opcodes(CONTEXT_LINES):
        shown.append(f"@@ -{_range(hunk[0][1], hunk[-1][2])} +{_range(hunk[0][3], hunk[-1][4])} @@")
        for tag, old_start, old_end, new_start, new_end in hunk:
            removed, added = old[old_start:old_end], new[new_start:new_end]
            if tag == "equal":
                shown += _marked(" ", [line if len(line) <= LINE_LIMIT else "…\n" for line in removed])
                continue
            if len(removed) == len(added) == 1 and len(removed[0]) > LINE_LIMIT:
                removed, added = _differing_parts(removed[0], added[0])
            shown += _marked("-", removed)
            shown += _marked("+", added, ours=change.before is None)
    return "\n".join(shown) + "\n"


class _SparseMatcher(SequenceMatcher[str]):
    """Compares only a window of lines at each difference: difflib alone takes minutes over a large file."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        self._old, self._new = old, new

    def get_opcodes(self) -> list[Any]:
        old, new = self._old, self._new
        opcodes: list[Any] = []
        i = j = 0
        while i < len(old) or j < len(new):
            start = i, j
            while i < len(old) and j < len(new) and old[i] == new[j]:
                i, j = i + 1, j + 1
            if (i, j) != start:
                opcodes.append(("equal", start[0], i, start[1], j))
                continue
            window = SequenceMatcher(None, old[i : i + WINDOW_LINES], new[j : j + WINDOW_LINES])
            tag, _, old_count, _, new_count = window.get_opcodes()[0]
            opcodes.append((tag, i, i + old_count, j, j + new_count))
            i, j = i + old_count, j + new_count
        return opcodes


def _lines(content: bytes | None) -> list[str]:
    return [line.decode(errors="replace") for line in (content or b"").splitlines(keepends=True)]


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _differing_parts(old: str, new: str) -> tuple[list[str], list[str]]:
    head = _common_length(old, new)
    tail = _common_length(old[head:][::-1], new[head:][::-1])
    return [f"…{old[head : len(old) - tail]}…\n"], [f"…{new[head : len(new) - tail]}…\n"]


def _common_length(old: str, new: str) -> int:
    return bisect_left(range(min(len(old), len(new))), True, key=lambda at: not new.startswith(old[: at + 1]))


def _marked(mark: str, lines: list[str], *, ours: bool = False) -> Iterator[str]:
    for line in lines:
        text = line.rstrip("\r\n")
        # Redact more than is shown, so that no secret is cut down to something unrecognisable.
        safe = text if ours else _LONG_HEX.sub(REDACTED, redact(text[: 2 * LINE_LIMIT]))
        yield mark + (safe if len(text) <= LINE_LIMIT else safe[:LINE_LIMIT] + "…")
        if text == line:
            yield "\\ No newline at end of file"
