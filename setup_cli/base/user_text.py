"""Turns the bytes that a person saved or piped into text. They are UTF-8, or are refused."""

from __future__ import annotations

import sys

from setup_cli.base.errors import MemstoreError
from setup_cli.base.lines import BOM


class NotUtf8(MemstoreError):
    pass


def exact(content: bytes, name: object) -> str:
    """The text with its BOM and line ends, to be written back."""
    try:
        # UTF-16, which PowerShell's `>` and `>>` write, can be valid UTF-8 with a NUL beside each letter.
        if (fault := content.find(b"\0")) < 0:
            return content.decode()
    except UnicodeDecodeError as error:
        fault = error.start
    line = content.count(b"\n", 0, fault) + 1
    raise NotUtf8(f"{name} is not UTF-8 text (line {line}). Save it as UTF-8.")


def plain(content: bytes, name: object) -> str:
    """The text with LF for each line end, and no BOM: files that were joined have one at each seam."""
    return exact(content, name).replace(BOM, "").replace("\r\n", "\n").replace("\r", "\n")


def from_stdin(limit: int, *, one_line: bool = False) -> str:
    """At most `limit` characters. With `one_line`, Enter ends what is typed in a terminal."""
    most = 4 * limit + 8  # A character takes up to four bytes, and a BOM and a line end may come with them.
    given = (sys.stdin.buffer.readline if one_line and sys.stdin.isatty() else sys.stdin.buffer.read)(most + 1)
    if len(given) > most or len((text := plain(given, "Stdin")).strip()) > limit:
        raise MemstoreError(f"Stdin is over the limit of {limit:,} characters. Shorten or split it.")
    return text
