"""Forgetting, which has to reach the queue and the worker's own files as well as the store."""

import time

from setup_cli import paths
from setup_cli.capture import housekeeping, spool, worker
from setup_cli.capture.progress import all_progress
from setup_cli.memory import stores
from setup_cli.memory.model import Selection


def count(folders: paths.Folders, selection: Selection) -> int:
    """How many memories would go, those still in the queue included."""
    if spool.waiting(folders):
        with worker.exclusive(folders):
            worker.drain(folders)
    with stores.local(folders, create=False) as memory:
        return memory.count(selection)


def forget(folders: paths.Folders, selection: Selection) -> int:
    with stores.local(folders) as memory, worker.exclusive(folders):
        worker.drain(folders)
        housekeeping.sweep(folders, time.time())
        open_turns = [(progress, turn) for progress in all_progress(folders) if (turn := progress.turns.open)]
        before = [memory.get(turn.id) for _, turn in open_turns]
        try:
            return memory.forget(selection)
        finally:
            for (progress, turn), note in zip(open_turns, before, strict=True):
                if memory.get(turn.id) != note:
                    turn.drop()
                    progress.save(folders)
