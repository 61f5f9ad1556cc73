"""Reads and writes within one vault's folder, and nowhere else."""

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from setup_cli.addons.memento.vault import CONTEXT
from setup_cli.base import files, user_text
from setup_cli.base.errors import CannotWrite, MemstoreError

MAX_BYTES = 2_000_000
_MAX_FILES = 5_000


class ChangedMeanwhile(MemstoreError):
    pass


class Folder:
    def __init__(self, path: str | Path, context: str = CONTEXT) -> None:
        self.path = Path(os.path.realpath(path))
        # The name of the file with the table.
        self.context = context

    def read(self, name: str) -> str | None:
        """Return the text with its BOM and line ends; None if it is missing."""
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
            return user_text.exact(real.read_bytes(), path)
        except OSError as error:
            raise MemstoreError(f"{path} cannot be read: {error.strerror}.") from error

    def write(self, name: str, text: str, *, was: str | None) -> None:
        """Replace the file atomically, unless it no longer holds `was`: an editor takes no lock."""
        if text == was:
            return
        path = self.path / name
        self.check_writable(name)
        if len(content := text.encode(errors="replace")) > MAX_BYTES:
            raise MemstoreError(f"{path} would pass {MAX_BYTES // 10**6} MB. Split or move it.")
        temporary = path.with_name(f".memstore-{os.urandom(6).hex()}.tmp")
        # A new file is no more public than the table.
        like = next((file for file in (path, self.path / self.context) if file.exists()), None)
        try:
            path.parent.mkdir(exist_ok=True)
            with open(temporary, "xb") as file:
                if like:
                    shutil.copymode(like, temporary)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if self.read(name) != was:
                raise ChangedMeanwhile(f"Another program keeps changing {path}. Try again.")
            files.replace(temporary, path)
        except OSError as error:
            raise CannotWrite(f"{path} cannot be written: {error.strerror}. It is as it was.") from error
        finally:
            with suppress(OSError):
                temporary.unlink()

    def check_writable(self, name: str) -> None:
        path = self.path / name
        if Path(os.path.realpath(path)) != path:
            raise MemstoreError(f"{path} is reached through a link, and memstore writes through none in a vault.")
        for part in (path, path.parent, self.path):
            # The mode bits say what the user meant, even to root.
            if part.exists() and not (part.stat().st_mode & stat.S_IWUSR and os.access(part, os.W_OK)):
                raise MemstoreError(f"{part} is read-only. Make it writable, then try again.")

    def subfolder(self, name: str) -> str:
        """Return the name in the case that this vault uses."""
        return next((other for other in sorted(os.listdir(self.path)) if other.lower() == name.lower()), name)

    def notes_in(self, subfolder: str) -> list[str]:
        path = self.path / self.subfolder(subfolder)
        if path.is_symlink() or not path.is_dir():
            return []
        names = sorted(name for name in os.listdir(path) if name.lower().endswith(".md"))
        if len(names) > _MAX_FILES:
            raise MemstoreError(f"{path} has over {_MAX_FILES:,} notes. Move the oldest into a folder within it.")
        return [f"{path.name}/{name}" for name in names]
