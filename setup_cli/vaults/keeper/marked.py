"""Our entries in a file that a person also edits.

Each ends in a comment that names its memory, the store that wrote it and a hash of each line. So our lines can be told
from the person's with no record but the file, and all the rest keeps its bytes.
"""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

MARK = re.compile(r"<!-- memstore (?P<id>[0-9a-f]{16}) (?P<store>[0-9a-f]{8}) ?(?P<hashes>[0-9a-f]*) -->")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_HASH = 6
_BOM = "\ufeff"
_LEFT_OVER = "## Your notes on a memory that is gone"


class _Block(NamedTuple):
    id: str
    store: str
    hashes: list[str]
    start: int
    # The line of its comment.
    end: int


def lines_of(text: str) -> list[str]:
    """With their ends, and split only where an editor splits them."""
    return _LINE.findall(text)


def without_ours(text: str) -> str:
    lines = lines_of(text)
    for block in reversed(list(_blocks(lines))):
        lines[block.start : block.end + 1] = _theirs_and_new(lines[block.start : block.end], block.hashes, [], "\n")
    return "".join(lines)


def revised(text: str, store: str, wanted: Mapping[str, Sequence[str]], is_gone: Callable[[str, str], bool]) -> str:
    """With the `wanted` entries (lines, by id) added or brought up to date. `is_gone` gets an id and its store."""
    bom = _BOM if text.startswith(_BOM) else ""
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
        new = _theirs_and_new(old, block.hashes, entry, newline)
    if not "".join(new).strip():
        lines[start - (start > 0 and not lines[start - 1].strip()) : block.end + 1] = []
        return
    if not entry and not new[0].startswith("## "):
        new.insert(0, _LEFT_OVER + newline)
    lines[start : block.end + 1] = [*new, _mark(block.id, store, entry) + newline]


def _theirs_and_new(old: list[str], hashes: list[str], entry: Sequence[str], newline: str) -> list[str]:
    """The person's lines as they are, and each of ours as it should now be."""
    filled = [line + newline for line in entry if line.strip()]
    becomes: dict[str, list[str]] = {}
    for change, first, last, new_first, new_last in SequenceMatcher(None, hashes, _hashes(entry)).get_opcodes():
        if change == "insert" and first:
            becomes[hashes[first - 1]] += filled[new_first:new_last]
        for step, known in enumerate(hashes[first:last]):
            until = new_last if first + step == last - 1 else min(new_first + step + 1, new_last)
            becomes[known] = filled[new_first + step : until]
    return [kept for line in old for kept in becomes.get(_hash(line), [line])]


def _blocks(lines: list[str]) -> Iterator[_Block]:
    floor = 0
    for end, line in enumerate(lines):
        if mark := MARK.fullmatch(line.strip()):
            hashes = re.findall(f".{{{_HASH}}}", mark["hashes"])
            above = range(end - 1, floor - 1, -1)
            start = next((at for at in above if [_hash(lines[at])] == hashes[:1]), None)
            if start is None:
                start = next((at for at in above if lines[at].startswith("## ")), floor)
            yield _Block(mark["id"], mark["store"], hashes, start, end)
            floor = end + 1


def _mark(entry_id: str, store: str, entry: Sequence[str]) -> str:
    return f"<!-- memstore {entry_id} {store} {''.join(_hashes(entry))}".rstrip() + " -->"


def _hashes(lines: Sequence[str]) -> list[str]:
    return [_hash(line) for line in lines if line.strip()]


def _hash(line: str) -> str:
    return hashlib.sha256(line.strip().encode(errors="replace")).hexdigest()[:_HASH]
