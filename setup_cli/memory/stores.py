"""Opens the embedded store."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from setup_cli import files, paths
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
        if is_real:
            _mark(folders, has_memories=bool(database.execute("SELECT 1 FROM episodes LIMIT 1")))


def _mark(folders: paths.Folders, *, has_memories: bool) -> None:
    with suppress(OSError):  # It only decides which tools are listed.
        if not has_memories:
            files.remove(folders.has_memories)
        elif not os.path.exists(folders.has_memories):
            files.write_private(folders.has_memories, b"")
