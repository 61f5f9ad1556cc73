"""The queue from hooks to the worker: one owner-only file for each event, named in order of arrival."""

from __future__ import annotations

import os
import sys

from setup_cli import files
from setup_cli.errors import MemstoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NotRequired, TypedDict

    from setup_cli.paths import Folders

    class Item(TypedDict):
        version: int
        host: str
        session: str
        kind: str
        at: float
        # The project's names, the current one first.
        project: list[str]
        root: str | None
        # What the project used at that moment: "local", a team's key, or a `Reme.context`.
        context: str
        # Not yet redacted.
        text: str
        tool: str
        changed_files: list[str]
        # The arguments of an `events.Call`, for one that the transcript will not show.
        call: dict[str, Any] | None
        # The advice that the conversation has been given.
        served: list[str]
        transcript: str
        # The transcript is read up to its size at the event, so that a late worker sees what a prompt one would.
        transcript_size: int
        private_until: int
        # Capture was off for the event before this one.
        follows_gap: bool
        # The project's instruction files are to be read.
        wants_starter: NotRequired[bool]
        wants_late_recall: NotRequired[bool]


VERSION = 1
MAX_ITEMS = 5_000


def put(folders: Folders, item: Item) -> None:
    queued = waiting(folders)
    if len(queued) >= MAX_ITEMS:
        from setup_cli.capture import limits

        limits.reached(folders, limits.QUEUE)
        raise MemstoreError(f"The queue is full ({MAX_ITEMS:,} events). Run `memstore flush` to see why.")
    files.write_json(files.next_in_order(folder(folders), queued), item)


def folder(folders: Folders) -> str:
    return folders.in_data("queue")


def waiting(folders: Folders) -> list[str]:
    return files.list_files(folder(folders), ".json")


def lock_path(folders: Folders) -> str:
    return folders.in_data("locks", "worker.lock")


def is_being_drained(folders: Folders) -> bool:
    """Then a new worker would only find the lock taken and leave, at several times the cost of a hook."""
    if sys.platform != "win32":
        import fcntl

        try:
            with open(lock_path(folders), "rb") as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False


def start_worker(module: str = "worker", *arguments: str) -> None:
    """In a session of its own, with none of our pipes: hosts wait for whoever holds those."""
    # -P keeps the repository's own Python files off the import path.
    command = [sys.executable, "-P", "-m", f"setup_cli.capture.{module}", *arguments]
    if sys.platform == "win32":
        import subprocess

        nothing = subprocess.DEVNULL
        flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
        subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing, creationflags=flags)
    else:
        streams = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)]
        os.posix_spawn(sys.executable, command, os.environ, file_actions=streams, setsid=True)
