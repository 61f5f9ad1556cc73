"""Refreshes what mirrors the embedded store, after a change."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from setup_cli import addons
from setup_cli.base import files
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.memory import digest, sqlite, stores
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import GENERAL, TASK, Selection, Viewer
from setup_cli.memory.reading import Reader
from setup_cli.service import code_files


def announce(folders: Folders) -> None:
    digest.refresh(folders)
    with suppress(MemstoreError, OSError):  # It only decides which tools are listed.
        _mark_tasks(folders)
    code_files.index(folders)
    addons.after_change(folders)


@contextmanager
def to_the_store(folders: Folders) -> Iterator[Engine]:
    """Run a transaction on the embedded store, then announce it."""
    with stores.local(folders) as local, local.transaction():
        yield local
    announce(folders)


def _mark_tasks(folders: Folders) -> None:
    if database := sqlite.open_for_hook(folders.database):
        with closing(database):
            if not Reader(database, Viewer()).newest(Selection(projects=[GENERAL], kinds=[TASK]), 1):
                files.remove(folders.has_tasks)
            elif not os.path.exists(folders.has_tasks):
                files.write_private(folders.has_tasks, b"")
