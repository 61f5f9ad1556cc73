"""Which memories name which paths, so that a tool call's hook need not open a store to find that none does.

The file is a line of JSON, which is its writer's, and then sorted entries of one size. Each has the mark of a path's
ending, the mark of a project's name and a memory's id. It holds no text.
"""

from __future__ import annotations

from io import FileIO
from zlib import crc32

from setup_cli.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.base.paths import Folders

ENTRY_BYTES = 16


def path(folders: Folders) -> str:
    return folders.in_data("code-files", "index")


def mark(text: str) -> bytes:
    return crc32(text.lower().encode(errors="replace")).to_bytes(4)


def entry(mention: str, project: str, episode_id: str) -> bytes:
    ending = "/".join(mention.removeprefix("~/").strip("/").split("/")[-2:])
    return mark(ending) + mark(project) + bytes.fromhex(episode_id)


def read(folders: Folders) -> tuple[bytes, int]:
    """The whole file, and where its entries start."""
    try:
        with files.when_free(FileIO, path(folders)) as file:
            content = file.readall()
    except OSError:
        return b"", 0
    return content, content.find(b"\n") + 1


def ids(index: tuple[bytes, int], parts: list[str], projects: list[str]) -> list[str]:
    """The memories that may name the path with these parts. `projects` are marks, in hexadecimal."""
    content, start = index
    found = []
    for wanted in dict.fromkeys((mark("/".join(parts[-2:])), mark(parts[-1]))):
        low, high = 0, (len(content) - start) // ENTRY_BYTES
        while low < high:
            at = start + (middle := (low + high) // 2) * ENTRY_BYTES
            low, high = (middle + 1, high) if content[at : at + 4] < wanted else (low, middle)
        at = start + low * ENTRY_BYTES
        while content[at : at + 4] == wanted:
            if content[at + 4 : at + 8].hex() in projects:
                found.append(content[at + 8 : at + ENTRY_BYTES].hex())
            at += ENTRY_BYTES
    return found
