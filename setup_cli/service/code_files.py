"""Updates what is known of the files that memories name. A fault here is logged, and stops nothing else."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from setup_cli.base import files, log, projects
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.worker.code_files import indexing


def index(folders: Folders) -> None:
    """Call it after a store has changed."""
    with _logging_faults(folders):
        indexing.refresh(folders)


def check(folders: Folders, roots: Iterable[str | None]) -> None:
    """Find which memories are stale in these working trees."""
    from setup_cli.worker.code_files import watch  # Most commands look at none.

    for root in dict.fromkeys(roots):
        if root and os.path.isdir(root):
            with _logging_faults(folders):
                project = projects.at(folders, root, remember=False)
                if not watch.findings_hold(folders, project):
                    from setup_cli.worker.code_files import stale_files

                    stale_files.check(folders, project)


def forget(folders: Folders) -> None:
    """Call it after forgetting, or removing a team's copy. If what is derived cannot be sifted, all of it goes."""
    from setup_cli.worker.code_files import stale_files

    index(folders)
    try:
        stale_files.drop_outdated(folders)
    except (MemstoreError, OSError):
        for path in files.list_files(folders.in_data("code-files"), ".json"):
            files.remove(path)


@contextmanager
def _logging_faults(folders: Folders) -> Iterator[None]:
    try:
        with suppress(MemstoreError, OSError):  # Doctor reports a store or a disk that cannot be used.
            yield
    except Exception as error:
        log.write(folders, "files", log.describe(error))
