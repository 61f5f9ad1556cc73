"""Which memories name which paths, so that a tool call's hook need not open a store to find that none does.

The file is a line of JSON, which is its writer's, and then sorted entries of one size. Each has the mark of a path's
ending, the mark of a project's name and a memory's id. It holds no text.
"""

from __future__ import annotations

from io import BufferedReader, FileIO

from setup_cli.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.base.paths import Folders

ENTRY_BYTES = 16
_PRIME = 4_093_082_899


def path(folders: Folders) -> str:
    return folders.in_data("code-files", "index")


def mark(text: str) -> bytes:
    """Not crc32, since importing zlib takes longer than the whole lookup."""
    return (int.from_bytes(text.lower().encode(errors="replace") + bytes(4)) % _PRIME).to_bytes(4)


def entry(mention: str, project: str, episode_id: str) -> bytes:
    ending = "/".join(mention.removeprefix("~/").strip("/").split("/")[-2:])
    return mark(ending) + mark(project) + bytes.fromhex(episode_id)


def opened(folders: Folders) -> BufferedReader | None:
    try:
        return BufferedReader(files.when_free(FileIO, path(folders)), 2_048)
    except OSError:
        return None


def ids(index: BufferedReader, parts: list[str], projects: list[str]) -> list[str]:
    """The memories that may name the path with these parts. `projects` are marks, in hexadecimal."""
    size, found = index.seek(0, 2), []
    index.seek(0)
    start = len(index.readline())
    for wanted in dict.fromkeys((mark("/".join(parts[-2:])), mark(parts[-1]))):
        low, high = 0, (size - start) // ENTRY_BYTES
        while low < high:
            index.seek(start + (middle := (low + high) // 2) * ENTRY_BYTES)
            low, high = (middle + 1, high) if index.read(4) < wanted else (low, middle)
        index.seek(start + low * ENTRY_BYTES)
        while (found_entry := index.read(ENTRY_BYTES))[:4] == wanted:
            if found_entry[4:8].hex() in projects:
                found.append(found_entry[8:].hex())
    return found
