"""Forgetting, which has to reach the queue and the worker's own files as well as the store."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from setup_cli import paths
from setup_cli.capture import housekeeping, spool, worker
from setup_cli.capture.progress import all_progress
from setup_cli.memory.tombstones import passage, without_passages

if TYPE_CHECKING:
    from setup_cli.memory.model import Memory, Selection


def count(folders: paths.Folders, memory: Memory, selection: Selection) -> int:
    """How many memories would go, those still in the queue included."""
    worker.catch_up(folders)
    return memory.count(selection)


def forget(folders: paths.Folders, memory: Memory, selection: Selection) -> int:
    paths.prepare(folders)
    with worker.exclusive(folders):
        worker.drain(folders)
        housekeeping.sweep(folders, time.time())
        single = memory.get(selection.id) if selection.id else None
        passages = {passage(single["text"])} if single else set()
        for progress in all_progress(folders):
            if turn := progress.turns.open:
                note = turn.note(progress.host, progress.turns.session)
                text = f"{note['text']}\n{turn.trace(progress.host, progress.turns.session)['text']}"
                text += f"\n{turn.whole_asked}\n{turn.whole_answer}"
                if selection.covers(note) or without_passages(text, passages) != text:
                    turn.drop()
                    progress.save(folders)
        forgotten = memory.forget(selection)
    if spool.waiting(folders):  # A hook that finds the lock taken starts no worker.
        spool.start_worker()
    return forgotten
