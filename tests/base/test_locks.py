import errno
import os

import filelock
import pytest

from setup_cli.base import locks


@pytest.fixture(params=["new", "used before"])
def path(request, tmp_path):
    path = str(tmp_path / "locks" / "worker.lock")
    if request.param == "used before":
        with locks.held(path, 0):
            pass
    return path


def test_it_keeps_out_and_is_kept_out_by_a_holder_through_filelock(path):
    """That is how version 0.1.0 holds it."""
    with locks.held(path, 0), pytest.raises(filelock.Timeout):
        filelock.FileLock(path).acquire(timeout=0)
    with filelock.FileLock(path, timeout=0), pytest.raises(locks.LockBusy), locks.held(path, 0.01):
        pass
    with locks.held(path, 0), pytest.raises(locks.LockBusy), locks.held(path, 0):
        pass


def test_an_error_passes_through_and_frees_it(path):
    with pytest.raises(OSError, match="full"), locks.held(path, 0):
        raise OSError("full")
    with filelock.FileLock(path, timeout=0) as lock:
        assert lock.is_locked


@pytest.mark.filterwarnings("ignore:flock not supported")
def test_on_a_disk_without_flock_it_still_excludes(tmp_path, monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

    monkeypatch.setattr("fcntl.flock", flock)
    path = str(tmp_path / "worker.lock")
    for _ in range(2):
        with locks.held(path, 0), pytest.raises(locks.LockBusy), locks.held(path, 0):
            pass
