"""Locks between memstore's own processes. The system frees them when a process dies."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from setup_cli.base import files
from setup_cli.base.errors import MemstoreError


class LockBusy(MemstoreError):
    pass


@contextmanager
def held(path: str, lock_timeout: float) -> Iterator[None]:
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
