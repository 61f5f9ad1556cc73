"""Counts a working tree's files for a hook, which cannot run git."""

from __future__ import annotations

import os

from setup_cli.base.projects.text_file import read

_LARGEST_INDEX = 20_000_000
_MOST_WALKED = 3_000
# The versions of git's index that spell each path out, with a NUL after it.
_PLAIN_INDEXES = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")
_FEW_FILES = 20
_SMALL_SHARE = 1 / 3


class Listing:
    """From git's index, or else from the folders themselves. Of a very large tree it knows nothing."""

    def __init__(self, root: str) -> None:
        self._paths, self._count = _from_the_index(root) or _walked(root) or (b"", -1)

    def is_only_one(self, path: str, ending: str) -> bool:
        """Whether no other file's path ends so. For a folder, both end with a slash."""
        if self._count < 0:
            return False
        end = b"" if path.endswith("/") else b"\0"
        return self._paths.count(os.fsencode(f"/{ending}") + end) <= self._paths.count(os.fsencode(path) + end)

    def is_small_part(self, folder: str) -> bool:
        if self._count < 0:
            return "/" in folder
        return self._paths.count(os.fsencode(f"{folder}/")) <= max(_FEW_FILES, self._count * _SMALL_SHARE)


def _from_the_index(root: str) -> tuple[bytes, int] | None:
    dot_git = os.path.join(root, ".git")
    index = os.path.join(root, read(dot_git).removeprefix("gitdir:").strip() or dot_git, "index")
    if not os.path.isfile(index) or os.path.getsize(index) > _LARGEST_INDEX:
        return None
    with open(index, "rb") as file:
        content = file.read()
    count = int.from_bytes(content[8:12])
    return (content, count) if count and content.startswith(_PLAIN_INDEXES) else None


def _walked(root: str) -> tuple[bytes, int] | None:
    paths, seen = [], 0
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if name[0] != "." and name != "node_modules"]
        paths += [f"{folder[len(root) + 1 :]}/{name}".replace(os.sep, "/").lstrip("/") for name in names]
        if (seen := seen + len(inner) + len(names)) > _MOST_WALKED:
            return None
    return os.fsencode("\0".join([*paths, ""])), len(paths)
