"""Has the worker sync, and says what a forget has yet to reach. With sync off, none of its code is loaded."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress

from setup_cli.addons.contract import FilesHolding
from setup_cli.base import files, log
from setup_cli.base.errors import MemstoreError
from setup_cli.base.locks import LockBusy
from setup_cli.base.paths import Folders
from setup_cli.memory import sqlite
from setup_cli.memory.model import Selection
from setup_cli.state import spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.types import Memory


def exchange(folders: Folders, take_in: Callable[[], None], seconds: float, *, waits: bool) -> str | None:
    if not os.path.exists(folders.other_machines):
        return None
    from setup_cli.addons.sync import status, syncing
    from setup_cli.addons.sync.exchange import locked, wanted_path
    from setup_cli.net import environment

    wanted, deadline, problem = wanted_path(folders), time.monotonic() + seconds, None
    try:
        environment.adopt(folders)
        files.write_private(wanted, b"")
        while os.path.exists(wanted) and (left := deadline - time.monotonic()) > 0:
            with locked(folders, left if waits else 0):
                files.remove(wanted)
                found = syncing.run(folders, take_in, seconds=deadline - time.monotonic()).status
            problem = next(iter(status.refusals(found)), found["problem"])
    except LockBusy:
        pass
    except (MemstoreError, OSError) as error:  # Its status has it, and the next worker tries again.
        problem = str(error)
    return problem


def after_change(folders: Folders) -> None:
    """What a command or a tool has changed leaves at once, as a conversation's turn does."""
    if spool.will_exchange or not os.path.exists(folders.other_machines):
        return
    try:
        if database := sqlite.open_for_hook(folders.database):
            with closing(database), suppress(MemstoreError):  # A new store has no ledger yet.
                if not database.execute("SELECT 1 FROM sync_changed LIMIT 1"):
                    return
        spool.start_worker()
    except (MemstoreError, OSError) as error:
        log.write(folders, "sync", str(error))


def files_holding(folders: Folders, memory: Memory, selection: Selection) -> FilesHolding:
    return _AtTheLocation(folders)


class _AtTheLocation(FilesHolding):
    def __init__(self, folders: Folders) -> None:
        self._folders = folders

    def notices(self) -> Iterator[str]:
        if os.path.exists(self._folders.other_machines):
            yield (
                "Your other machines forget it when they next sync, and each then takes it out of its own files at the "
                "sync location. A storage provider may keep those files, encrypted, in its history."
            )
