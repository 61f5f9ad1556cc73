"""Looks at the user's files and folders, following links."""

import os
import stat
from collections.abc import Hashable, Iterable
from contextlib import suppress
from pathlib import Path

from setup_cli.base import files
from setup_cli.install.editors.editor import CannotEdit

SIZE_LIMIT = 64 * 2**20


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def identity(path: str | Path) -> Hashable:
    """Equal for two names of one file, whichever kind of link joins them."""
    with suppress(OSError):
        if (found := os.stat(path)).st_nlink > 1:
            return found.st_dev, found.st_ino
    return real(path)


def status(path: Path) -> os.stat_result | None:
    try:
        return os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def read(path: Path, size_limit: int = SIZE_LIMIT) -> bytes | None:
    found = status(path)
    if found is None:
        return None
    if not stat.S_ISREG(found.st_mode):
        raise CannotEdit("it is not a regular file")
    if found.st_size > size_limit:
        raise CannotEdit(f"it is larger than {describe_size(size_limit)}")
    return files.when_free(path.read_bytes)


def describe_size(size: int) -> str:
    return f"{size // 2**20} MB" if size >= 2**20 else f"{size // 2**10} KB"


def missing_folders(path: Path) -> list[Path]:
    """The folders that writing to `path` would create, outermost first."""
    return [folder for folder in reversed(real(path).parents) if not os.path.lexists(folder)]


def check_writable(path: Path) -> None:
    target = real(path)
    if target.exists() and not _is_writable(target):
        raise CannotEdit("it is read-only")
    folder = next(folder for folder in target.parents if os.path.lexists(folder))
    if not folder.is_dir():
        raise CannotEdit(f"{folder} is not a folder")
    if not _is_writable(folder):
        raise CannotEdit(f"the folder {folder} is read-only")


def remove_empty_folders(folders: Iterable[str | Path]) -> None:
    for folder in sorted(map(Path, folders), reverse=True):
        with suppress(OSError):
            folder.rmdir()


def _is_writable(path: Path) -> bool:
    # The mode bits say what the user meant, even to root, who may write anything.
    return bool(path.stat().st_mode & stat.S_IWUSR) and os.access(path, os.W_OK)
