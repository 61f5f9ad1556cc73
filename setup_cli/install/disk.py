"""Reads and writes the user's files. Links are followed, never replaced."""

import os
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from setup_cli import files
from setup_cli.install.editor import Unfit

SIZE_LIMIT = 64 * 2**20


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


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
        raise Unfit("it is not a regular file")
    if found.st_size > size_limit:
        raise Unfit(f"it is larger than {size_limit // 2**20} MB")
    return path.read_bytes()


def missing_folders(path: Path) -> list[Path]:
    """Those that writing to `path` would create, outermost first."""
    return [folder for folder in reversed(real(path).parents) if not os.path.lexists(folder)]


def check_writable(path: Path) -> None:
    target = real(path)
    if target.exists() and not _is_writable(target):
        raise Unfit("it is read-only")
    folder = next(folder for folder in target.parents if os.path.lexists(folder))
    if not folder.is_dir():
        raise Unfit(f"{folder} is not a folder")
    if not _is_writable(folder):
        raise Unfit(f"the folder {folder} is read-only")


def write(path: Path, content: bytes | None, like: os.stat_result | None) -> None:
    """Give the file this content, with the mode and owner in `like`; None deletes it."""
    target = real(path)
    if content is None:
        target.unlink(missing_ok=True)
    elif (present := status(target)) and present.st_nlink > 1:
        _overwrite(target, content, present.st_size)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        _replace(target, content, like)
    if read(path, len(content or b"")) != content:
        raise Unfit("it did not read back as it was written")


def discard_temporary(path: Path) -> None:
    """Clear up after a run that was killed."""
    with suppress(OSError):
        _temporary(real(path)).unlink()


def remove_empty_folders(folders: Iterable[str | Path]) -> None:
    for folder in sorted(map(Path, folders), reverse=True):
        with suppress(OSError):
            folder.rmdir()


def _is_writable(path: Path) -> bool:
    # The mode bits say what the user meant, even to root, who may write anything.
    return bool(path.stat().st_mode & stat.S_IWUSR) and os.access(path, os.W_OK)


def _temporary(target: Path) -> Path:
    return target.with_name(f".{target.name}.memstore{files.TEMPORARY_SUFFIX}")


def _replace(target: Path, content: bytes, like: os.stat_result | None) -> None:
    temporary = _temporary(target)
    try:
        with open(temporary, "xb", opener=files.private_opener) as file:
            if like:
                _copy_attributes(target, temporary, like)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)


def _copy_attributes(target: Path, temporary: Path, like: os.stat_result) -> None:
    made = temporary.stat()
    if hasattr(os, "chown") and (made.st_uid, made.st_gid) != (like.st_uid, like.st_gid):
        os.chown(temporary, like.st_uid, like.st_gid)
    if target.exists():
        shutil.copystat(target, temporary)  # For access lists and other extended attributes.
        os.utime(temporary)
    temporary.chmod(stat.S_IMODE(like.st_mode))


def _overwrite(target: Path, content: bytes, old_size: int) -> None:
    """A rename would part the file from its hard links. The padding keeps it valid until it is cut to size."""
    with open(target, "r+b") as file:
        file.write(content.ljust(old_size))
        file.truncate(len(content))
        os.fsync(file.fileno())
