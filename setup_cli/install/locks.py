"""One installer at a time, and none while a host rewrites its own file."""

import errno
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from setup_cli.base import paths
from setup_cli.base.locks import LockBusy, held
from setup_cli.install.editors.editor import CannotEdit

OUR_DEADLINE_SECONDS = 60.0
# A host refreshes a lock that it holds. The deadline is longer, so that a dead one is always outwaited.
STALE_SECONDS = 10.0
HOST_DEADLINE_SECONDS = 15.0

_CANNOT_EXIST = (errno.ENOENT, errno.ENOTDIR, errno.EACCES, errno.EPERM, errno.EROFS)


def installer_lock_path(folders: paths.Folders) -> Path:
    return Path(folders.installer, "lock")


@contextmanager
def installer_lock(folders: paths.Folders) -> Iterator[None]:
    """Create memstore's folders, and hold the installer's lock."""
    paths.prepare(folders)
    with ExitStack() as stack:
        try:
            stack.enter_context(held(str(installer_lock_path(folders)), OUR_DEADLINE_SECONDS))
        except LockBusy:
            raise CannotEdit("another memstore command is changing the agents' files; try again when it ends") from None
        yield


def take_host_lock(folder: Path, stack: ExitStack) -> None:
    """Create the folder that a host uses as its lock, and remove it when `stack` closes."""
    deadline = time.monotonic() + HOST_DEADLINE_SECONDS
    while time.monotonic() < deadline:
        try:
            folder.mkdir()
        except FileExistsError:
            with suppress(OSError):
                if time.time() - folder.stat().st_mtime > STALE_SECONDS:
                    folder.rmdir()
            time.sleep(0.05)
        except OSError as error:
            if error.errno in _CANNOT_EXIST:  # Then the host cannot be holding it either.
                return
            raise
        else:
            stack.callback(_release, folder)
            return
    raise CannotEdit(f"the agent is holding its lock, {folder}; close the agent and try again")


def _release(folder: Path) -> None:
    with suppress(FileNotFoundError):
        folder.rmdir()
