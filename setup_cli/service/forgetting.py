"""Forgetting, which has to reach the queue and the worker's own files as well as the store."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from setup_cli.addons.memento import approval, index
from setup_cli.backends.writers import Writers
from setup_cli.base import clock, files, paths, projects
from setup_cli.base.contexts import LOCAL, Contexts
from setup_cli.base.errors import MemstoreError
from setup_cli.memory import stores
from setup_cli.memory.forgetting.tombstones import Tombstones, without_passages
from setup_cli.memory.model import Selection
from setup_cli.service import changes, unfinished
from setup_cli.service.leftovers import Leftovers
from setup_cli.state import spool
from setup_cli.worker import drain, housekeeping
from setup_cli.worker.progress import all_progress

if TYPE_CHECKING:
    from setup_cli.memory.model import Memory


def count(folders: paths.Folders, memory: Memory, selection: Selection) -> int:
    """How many memories would go, those still in the queue included."""
    drain.catch_up(folders)
    return memory.count(selection)


def forget(folders: paths.Folders, memory: Memory, selection: Selection, editing: Leftovers | None = None) -> int:
    """With `editing`, the user has agreed to have its vaults' files edited."""
    paths.prepare(folders)
    with drain.exclusive(folders):
        finish(folders, memory)
        order = {"version": 1, "selection": vars(selection), "at": clock.now(), "edits_vaults": editing is not None}
        files.write_json(unfinished.forgetting_path(folders), order, durable=True)
        forgotten = _forget(folders, memory, selection, editing)
    if spool.waiting(folders):  # A hook that finds the lock taken starts no worker.
        spool.start_worker()
    return forgotten


def finish(folders: paths.Folders, memory: Memory) -> None:
    """What a killed run had begun to forget, sparing what has been said since. Call it inside `worker.exclusive`."""
    if order := files.read_json(unfinished.forgetting_path(folders)):
        selection = Selection(**order["selection"])
        selection.before = min(order["at"], selection.before or order["at"])
        _forget(folders, memory, selection, Leftovers(folders, memory, selection) if order["edits_vaults"] else None)
    files.remove(unfinished.forgetting_path(folders))


def _forget(folders: paths.Folders, memory: Memory, selection: Selection, editing: Leftovers | None) -> int:
    try:
        drain.drain(folders)
        housekeeping.sweep(folders, time.time())
        if editing:  # First, since only the memories say which lines are meant.
            editing.edit_vaults()
        forgotten = memory.forget(selection)
    except MemstoreError:  # The user is told, so it is not done again behind their back.
        files.remove(unfinished.forgetting_path(folders))
        _drop_from_open_turns(folders, selection)
        raise
    _drop_from_open_turns(folders, selection)
    if editing:
        _index_vaults_again(folders)
    files.remove(unfinished.forgetting_path(folders))
    return forgotten


def _index_vaults_again(folders: paths.Folders) -> None:
    """An edited row was a memory too."""
    with Writers(folders) as writers:
        for root in index.roots_indexed(folders):
            project = projects.at(folders, root, remember=False)
            context = team.key if (team := Contexts(folders).of(project)) else LOCAL
            index.Index(folders, writers, project, context).follow(approval.vault_of(folders, project))
        writers.local.database.erase_deleted()
    changes.refresh(folders)


def _drop_from_open_turns(folders: paths.Folders, selection: Selection) -> None:
    """The embedded store has buried what was named, wherever that was kept."""
    with stores.local(folders, create=False) as local:
        forgotten = Tombstones(local.database, local.viewer)
        for progress in all_progress(folders):
            if turn := progress.turns.open:
                note = turn.note(progress.host, progress.turns.session)
                text = f"{note['text']}\n{turn.trace(progress.host, progress.turns.session)['text']}"
                text += f"\n{turn.whole_asked}\n{turn.whole_answer}"
                if selection.covers(note) or without_passages(text, forgotten.passages_for(note)) != text:
                    turn.drop()
                    progress.save(folders)
