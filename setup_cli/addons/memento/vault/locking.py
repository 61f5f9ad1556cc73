"""One writer at a time in a vault."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from setup_cli.addons.memento.vault.folder import Folder
from setup_cli.base import locks

_LOCK_FILE = ".memstore.lock"
_LOCK_TIMEOUT = 20


@contextmanager
def locked(folder: Folder) -> Iterator[None]:
    """The lock is on the folder itself: it leaves no file, and works where only the workspace is writable."""
    with ExitStack() as stack:
        if not _lock_folder(folder.path, stack):
            folder.check_writable(_LOCK_FILE)
            stack.enter_context(locks.held(str(folder.path / _LOCK_FILE), _LOCK_TIMEOUT))
        yield


def _lock_folder(path: Path, stack: ExitStack) -> bool:
    """False where folders cannot be locked: on Windows, and on some network disks."""
    if sys.platform == "win32":
        return False
    else:  # noqa: RET505 (it tells mypy which platform this is)
        import fcntl

        descriptor = os.open(path, os.O_RDONLY)
        stack.callback(os.close, descriptor)
        deadline = time.monotonic() + _LOCK_TIMEOUT
        while time.monotonic() < deadline:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.02)
            except OSError:
                return False
            else:
                return True
        raise locks.LockBusy(f"Another process is holding {path}. Try again.")
