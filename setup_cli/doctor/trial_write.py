"""Whether the user's own store takes a write. The write is rolled back, so nothing of it is ever kept."""

import sqlite3
from contextlib import closing, suppress

from setup_cli.base import clock
from setup_cli.base.errors import MemstoreError
from setup_cli.memory import episodes, sqlite
from setup_cli.memory.engine import Engine
from setup_cli.memory.learning.sessions import Sessions
from setup_cli.memory.model import Viewer

_NAME = "(trial)"


class _RollBack(Exception):
    pass


def run(path: str, lock_timeout: float) -> None:
    with closing(sqlite.open_for_writing(path, lock_timeout)) as database:
        engine = Engine(database, Viewer())
        try:
            with suppress(_RollBack), engine.transaction():
                engine.write(episodes.statement("A trial", _NAME, source=_NAME))
                Sessions(engine).record(
                    {
                        "session": _NAME,
                        "harness": _NAME,
                        "project": _NAME,
                        "at": clock.now(),
                        "served": [],
                        "has_ended": False,
                    },
                    [],
                )
                raise _RollBack
        except sqlite3.Error as error:
            raise MemstoreError(f"The store {path} refuses writes ({error}). Restore it from a backup.") from error
