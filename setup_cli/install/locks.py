"""One installer at a time, and none while a host rewrites its own file."""

import errno
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from setup_cli.base import files, paths
from setup_cli.install.editors.editor import Unfit

OUR_DEADLINE_SECONDS = 60.0
# A host refreshes a lock that it holds. The deadline is longer, so that a dead one is always outwaited.
STALE_SECONDS = 10.0
HOST_DEADLINE_SECONDS = 15.0

_CANNOT_EXIST = (errno.ENOENT, errno.ENOTDIR, errno.EACCES, errno.EPERM, errno.EROFS)


def our_path(folders: paths.Folders) -> Path:
    return Path(folders.installer, "lock")


@contextmanager
def ours(folders: paths.Folders) -> Iterator[None]:
    paths.prepare(folders)
    files.make_private_folder(folders.installer)
    try:
        held = filelock.FileLock(our_path(folders), mode=0o600).acquire(timeout=OUR_DEADLINE_SECONDS)
    except filelock.Timeout:
        raise Unfit("another memstore command is changing the agents' files; try again when it ends") from None
    with held:
        yield


@contextmanager
def hosts(folder: Path) -> Iterator[None]:
    """Hold a lock of the kind that exists as long as a folder does."""
    held = _make(folder)
    try:
        yield
    finally:
        if held:
            with suppress(FileNotFoundError):
                folder.rmdir()


def _make(folder: Path) -> bool:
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
                return False
            raise
        else:
            return True
    raise Unfit(f"the agent is holding its lock, {folder}; close the agent and try again")
