"""Fingerprints of a checkout: they tell it from a later one in its place, and find it again when it has moved.

Nothing is written into it. Any one mark can change by itself, as when a backup is restored, so each sort has two.
"""

from __future__ import annotations

import os
import sys
from zlib import crc32

from setup_cli.base.projects import git, text_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class Marks(TypedDict, total=False):
        # A repository's: the date of a file that git writes only once, and the first entry in its log of checkouts.
        born: int | None
        log: int | None
        # A plain folder's: when it was made.
        made: int | None
        # And its number, on systems that give none twice. There, a disk can pass off its last change as its birth.
        number: int
        # Either's: some of the very files in it, which no copy has. They outlast `rm -rf .git`.
        held: list[int]


_SECOND = 1_000_000_000
_FILES_KEPT = 8
_FILES_READ = 300


def read(place: git.Place, before: Marks) -> Marks:
    if place.git_folder:
        first_entry = text_file.read(os.path.join(place.git_folder, "logs", "HEAD"), 400).partition("\n")[0]
        born = _modified_at(os.path.join(place.git_folder, "description"))
        marks: Marks = {"born": born, "log": crc32(os.fsencode(first_entry)) if first_entry else None}
    else:
        marks = {"made": _birth(place.path), "number": _inode(place.path)}
    # A submodule's path is git's own folder, which has no files of the user's.
    held = before.get("held") or (_file_marks(place.path)[:_FILES_KEPT] if place.path != place.git_folder else [])
    return {**marks, "held": held}


def is_same_checkout(known: Marks, now: Marks, path: str) -> bool:
    """Whether the checkout that has these marks `now` is the one that was seen there. With nothing to go by, it is."""
    if made := known.get("made"):
        is_same = (now["made"] if "made" in now else _birth(path)) in (made, None)
        is_same = is_same or _have_same("number", known, {"number": _inode(path)})
    else:
        is_same = not is_another_repository(known, now)
    return is_same or not set(known.get("held", ())).isdisjoint(_file_marks(path))


def is_another_repository(known: Marks, now: Marks) -> bool:
    was_one = bool(known.get("born") or known.get("log"))
    return was_one and not (_is_same_date(known.get("born"), now.get("born")) or _have_same("log", known, now))


def is_moved_checkout(known: Marks, now: Marks) -> bool:
    """Whether a checkout in another place is this one. They must share a mark."""
    if known.get("log") and now.get("log"):
        return _have_same("log", known, now)
    has_its_files = not set(known.get("held", ())).isdisjoint(now.get("held", ()))
    return has_its_files or _have_same("born", known, now) or _have_same("made", known, now)


def was_restored(path: str) -> bool:
    """Whether one of memstore's own files has been put back from a backup, and so, most likely, has the rest."""
    status = os.stat(path)
    return status.st_ctime > status.st_mtime + 60


def _have_same(mark: str, known: Marks, now: Marks) -> bool:
    return bool(known.get(mark)) and known.get(mark) == now.get(mark)


def _is_same_date(known: int | None, now: int | None) -> bool:
    """Archives keep whole seconds."""
    return known is not None and now in (known, known - known % _SECOND)


def _modified_at(path: str) -> int | None:
    try:
        return os.lstat(path).st_mtime_ns
    except OSError:
        return None


def _file_marks(folder: str) -> list[int]:
    """Hash each file's inode and ctime, which no copy keeps. Oldest first, as the least likely to change.

    Hidden files outlast `rm -rf *`, so they are left out.
    """
    try:
        shown = sorted(name for name in os.listdir(folder) if not name.startswith("."))[:_FILES_READ]
        found = [os.lstat(os.path.join(folder, name)) for name in shown]
    except OSError:
        return []
    return [crc32(b"%d %d" % each) for each in sorted((status.st_ctime_ns, status.st_ino) for status in found)]


def _inode(folder: str) -> int:
    """0 on Linux, which reuses a deleted folder's inode."""
    try:
        return 0 if sys.platform == "linux" else os.stat(folder).st_ino
    except OSError:
        return 0


def _birth(folder: str) -> int | None:
    """None where the file system does not keep it."""
    try:
        if sys.platform == "linux":
            # One that is older than the root is from a container's image, and is born again when it is written to.
            made = _birth_on_linux(folder)
            is_older = (made or 0) < (_birth_on_linux("/") or 0)
            is_from_an_image = is_older and os.stat(folder).st_dev == os.stat("/").st_dev
            return None if is_from_an_image else made
        return int(getattr(os.stat(folder), "st_birthtime", 0) * _SECOND) or None
    except (OSError, ValueError, ImportError, AttributeError):  # The last two are for a Python or a libc with no statx.
        return None


def _birth_on_linux(folder: str) -> int | None:
    """Python's `os.stat` leaves it out. The numbers are those of statx(2), and the same on every processor."""
    import ctypes

    from_current_folder, birth_time, answer = -100, 0x800, ctypes.create_string_buffer(256)
    has_failed = ctypes.CDLL(None).statx(from_current_folder, os.fsencode(folder), 0, birth_time, answer)
    mask, seconds, nanoseconds = (
        int.from_bytes(answer.raw[start:end], sys.byteorder) for start, end in ((0, 4), (80, 88), (88, 92))
    )
    return None if has_failed or not mask & birth_time else seconds * _SECOND + nanoseconds
