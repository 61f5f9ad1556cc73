"""Our entries in a file that a person also edits.

Each ends in a comment that names its memory, the store that wrote it and a hash of each line. So our lines can be told
from the person's with no record but the file, and all the rest keeps its bytes.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from setup_cli.base.lines import BOM, lines_of

MARK = re.compile(r"<!-- memstore (?P<id>[0-9a-f]{16}) (?P<store>[0-9a-f]{8}) ?(?P<hashes>[0-9a-f]*) -->")
_HASH = 6
# A line that one of the person's own entries may well have too.
_COMMONPLACE = re.compile(r"- \*\*(?:type|Status|Repos)\*\*:.*|_\(.*\)_|\W*|```.*")
_LEFT_OVER = "## Your notes on a memory that is gone"


class _Block(NamedTuple):
    id: str
    store: str
    hashes: list[str]
    start: int
    # The line of its comment.
    end: int


def ids_by_start(lines: list[str]) -> dict[int, str]:
    """The id of each entry of ours, by the index of its first line."""
    return {block.start: block.id for block in _blocks(lines) if block.hashes}


def without_ours(text: str) -> str:
    lines = lines_of(text)
    for block in reversed(list(_blocks(lines))):
        lines[block.start : block.end + 1] = _merge_lines(lines[block.start : block.end], block.hashes, [], "\n")
    return "".join(lines)


def revised(text: str, store: str, wanted: Mapping[str, Sequence[str]], is_gone: Callable[[str, str], bool]) -> str:
    """With the `wanted` entries (lines, by id) added or brought up to date. `is_gone` gets an id and its store."""
    bom = BOM if text.startswith(BOM) else ""
    lines, newline = lines_of(text.removeprefix(bom)), "\r\n" if "\r\n" in text else "\n"
    blocks = list(_blocks(lines))
    for block in reversed(blocks):
        if block.id in wanted:
            _revise(lines, block, store, wanted[block.id], newline)
        elif is_gone(block.id, block.store):
            _revise(lines, block, store, [], newline)
    present = {block.id for block in blocks}
    for entry_id, entry in wanted.items():
        if entry and entry_id not in present:
            if lines and not lines[-1].endswith(("\n", "\r")):
                lines[-1] += newline
            lines += [line + newline for line in ("", *entry, _mark(entry_id, store, entry))]
    return bom + "".join(lines)


def _revise(lines: list[str], block: _Block, store: str, entry: Sequence[str], newline: str) -> None:
    start, old = block.start, lines[block.start : block.end]
    if _hashes(entry) == block.hashes:
        return
    if entry and (_hashes(old) == block.hashes or not block.hashes):
        new = [line + newline for line in entry]
        if not block.hashes:  # It is remembered anew, after the notes that the person made on it before.
            new = [*old, newline, *new]
    else:
        new = _merge_lines(old, block.hashes, entry, newline)
    if not "".join(new).strip():
        lines[start - (start > 0 and not lines[start - 1].strip()) : block.end + 1] = []
        return
    if not entry and not new[0].startswith("## "):
        new.insert(0, _LEFT_OVER + newline)
    lines[start : block.end + 1] = [*new, _mark(block.id, store, entry) + newline]


def _merge_lines(old: list[str], hashes: list[str], entry: Sequence[str], newline: str) -> list[str]:
    """The person's lines as they are, and each of ours as it should now be."""
    filled = [line + newline for line in entry if line.strip()]
    becomes: list[list[str]] = [[] for _ in hashes]
    for change, first, last, new_first, new_last in SequenceMatcher(None, hashes, _hashes(entry)).get_opcodes():
        if change == "insert" and first:
            becomes[first - 1] += filled[new_first:new_last]
        for step, at in enumerate(range(first, last)):
            until = new_last if at == last - 1 else min(new_first + step + 1, new_last)
            becomes[at] = filled[new_first + step : until]
    unclaimed = defaultdict(list)
    for known, new in zip(hashes, becomes, strict=True):
        unclaimed[known].append(new)
    # From the comment upward, and each of ours once: the person may have written the same line.
    parts = [unclaimed[known].pop() if unclaimed[known := _hash(line)] else [line] for line in reversed(old)]
    return [line for part in reversed(parts) for line in part]


def _blocks(lines: list[str]) -> Iterator[_Block]:
    floor = 0
    for end, line in enumerate(lines):
        if mark := MARK.fullmatch(line.strip()):
            hashes = re.findall(f".{{{_HASH}}}", mark["hashes"])
            yield _Block(mark["id"], mark["store"], hashes, floor + _start(lines[floor:end], hashes), end)
            floor = end + 1


def _start(above: list[str], hashes: list[str]) -> int:
    """Where the entry begins, in the lines above its comment. Editors hide comments, so one can outlive its entry."""
    upward = range(len(above) - 1, -1, -1)
    if (unchanged := next((at for at in upward if [_hash(above[at])] == hashes[:1]), None)) is not None:
        return unchanged
    heading, known = next((at for at in upward if above[at].startswith("## ")), 0), set(hashes)
    has_our_words = any(_hash(line) in known and not _COMMONPLACE.fullmatch(line.strip()) for line in above[heading:])
    ends_as_ours = [_hash(line) for line in above[-1:]] == hashes[-1:]
    return heading if has_our_words or ends_as_ours or not hashes else len(above)


def _mark(entry_id: str, store: str, entry: Sequence[str]) -> str:
    return f"<!-- memstore {entry_id} {store} {''.join(_hashes(entry))}".rstrip() + " -->"


def _hashes(lines: Sequence[str]) -> list[str]:
    return [_hash(line) for line in lines if line.strip()]


def _hash(line: str) -> str:
    return hashlib.sha256(line.strip().encode(errors="replace")).hexdigest()[:_HASH]
