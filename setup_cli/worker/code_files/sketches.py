"""A sample of a file's lines, as marks, by which to tell later how much of it is left."""

from zlib import crc32

LARGEST_FILE = 1_000_000
_SAMPLED = 48
_FEWEST_LINES_CHANGED = 10
_LEAST_SHARE_KEPT = 1 / 2
_LEAST_SHARE_OF_NEW = 1 / 5

# The number of distinct lines, then the lowest of their marks. Empty where the lines cannot be compared.
Sketch = list[int]


def lines_of(content: bytes) -> set[int] | None:
    """None unless it is text. Layout is no change, and a line that is only a bracket says nothing."""
    if len(content) > LARGEST_FILE or b"\0" in content:
        return None
    lines = (line.translate(None, b" \t'\",;") for line in content.splitlines())
    return {crc32(line) for line in lines if line.strip(b"()[]{}")}


def of(lines: set[int] | None) -> Sketch:
    return [len(lines), *sorted(lines)[:_SAMPLED]] if lines else []


def is_much_changed(then: Sketch, now: set[int] | None) -> bool:
    if len(then) < 2 or now is None:
        return False
    count, *sample = then
    kept = count * len(now.intersection(sample)) / len(sample)
    is_mostly_other = kept < count * _LEAST_SHARE_KEPT or kept < len(now) * _LEAST_SHARE_OF_NEW
    return is_mostly_other and count + len(now) - 2 * kept >= _FEWEST_LINES_CHANGED
