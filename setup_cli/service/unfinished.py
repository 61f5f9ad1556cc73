"""Work that an earlier run has left. Looking costs little, and a reader that cannot write goes on without."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from setup_cli.base.errors import CannotWrite
from setup_cli.base.locks import LockBusy

if TYPE_CHECKING:
    from setup_cli.base.paths import Folders
    from setup_cli.base.projects import Project
    from setup_cli.memory.model import Memory

_LOCK_TIMEOUT = 2


def forgetting_path(folders: Folders) -> str:
    """It says what is being forgotten, from before the first step until after the last."""
    return folders.in_data("forgetting.json")


def finish(folders: Folders, here: Project, memory: Memory) -> None:
    has_new_name, is_forgetting = not here.is_settled, os.path.exists(forgetting_path(folders))
    if has_new_name or is_forgetting:
        from setup_cli.service import forgetting
        from setup_cli.state import spool
        from setup_cli.worker import drain, renaming

        # Whoever has the lock for longer is doing this very work.
        with suppress(CannotWrite, OSError, LockBusy):
            with drain.exclusive(folders, _LOCK_TIMEOUT):
                drain.drain(folders)
                forgetting.finish(folders, memory)
            # A hook that finds the lock taken starts no worker.
            if spool.waiting(folders) or renaming.due(folders):
                spool.start_worker()
