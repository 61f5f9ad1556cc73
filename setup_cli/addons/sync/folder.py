"""A folder that something else copies between machines."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from setup_cli.addons.sync.location import Listing, name_in
from setup_cli.base import files
from setup_cli.base.errors import MemstoreError
from setup_cli.net.errors import Unreachable

INNER = "memstore-sync"
# Far more than any file of ours.
_LARGEST = 64 * 2**20


class NotThere(Unreachable):
    pass


def check_is_suitable(path: str, data_folder: str) -> None:
    instead = "Give a folder that Dropbox or the like copies, or a git URL."
    if os.path.isfile(path):
        raise MemstoreError(f"{path} is a file. {instead}")
    if os.path.exists(os.path.join(path, ".git")):
        raise MemstoreError(f"{path} is a git checkout, where memstore would commit nothing. {instead}")
    if Path(path).resolve().is_relative_to(Path(data_folder).resolve()):
        raise MemstoreError(f"{path} is in memstore's data folder, which must not be shared. {instead}")


class Folder:
    def __init__(self, path: str) -> None:
        self._outer = Path(path)
        self._root = self._outer / INNER
        self._paths: dict[str, list[Path]] = {}

    def create(self) -> None:
        """Only `init` makes it. Later, a missing folder is a disk that is not connected."""
        with self._explaining():
            self._outer.mkdir(exist_ok=True)
            self._root.mkdir(exist_ok=True)

    def look(self) -> Listing:
        listing: Listing = {}
        self._paths = {}
        with self._explaining(), os.scandir(self._root) as entries:
            for entry in entries:
                if (name := name_in(entry.name)) and entry.is_file():
                    self._paths.setdefault(name, []).append(self._root / entry.name)
                    with suppress(FileNotFoundError):
                        # A hidden one is still being written, or stands for a file that has not been downloaded.
                        listing.setdefault(name, []).extend([] if entry.name[0] == "." else [entry.stat().st_size])
        return listing

    def copies(self, name: str) -> Iterator[bytes]:
        for path in (each for each in self._paths.get(name, ()) if each.name[0] != "."):
            with self._explaining(), suppress(FileNotFoundError), path.open("rb") as file:
                yield file.read(min(os.fstat(file.fileno()).st_size, _LARGEST))

    def write(self, name: str, content: bytes) -> None:
        temporary = self._root / f".{name}{files.TEMPORARY_SUFFIX}"
        with self._explaining():
            with temporary.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            files.replace(temporary, self._root / name)
        self._paths[name] = [self._root / name]

    def remove(self, names: Iterable[str]) -> None:
        with self._explaining():
            for path in (path for name in names for path in self._paths.pop(name, ())):
                files.remove(path)

    def publish(self) -> None:
        """The program that copies the folder does that."""

    def tidy(self, *, has_erased: bool) -> None:
        """Nothing is kept outside the folder."""

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            raise NotThere(f"The folder {self._root} is not there. Connect its disk, or restore it.") from error
        except OSError as error:
            raise Unreachable(
                f"The folder {self._root} cannot be used ({error.strerror}). Check its permissions and its free space."
            ) from error
