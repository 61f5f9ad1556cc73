"""Replaces one of the user's files so that it is whole at every moment. Links of either kind are kept."""

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from setup_cli.base import files
from setup_cli.install import disk
from setup_cli.install.editors.editor import CannotEdit


def change(path: Path, before: bytes | None, after: bytes | None, like: os.stat_result | None) -> None:
    """Replace `before` with `after`; None is no file. The new file gets the mode and owner in `like`."""
    target = disk.real(path)
    if after is None:
        _expect(target, before)
        files.when_free(target.unlink)
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        _stage(target, after, like)
        # As late as can be: most hosts take no lock, and staging waits for the disk.
        _expect(target, before)
        if before is not None and target.stat().st_nlink > 1:
            _replace_hard_linked(target, before, after)
        else:
            files.replace(_staged(target), target)
    finally:
        files.remove(_staged(target))


def recover(path: Path, backup: Path) -> None:
    """Clear up after a run that was killed. `backup` holds the file as that run found it."""
    target = disk.real(path)
    with suppress(OSError):
        _staged(target).unlink()
    aside = _set_aside(target)
    if aside.is_symlink() or not os.path.isfile(aside):
        return
    held, before, after = aside.read_bytes(), disk.read(backup) or b"", disk.read(target)
    # Anything else is an edit that was made since, through another of its names. The files then stay apart.
    if after is not None and (held == after or _is_partly_overwritten(held, before, after)):
        _overwrite(aside, after)
        files.replace(aside, target)
    files.remove(aside)


def _staged(target: Path) -> Path:
    return target.with_name(f".{target.name}.memstore{files.TEMPORARY_SUFFIX}")


def _set_aside(target: Path) -> Path:
    return target.with_name(f".{target.name}.memstore.link")


def _expect(target: Path, content: bytes | None) -> None:
    if disk.read(target) != content:
        raise CannotEdit("another program changed it just now; try again")


def _stage(target: Path, content: bytes, like: os.stat_result | None) -> None:
    staged = _staged(target)
    with open(staged, "xb", opener=files.private_opener) as file:
        if like:
            _copy_attributes(target, staged, like)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if staged.read_bytes() != content:
        raise CannotEdit("it did not read back as it was written")


def _copy_attributes(target: Path, staged: Path, like: os.stat_result) -> None:
    made = staged.stat()
    if hasattr(os, "chown") and (made.st_uid, made.st_gid) != (like.st_uid, like.st_gid):
        os.chown(staged, like.st_uid, like.st_gid)
    if target.exists():
        shutil.copystat(target, staged)  # For access lists and other extended attributes.
        os.utime(staged)
    staged.chmod(stat.S_IMODE(like.st_mode))


def _replace_hard_linked(target: Path, before: bytes, after: bytes) -> None:
    """Write in place, to reach the file's other names. Meanwhile the host sees a complete copy."""
    aside = _set_aside(target)
    os.link(target, aside)
    try:
        files.replace(_staged(target), target)
        _overwrite(aside, after)
    except BaseException:
        if aside.read_bytes() != before:
            _overwrite(aside, before)
        _put_back(aside, target, after)
        raise
    _put_back(aside, target, after)


def _put_back(aside: Path, target: Path, stand_in: bytes) -> None:
    if disk.read(target) == stand_in:
        files.replace(aside, target)
    files.remove(aside)


def _overwrite(path: Path, content: bytes) -> None:
    with open(path, "r+b") as file:
        file.write(content)
        file.truncate()
        os.fsync(file.fileno())


def _is_partly_overwritten(held: bytes, before: bytes, after: bytes) -> bool:
    written = next((at for at, (one, other) in enumerate(zip(held, after, strict=False)) if one != other), len(after))
    return len(held) >= len(before) > 0 and held[written:] == before[written:]
