"""Finds the bytes of a SQLite file that hold nothing, as https://sqlite.org/fileformat.html defines them."""

import struct
from collections.abc import Iterator
from io import FileIO

# In a larger file, the first byte of an overflow page could pass for the type of a b-tree page.
MOST_PAGES = 2**25 - 1
_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}  # By the type of b-tree page.
_FILE_HEADER_BYTES = 100
_LOG_HEADER_BYTES, _FRAME_HEADER_BYTES = 32, 24
# The page here is never used, and Windows refuses to read it.
_LOCK_BYTE = 2**30
_READ_AT_ONCE = 2**18
_HEADER, _FREE_BLOCK = struct.Struct(">BHHH"), struct.Struct(">HH")


class Unexpected(Exception):
    """The file is not as our own writers leave it."""


class Pages:
    """The pages of a database without auto-vacuum, numbered from 1."""

    def __init__(self, file: FileIO, size: int) -> None:
        self._file, self._size = file, size
        self._zeros = bytes(size)
        self._blank: set[int] = set()

    def with_leftovers(self) -> list[int]:
        """The pages whose unused space is not blank. It needs no lock, since `wipe` reads them again."""
        found, size, zeros = [], self._size, self._zeros
        for first, block in self._blocks():
            for number, at in enumerate(range(0, len(block) - size + 1, size), first):
                kind, free, cells, content = _HEADER.unpack_from(block, at)
                if kind in _HEADER_BYTES and not free:  # As nearly all are, so this spares them the call below.
                    if not zeros.startswith(block[at + _HEADER_BYTES[kind] + 2 * cells + 2 : at + (content or size)]):
                        found.append(number)
                elif block.startswith(zeros, at):
                    self._blank.add(number)
                elif _may_have_leftovers(block[at : at + size], number):
                    found.append(number)
        return found

    def wipe(self, number: int) -> None:
        """Blank a page's unused space. Nobody may write to the file meanwhile."""
        page = self._read(number)
        if spans := [span for span in _unused(page, number) if not self._zeros.startswith(page[slice(*span)])]:
            _require_no_cell_in(spans, page, number)
        for start, end in spans:
            self._file.seek((number - 1) * self._size + start)
            if self._file.write(self._zeros[: end - start]) != end - start:
                raise OSError("a write was cut short")

    def require_blank_free_pages(self) -> None:
        """Only a program that does not set `secure_delete` leaves anything in them."""
        trunk, left = struct.unpack_from(">II", self._read(1), 32)
        while trunk:
            if left <= 0 or len(page := self._read(trunk)) < self._size:
                raise Unexpected
            trunk, count, *numbers = struct.unpack(f">{self._size // 4}I", page)
            unknown = (each for each in numbers[:count] if each not in self._blank)
            if max(numbers) > MOST_PAGES or any(self._read(each) != self._zeros for each in unknown):
                raise Unexpected
            left -= count + 1

    def in_log(self, path: str) -> set[int]:
        """The pages that a write-ahead log holds, or has held."""
        numbers, at = set(), _LOG_HEADER_BYTES
        with open(path, "rb", buffering=0) as log:
            while log.seek(at) and (number := log.read(4)):
                numbers.add(int.from_bytes(number))
                at += _FRAME_HEADER_BYTES + self._size
        return numbers - {0}

    def _read(self, number: int) -> bytes:
        self._file.seek((number - 1) * self._size)
        return self._file.read(self._size)

    def _blocks(self) -> Iterator[tuple[int, bytes]]:
        at = 0
        while True:
            at += self._size if at == _LOCK_BYTE else 0
            self._file.seek(at)
            if not (block := self._file.read(_READ_AT_ONCE)):
                return
            yield at // self._size + 1, block
            at += len(block)


def _may_have_leftovers(page: bytes, number: int) -> bool:
    try:
        return any(page.count(0, start, end) < end - start for start, end in _unused(page, number))
    except Unexpected:  # It may have been read while it was being written.
        return True


def _unused(page: bytes, number: int) -> list[tuple[int, int]]:
    """Of a b-tree page: the gap between its cells and the pointers to them, and its free blocks."""
    header = _FILE_HEADER_BYTES if number == 1 else 0
    if not page or page[header] not in _HEADER_BYTES:
        return []
    kind, free, cells, content = _HEADER.unpack_from(page, header)
    start, end = header + _HEADER_BYTES[kind] + 2 * cells, content or 2**16
    if not start <= end <= len(page):
        raise Unexpected
    # The pointer to a cell that has been moved or deleted stays behind. One page in five has those two bytes.
    spans = [(start + 2, end)] if start + 2 < end else []
    while free:
        if not end <= free <= len(page) - _FREE_BLOCK.size:
            raise Unexpected
        following, size = _FREE_BLOCK.unpack_from(page, free)
        if size < _FREE_BLOCK.size or (end := free + size) > len(page):
            raise Unexpected
        spans.append((free + _FREE_BLOCK.size, end))
        free = following
    return spans


def _require_no_cell_in(spans: list[tuple[int, int]], page: bytes, number: int) -> None:
    """A damaged header must not cost what doctor could still save."""
    header = _FILE_HEADER_BYTES if number == 1 else 0
    kind, _, cells, _ = _HEADER.unpack_from(page, header)
    pointers = struct.unpack_from(f">{cells}H", page, header + _HEADER_BYTES[kind])
    if any(start <= pointer < end for start, end in spans for pointer in pointers):
        raise Unexpected
