"""Opens the embedded store."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from setup_cli import paths
from setup_cli.memory import sqlite
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import Viewer


@contextmanager
def local(folders: paths.Folders, *, create: bool = True) -> Iterator[Engine]:
    """Without `create`, a missing store reads as an empty one and nothing is written."""
    if create:
        paths.prepare(folders)
    is_real = create or os.path.exists(folders.database)
    with closing(sqlite.open_for_writing(folders.database) if is_real else sqlite.open_empty()) as database:
        yield Engine(database, Viewer())
