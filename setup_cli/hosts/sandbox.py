"""Whether this command runs in an agent's sandbox, where memory can be read and not written."""

import errno
import os

from setup_cli import hosts
from setup_cli.base import files
from setup_cli.base.paths import Folders

ASK_THE_USER = "Ask the user to run this in a terminal of their own."


def around(folders: Folders) -> str | None:
    """Return the sandbox's name, or None. It tries a write, since an agent's shell need not be in one."""
    if not (host := hosts.surrounding_host(os.environ)):
        return None
    try:
        files.try_writing_in(files.nearest_existing(folders.data))
    except OSError as error:
        return None if error.errno in (errno.ENOSPC, errno.EDQUOT) else f"{host.title}'s sandbox"
    return None
