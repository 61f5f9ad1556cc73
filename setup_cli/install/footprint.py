"""Removes memstore's own files, by name: their folder may hold the user's files too."""

import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from setup_cli.base import files, paths
from setup_cli.base.errors import MemstoreError
from setup_cli.hook import probe
from setup_cli.install import disk, locks, receipt
from setup_cli.install.editors.editor import CannotEdit
from setup_cli.memory import lost_store
from setup_cli.state import spool
from setup_cli.state.data_files import DATA_FILES

_FOLDERS = {name: entry.patterns for name, entry in DATA_FILES.items() if entry.patterns}
_FILES = [name for name, entry in DATA_FILES.items() if not (entry.patterns or entry.may_stay)]


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except CannotEdit as error:
        raise MemstoreError(f"Could not clear up: {error.reason}.") from error
    except OSError as error:
        raise MemstoreError(f"Could not delete {error.filename}: {error.strerror}. Delete it by hand.") from error


@_explaining()
def tidy(folders: paths.Folders) -> None:
    """Once no owner is left, drop the installer's files; and the rest too, if the user has stored nothing."""
    installer, lock = Path(folders.installer), locks.installer_lock_path(folders)
    if installer.exists():
        with locks.installer_lock(folders):
            current = receipt.load(folders)
            if current.installations:
                return
            disk.remove_empty_folders(current.created_folders)
            for path in set(installer.iterdir()) - {lock}:
                _delete(path)
        _delete(lock)
        disk.remove_empty_folders([installer])
    if not any(map(os.path.exists, paths.records(folders))):
        # We never wrote here, or were killed while we made or deleted the record.
        for path in _unfinished(folders.record):
            _delete(path)
        disk.remove_empty_folders(_named_after_us(folders))
    elif not _holds_user_data(folders):
        purge(folders)


@_explaining()
def purge(folders: paths.Folders) -> None:
    """Delete all data and settings. While a host is still installed, its receipt stays so that it can be removed."""
    created = paths.created_folders(folders)
    inner = [Path(folders.in_data(name)) for name in _FOLDERS]
    doomed = [*_databases(folders), *map(Path, probe.leftovers(folders))]
    if folders.chosen_by_variable and folders.data not in created:
        # The user's own folder, which may well have had a `logs` or a `conversations` before us.
        doomed += [path for folder in inner for pattern in _FOLDERS[folder.name] for path in folder.glob(pattern)]
    else:
        doomed += inner
    replaced_whole = [folders.config_file, *map(folders.in_data, _FILES), *lost_store.marks(folders)]
    if not receipt.owners(folders):
        doomed.append(Path(folders.installer))
        replaced_whole.append(folders.digest)
        # A team's database is never ours to delete, and the record is how `serve` finds it again.
        if not Path(folders.server_database).exists():
            replaced_whole += paths.records(folders)
    for name in replaced_whole:
        doomed += [*_unfinished(name), Path(name)]
    for path in doomed:
        if not folders.move.belongs_to_original(str(path.parent)):
            _delete(path)
    disk.remove_empty_folders([*inner, *created, *_named_after_us(folders)])


def _named_after_us(folders: paths.Folders) -> list[str | Path]:
    """Return our default folders, which the record may lack after a kill or two first runs at once."""
    return [] if folders.chosen_by_variable else [folders.data, folders.config, Path(folders.record).parent]


def _unfinished(name: str) -> list[Path]:
    return [Path(path) for path in glob.glob(f"{glob.escape(name)}.*{files.TEMPORARY_SUFFIX}")]


def _holds_user_data(folders: paths.Folders) -> bool:
    places = [(Path(folders.in_data(name)), entry) for name, entry in DATA_FILES.items() if entry.holds_user_data]
    found = (
        any(any(path.glob(ours)) for ours in entry.patterns) if entry.patterns else path.exists()
        for path, entry in places
    )
    queued = any(path.is_file() for path in Path(spool.folder(folders)).rglob("*"))
    return bool(_databases(folders)) or queued or os.path.exists(folders.config_file) or any(found)


def _databases(folders: paths.Folders) -> list[Path]:
    return [Path(path) for path in glob.glob(f"{glob.escape(folders.database)}*")]


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        files.when_free(shutil.rmtree, path)
    else:
        files.remove(path)
