"""What tells a checkout from another that was made later in its place, and finds it again when it has moved.

Nothing is written into it. Any one mark can change by itself, as when a backup is restored, so each sort has two.
"""

from __future__ import annotations

import os
import sys
from zlib import crc32

from setup_cli.projects import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class Marks(TypedDict, total=False):
        # A repository's: the date of a file that git writes only once, and the first entry in its log of checkouts.
        born: int | None
        log: int | None
        # A plain folder's: when it was made.
        made: int | None
        # Either's: the dates of some things in it. They outlast `rm -rf .git`, and a folder made anew around them.
        held: list[int]


_SECOND = 1_000_000_000
_DATES_KEPT = 8
_DATES_READ = 300


def of(place: git.Place, before: Marks) -> Marks:
    if place.git_folder:
        first_entry = git.read(os.path.join(place.git_folder, "logs", "HEAD"), 400).partition("\n")[0]
        born = _date(os.path.join(place.git_folder, "description"))
        marks: Marks = {"born": born, "log": crc32(os.fsencode(first_entry)) if first_entry else None}
    else:
        marks = {"made": _birth(place.path)}
    # A submodule's path is git's own folder, which has no files of the user's.
    held = before.get("held") or (_dates_in(place.path)[:_DATES_KEPT] if place.path != place.git_folder else [])
    return {**marks, "held": held}


def are_of(known: Marks, now: Marks, path: str) -> bool:
    """Whether the checkout that has these marks `now` is the one that was seen there. With nothing to go by, it is."""
    if made := known.get("made"):
        is_same = (now["made"] if "made" in now else _birth(path)) in (made, None)
    elif known.get("born") or known.get("log"):
        is_same = _is_same_date(known.get("born"), now.get("born")) or _share("log", known, now)
    else:
        is_same = True
    return is_same or any(_is_same_date(old, new) for new in _dates_in(path) for old in known.get("held", ()))


def are_alike(known: Marks, now: Marks) -> bool:
    """Whether a checkout in another place is this one. That takes a mark that they share."""
    if known.get("log") and now.get("log"):
        return _share("log", known, now)
    return _share("born", known, now) or _share("made", known, now)


def _share(mark: str, known: Marks, now: Marks) -> bool:
    return bool(known.get(mark)) and known.get(mark) == now.get(mark)


def _is_same_date(known: int | None, now: int | None) -> bool:
    """Archives keep whole seconds."""
    return known is not None and now in (known, known - known % _SECOND)


def _date(path: str) -> int | None:
    try:
        return os.lstat(path).st_mtime_ns
    except OSError:
        return None


def _dates_in(folder: str) -> list[int]:
    """Oldest first, as the least likely to change. What is hidden outlasts `rm -rf *`, so it is left out."""
    try:
        shown = [name for name in os.listdir(folder) if not name.startswith(".")]
    except OSError:
        return []
    return sorted(filter(None, (_date(os.path.join(folder, name)) for name in sorted(shown)[:_DATES_READ])))


def _birth(folder: str) -> int | None:
    """None where the file system does not keep it."""
    try:
        if sys.platform == "linux":
            return _birth_on_linux(folder)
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
