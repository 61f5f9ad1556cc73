"""The worker that sends ReMe its outbox. ReMe's model can take minutes, so this outlasts the one that starts it."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from setup_cli.backends import reme as reme_files
from setup_cli.backends.reme import delivery
from setup_cli.backends.reme.outbox import Outbox
from setup_cli.base import log, paths, settings
from setup_cli.base.contexts import Contexts, Reme
from setup_cli.base.locks import LockBusy
from setup_cli.net import environment
from setup_cli.net.errors import Unreachable
from setup_cli.state import spool
from setup_cli.worker import housekeeping

# Of an answer that no hook has collected.
_ANSWER_LIFETIME_SECONDS = 3600


def start_if_needed(folders: paths.Folders, reme: Reme) -> None:
    box, chosen = Outbox(folders, reme), settings.load_for_host(folders)
    housekeeping.remove_older(reme_files.lookups_folder(folders, reme), "", _ANSWER_LIFETIME_SECONDS, time.time())
    box.release(idle_in=chosen.timezone)
    if delivery.due(box, batches=chosen.auto_memory, rests=True):
        spool.start_worker("backends.reme.sender")


def main(folders: paths.Folders) -> None:
    if reme := Contexts(folders).reme:
        os.chdir(folders.data)
        environment.adopt(folders)
        # Another sender does the rest, or the cause is recorded for doctor.
        with suppress(LockBusy, Unreachable):
            delivery.send(Outbox(folders, reme), lock_timeout=0, rests=True)


if __name__ == "__main__":
    _folders = paths.locate(started_by_host=True)
    try:
        main(_folders)
    except Exception as _error:
        log.write(_folders, "sender to ReMe", log.describe(_error))
