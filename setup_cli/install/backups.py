"""Private copies of each of the user's files that we change: as we first found it, and before our latest change."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from setup_cli.base import files
from setup_cli.base.paths import Folders

# Each repository and each moved folder brings files of its own, so two copies of each is not yet a bound.
MOST_COPIES = 200
MOST_MEGABYTES = 256


def folder(folders: Folders) -> Path:
    return Path(folders.installer, "backups")


def keep(folders: Folders, path: Path, content: bytes) -> None:
    first, latest = _copies(folders, path)
    files.write_private(str(latest if first.exists() else first), content, durable=True)


def newest(folders: Folders, path: Path) -> Path:
    """The path of the newest copy, which need not exist."""
    first, latest = _copies(folders, path)
    return latest if latest.exists() else first


def trim(folders: Folders, spared: Iterable[Path]) -> int:
    """Delete old copies of other files until the bounds hold, a first copy last. Returns how many went."""
    copies = {path: path.stat() for path in folder(folders).glob("*")}
    kept = {copy for path in spared for copy in _copies(folders, path)}
    count, size = len(copies), sum(found.st_size for found in copies.values())
    for copy in sorted(copies.keys() - kept, key=lambda path: (path.suffix == ".first", copies[path].st_mtime_ns)):
        if count <= MOST_COPIES and size <= MOST_MEGABYTES * 2**20:
            break
        files.remove(copy)
        count, size = count - 1, size - copies[copy].st_size
    return len(copies) - count


def _copies(folders: Folders, path: Path) -> tuple[Path, Path]:
    name = f"{path.name.lstrip('.')}.{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}"
    return folder(folders) / f"{name}.first", folder(folders) / f"{name}.latest"
