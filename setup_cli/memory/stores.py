"""Opens the embedded store."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from setup_cli.base import paths
from setup_cli.memory import lost_store, sqlite
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import Viewer


@contextmanager
def local(folders: paths.Folders, *, create: bool = True) -> Iterator[Engine]:
    """Without `create`, a missing store reads as an empty one, and reading needs no write access."""
    if create:
        paths.prepare(folders)
        lost_store.note_if_lost(folders)
    is_real = create or lost_store.has_store(folders)
    with closing(sqlite.open_for_writing(folders.database) if is_real else sqlite.open_empty()) as database:
        held_any = _holds_any(database)
        yield Engine(database, Viewer())
        # Merely reading a store that something else has emptied must not hide that.
        if is_real and ((holds_any := _holds_any(database)) or held_any):
            lost_store.note_contents(folders, has_memories=holds_any)


@contextmanager
def empty() -> Iterator[Engine]:
    """A store that holds nothing and keeps nothing."""
    with closing(sqlite.open_empty()) as database:
        yield Engine(database, Viewer())


def _holds_any(database: sqlite.SQLiteDatabase) -> bool:
    return bool(database.execute("SELECT 1 FROM episodes LIMIT 1"))
