"""The files that show memory as text, or say what it holds."""

import os
from contextlib import closing, suppress

from setup_cli.base import files, log, settings
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.memory import digest, sqlite
from setup_cli.memory.model import GENERAL, TASK, Selection, Viewer
from setup_cli.memory.reading import Reader


def refresh(folders: Folders) -> None:
    """Call it after memory has changed."""
    digest.refresh(folders)
    with suppress(MemstoreError, OSError):  # It only decides which tools are listed.
        _mark_tasks(folders)
    try:
        if root := settings.load_for_host(folders).insights_root:
            from setup_cli.addons.keeper import copy

            copy.refresh(folders, root)
    except Exception as error:  # The memory is stored, and the next change tries the copy again.
        log.write(folders, "insights", log.describe(error))


def _mark_tasks(folders: Folders) -> None:
    if database := sqlite.open_for_hook(folders.database):
        with closing(database):
            if not Reader(database, Viewer()).newest(Selection(projects=[GENERAL], kinds=[TASK]), 1):
                files.remove(folders.has_tasks)
            elif not os.path.exists(folders.has_tasks):
                files.write_private(folders.has_tasks, b"")
