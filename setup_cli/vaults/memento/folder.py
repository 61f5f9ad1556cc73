"""Reads and writes within one vault's folder, and nowhere else."""

import os
import shutil
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from setup_cli import locks
from setup_cli.errors import MemstoreError
from setup_cli.vaults.memento import CONTEXT

MAX_BYTES = 2_000_000
_MAX_FILES = 5_000
_PATIENCE_SECONDS = 20
_NOT_SEARCHED = ("node_modules", "__pycache__", "site-packages")


class ChangedMeanwhile(MemstoreError):
    pass


class Folder:
    def __init__(self, path: str | Path, context: str = CONTEXT) -> None:
        self.path = Path(os.path.realpath(path))
        # The name of the file with the table.
        self.context = context

    def read(self, name: str) -> str | None:
        """With its BOM and its line ends. None if it is missing."""
        path = self.path / name
        real = Path(os.path.realpath(path))
        # Within the folder too, a link could name `.env`.
        if real != path and not (real.is_relative_to(self.path) and real.suffix.lower() == ".md"):
            raise MemstoreError(f"{path} is a link that leads out of the vault. Put the file itself there.")
        if not real.exists():
            return None
        if not real.is_file() or real.stat().st_size > MAX_BYTES:
            raise MemstoreError(f"{path} is not a file of at most {MAX_BYTES // 10**6} MB. Split or move it.")
        try:
            return real.read_bytes().decode()
        except UnicodeDecodeError as error:
            raise MemstoreError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
        except OSError as error:
            raise MemstoreError(f"{path} cannot be read: {error.strerror}.") from error

    def write(self, name: str, text: str, *, was: str | None) -> None:
        """Readers see the old content or the new. An editor takes no lock, hence `was`."""
        if text == was:
            return
        path = self.path / name
        self.check_writable(name)
        path.parent.mkdir(exist_ok=True)
        temporary = path.with_name(f".memstore-{os.urandom(6).hex()}.tmp")
        # A new file is no more public than the table.
        like = next((file for file in (path, self.path / self.context) if file.exists()), None)
        try:
            with open(temporary, "xb") as file:
                if like:
                    shutil.copymode(like, temporary)
                file.write(text.encode(errors="replace"))
                file.flush()
                os.fsync(file.fileno())
            if self.read(name) != was:
                raise ChangedMeanwhile(f"Another program keeps changing {path}. Try again.")
            os.replace(temporary, path)
        finally:
            temporary.unlink(missing_ok=True)

    def check_writable(self, name: str) -> None:
        path = self.path / name
        if Path(os.path.realpath(path)) != path:
            raise MemstoreError(f"{path} is reached through a link, and memstore writes through none in a vault.")
        for part in (path, path.parent):
            # The mode bits say what the user meant, even to root.
            if part.exists() and not (part.stat().st_mode & stat.S_IWUSR and os.access(part, os.W_OK)):
                raise MemstoreError(f"{part} is read-only. Make it writable, then try again.")

    def subfolder(self, name: str) -> str:
        """As this vault spells it."""
        return next((other for other in sorted(os.listdir(self.path)) if other.lower() == name.lower()), name)

    def notes_in(self, subfolder: str) -> list[str]:
        path = self.path / self.subfolder(subfolder)
        if path.is_symlink() or not path.is_dir():
            return []
        return [f"{path.name}/{name}" for name in sorted(os.listdir(path)) if name.lower().endswith(".md")][:_MAX_FILES]

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The lock is on the folder itself: it leaves no file, and works where only the workspace is writable."""
        with ExitStack() as stack:
            if not self._flock(stack):
                self.check_writable(".memstore.lock")
                stack.enter_context(locks.held(str(self.path / ".memstore.lock"), _PATIENCE_SECONDS))
            yield

    def _flock(self, stack: ExitStack) -> bool:
        """False where folders cannot be locked: on Windows, and on some network disks."""
        if sys.platform == "win32":
            return False
        else:  # noqa: RET505 (it tells mypy which platform this is)
            import fcntl

            descriptor = os.open(self.path, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while time.monotonic() < deadline:
                try:
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    time.sleep(0.02)
                except OSError:
                    return False
                else:
                    return True
            raise locks.LockBusy(f"Another process is holding {self.path}. Try again.")


def all_under(root: Path) -> list[Folder]:
    """A shared vault has a `_context.md` for each project and area. `root` can also be one file."""
    if not root.is_dir():
        real = root.resolve()
        return [Folder(real.parent, real.name)]
    found = []
    for parent, subfolders, names in os.walk(root):
        subfolders[:] = sorted(
            name for name in subfolders if name == ".memento" or not (name.startswith(".") or name in _NOT_SEARCHED)
        )
        if CONTEXT in names:
            found.append(Folder(parent))
    return found
