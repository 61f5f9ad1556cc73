"""The log of processes that have no terminal. It never holds conversation text."""

import os

from setup_cli.base import clock, files
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.base.text import condensed

MAX_BYTES = 500_000
_MAX_MESSAGE = 2_000


def path(folders: Folders) -> str:
    return folders.in_data("logs", "memstore.log")


def full_path(folders: Folders) -> str:
    """Where a full log is moved, replacing the one before."""
    return f"{path(folders)}.1"


def write(folders: Folders, process: str, message: str) -> None:
    from setup_cli.base.redaction import redact

    log, line = path(folders), condensed(redact(message), _MAX_MESSAGE)
    try:
        files.make_private_folder(os.path.dirname(log))
        with open(log, "a", encoding="utf-8", errors="replace", opener=files.private_opener) as file:
            file.write(f"{clock.now()} {process}: {line}\n")
            is_full = file.tell() > MAX_BYTES
        if is_full:
            files.replace(log, full_path(folders))
            write(folders, "limit", f"The log reached {MAX_BYTES:,} bytes. Earlier lines are in {full_path(folders)}.")
    except OSError:
        pass  # A full disk is the likeliest cause of the message too, and there is nowhere else to say so.


def describe(error: BaseException) -> str:
    """What went wrong. An unexpected exception's message may quote its input, so it gets only a type and a place."""
    if isinstance(error, MemstoreError | OSError):
        return str(error)
    places = []
    frame = error.__traceback__
    while frame:
        places.append(f"{frame.tb_frame.f_globals.get('__name__')}:{frame.tb_lineno}")
        frame = frame.tb_next
    return f"unexpected {type(error).__name__} in {' > '.join(places[-4:])}"
