"""memstore's own files: owner-only, and always replaced whole.

Hooks import this, so it uses `os` and plain strings; pathlib alone would cost more than the rest of a hook.
"""

from __future__ import annotations

import json
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Result = TypeVar("Result")

TEMPORARY_SUFFIX = ".tmp"
# Names the files that test whether a folder is writable.
PROBE_PREFIX = "memstore-probe-"

# How long a file that another process holds is waited for. A hook lowers it.
held_file_seconds = 3.0


def when_free(action: Callable[..., Result], *arguments: object) -> Result:
    """Run a file operation. Windows refuses one while another process, such as a virus scanner, holds the file."""
    deadline = time.monotonic() + (held_file_seconds if sys.platform == "win32" else 0)
    while True:
        try:
            return action(*arguments)
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.02)


def replace(source: str | os.PathLike[str], target: str | os.PathLike[str]) -> None:
    when_free(os.replace, source, target)


def make_private_folder(path: str) -> None:
    os.makedirs(path, mode=0o700, exist_ok=True)


def private_opener(path: str, flags: int) -> int:
    """For `open(..., opener=private_opener)`."""
    return os.open(path, flags, 0o600)


def write_private(path: str, content: bytes, *, durable: bool = False) -> None:
    """Replace a file atomically. With `durable` it also survives a power cut."""
    make_private_folder(os.path.dirname(path))
    temporary = f"{path}.{os.urandom(6).hex()}{TEMPORARY_SUFFIX}"
    try:
        with open(temporary, "xb", opener=private_opener) as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        replace(temporary, path)
    except BaseException:
        remove(temporary)
        raise


def write_json(path: str, value: object, *, durable: bool = False) -> None:
    write_private(path, json.dumps(value).encode(), durable=durable)


def is_readable(path: str | os.PathLike[str]) -> bool:
    """Whether it is a regular file that we may read. Opening a pipe would wait."""
    return os.path.isfile(path) and os.access(path, os.R_OK)


def read_json(path: str) -> dict[str, Any]:
    """The object in a file that memstore can rebuild: empty if the file is missing or damaged."""
    try:
        with when_free(open, path, "rb") as file:
            value = json.load(file)
    except (FileNotFoundError, NotADirectoryError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def remove(path: str | os.PathLike[str]) -> None:
    try:  # noqa: SIM105 (contextlib is too slow an import for hooks)
        when_free(os.unlink, path)
    except FileNotFoundError:
        pass


def age(path: str, now: float) -> float:
    """Seconds since it was written. A missing file is as old as can be."""
    try:
        return now - os.path.getmtime(path)
    except FileNotFoundError:
        return now


def remove_if_older(path: str, seconds: float, now: float) -> None:
    """Also removes one from the future: the clock was set back since."""
    if abs(age(path, now)) > seconds:
        remove(path)


def nearest_existing(path: str) -> str:
    parent = os.path.dirname(path)
    return path if os.path.exists(path) or parent == path else nearest_existing(parent)


def try_writing_in(folder: str) -> None:
    """Raises if no file can be made there. `os.access` knows neither Windows' access lists nor every sandbox."""
    path = os.path.join(folder, f"{PROBE_PREFIX}{os.urandom(6).hex()}{TEMPORARY_SUFFIX}")
    os.close(private_opener(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY))
    remove(path)


def next_in_order(folder: str, queued: list[str]) -> str:
    """A new path that sorts after those already `queued`, even if the clock has stepped back."""
    last = os.path.basename(queued[-1]).partition("-")[0] if queued else ""
    position = max(time.time_ns(), int(last) + 1 if last.isdecimal() else 0)
    return os.path.join(folder, f"{position:020d}-{os.urandom(3).hex()}.json")


def list_files(folder: str, suffix: str) -> list[str]:
    """Paths in name order; none if the folder is missing."""
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name.endswith(suffix)]
    except FileNotFoundError:
        return []


def lock_now(descriptor: int, *, shared: bool = False) -> None:
    """Lock an open file until it is closed, or raise `OSError`. Windows locks the next byte, and never shares it."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
