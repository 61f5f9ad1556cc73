"""Stores and sends everything that waits."""

import functools

from setup_cli import backends
from setup_cli.backends.types import Verdict, Voice
from setup_cli.base import projects
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.base.text import counted
from setup_cli.service import code_files, meaning, other_machines, queue
from setup_cli.service.open_memory import open_memory
from setup_cli.state import spool


def flush(folders: Folders, voice: Voice, refused: Verdict | None) -> None:
    """Drain the queue, flush each back end and find what is stale. Raise if work is left."""
    spool.will_exchange = True
    try:
        handled = queue.catch_up(folders)
    except (MemstoreError, OSError) as error:
        raise MemstoreError(f"{counted(len(spool.waiting(folders)), 'event')} still queued. {error}") from error
    here = projects.here(folders)
    open_memory(folders, here, functools.cache(voice.warn))
    left = [why for backend in backends.every(folders) if (why := backend.flush(voice, here, refused))]
    voice.warn(*other_machines.exchange(folders, waits=True))
    code_files.index(folders)
    code_files.check(folders, [here.root, *(item.get("root") for item in handled)])
    meaning.flush(folders, voice.warn)
    if left:
        raise MemstoreError("\n".join(left))
