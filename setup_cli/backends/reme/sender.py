"""The worker that sends ReMe its outbox. ReMe's model can take minutes, so this outlasts the one that starts it."""

import os

from setup_cli.backends.reme import delivery
from setup_cli.backends.reme.outbox import Outbox
from setup_cli.base import log, paths
from setup_cli.base.contexts import Contexts
from setup_cli.base.locks import LockBusy
from setup_cli.net import environment
from setup_cli.net.errors import Unreachable


def main(folders: paths.Folders) -> None:
    try:
        if reme := Contexts(folders).reme:
            os.chdir(folders.data)
            environment.adopt(folders)
            delivery.send(Outbox(folders, reme), lock_timeout=0, backs_off=True)
    except (LockBusy, Unreachable):
        pass  # Another sender does the rest, or the cause is recorded for doctor.
    except Exception as error:
        log.write(folders, "sender to ReMe", log.describe(error))


if __name__ == "__main__":
    main(paths.locate(started_by_host=True))
