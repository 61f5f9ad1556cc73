"""Locks between memstore's own processes. The system frees them when a process dies."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from setup_cli.base import files
from setup_cli.base.errors import MemstoreError


class LockBusy(MemstoreError):
    pass


@contextmanager
def held(path: str, lock_timeout: float) -> Iterator[None]:
    if (descriptor := _taken_at_once(path)) is not None:
        try:
            yield
        finally:
            os.close(descriptor)
        return
    from filelock import FileLock, Timeout

    files.make_private_folder(os.path.dirname(path))
    lock = FileLock(path, timeout=lock_timeout, mode=0o600)
    try:
        lock.acquire()
    except Timeout as error:
        raise LockBusy(f"Another memstore process is holding {path}.") from error
    try:
        yield
    finally:
        lock.release()


def _taken_at_once(path: str) -> int | None:
    """Take filelock's own lock without importing it, which costs more than storing a turn.

    None leaves the rest to it: making the file, waiting, Windows, and disks where a file's existence is the lock.
    """
    if sys.platform != "win32":
        with suppress(OSError), ExitStack() as unless_taken:
            descriptor = os.open(path, os.O_RDWR | os.O_NOFOLLOW | os.O_NONBLOCK)
            unless_taken.callback(os.close, descriptor)
            files.lock_now(descriptor)
            if os.fstat(descriptor).st_nlink:  # Some versions of filelock delete the file as they let go.
                unless_taken.pop_all()
                return descriptor
    return None
