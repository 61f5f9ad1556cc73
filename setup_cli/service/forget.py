"""Forgets memories in the store, the queue, the worker's files and the user's."""

from __future__ import annotations

import glob
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Literal

from setup_cli import addons
from setup_cli.addons.contract import FilesHolding, naming
from setup_cli.backends.writers import Writers
from setup_cli.base import locks, paths
from setup_cli.base.errors import CannotWrite, MemstoreError
from setup_cli.memory import stores
from setup_cli.memory.forgetting import erasure_flags, fix_traces
from setup_cli.memory.forgetting.tombstones import without_passages
from setup_cli.memory.learning import traces
from setup_cli.memory.model import FIX, Selection, Viewer, own_kind
from setup_cli.memory.types import Changes, Episode, Memory
from setup_cli.service import changes, queue
from setup_cli.state import forgetting, spool
from setup_cli.worker import housekeeping
from setup_cli.worker.progress import all_progress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.addons.contract import Edit

_LONGEST_WAIT_FOR_ANOTHER = 125
_SORTS: tuple[Literal["erased", "shortened", "restored"], ...] = ("erased", "shortened", "restored")


class Forgetting:
    """The constructor only finds the user's files that hold the memories; `run` forgets."""

    def __init__(self, folders: paths.Folders, memory: Memory, selection: Selection) -> None:
        self._folders = folders
        self._memory = memory
        self._selection = selection
        self._holding = addons.files_holding(folders, memory, selection)

    @property
    def edits(self) -> list[Edit]:
        """The edits that would still take the memories out of the user's files."""
        return [edit for holding in self._holding for edit in holding.edits]

    def run(self, *, edit_files: bool = False) -> int:
        """Forget, and return how many memories went. Files are edited only if the user has agreed."""
        with together(self._folders, self._memory):
            return self.run_among_others(edit_files=edit_files)

    def run_among_others(self, *, edit_files: bool = False) -> int:
        """`run`, inside `together`."""
        editing = [holding for holding in self._holding if edit_files and holding.edits]
        with _holding_the_queue(self._folders):
            forgetting.begin(self._folders, self._selection, edits_files=bool(editing))
            return _forget(self._folders, self._memory, self._selection, editing)

    def notices(self) -> Iterator[str]:
        """After `run`: where the memories may still be."""
        for holding in self._holding:
            yield from holding.notices()
        if set_aside := glob.glob(f"{glob.escape(self._folders.database)}.damaged-*"):
            yield naming("What is left of a damaged store may still hold it, until you delete", set_aside)


@contextmanager
def together(folders: paths.Folders, memory: Memory) -> Iterator[None]:
    """For the block's forgets, the store's files are wiped once, at its end."""
    paths.prepare(folders)
    with _wiping_afterwards(folders, _LONGEST_WAIT_FOR_ANOTHER):
        if forgetting.is_unfinished(folders):
            with _holding_the_queue(folders):
                _finish_interrupted(folders, memory)
        yield


def finish(folders: paths.Folders, memory: Memory, lock_timeout: float) -> None:
    """Finish an interrupted forget. Raises LockBusy at once if it is still running."""
    with _wiping_afterwards(folders, 0), _holding_the_queue(folders, lock_timeout):
        _finish_interrupted(folders, memory)


@contextmanager
def _wiping_afterwards(folders: paths.Folders, lock_timeout: float) -> Iterator[None]:
    """Wiping is the slow part, so the queue is free by then. The last forget stays on record until it is done."""
    with locks.held(f"{folders.database}.forgetting.lock", lock_timeout):
        try:
            with erasure_flags.putting_off(Viewer().org):
                yield
        except MemstoreError:
            _wipe_what_went_before_a_failure(folders)
            raise
        _wipe_and_end(folders)


def _wipe_what_went_before_a_failure(folders: paths.Folders) -> None:
    try:
        _wipe(folders)
    except CannotWrite:
        forgetting.leave_the_wipe(folders)
    except MemstoreError:
        pass  # The first failure is the one to tell.


def _wipe_and_end(folders: paths.Folders) -> None:
    try:
        _wipe(folders)
    except CannotWrite as error:
        forgetting.end(folders)
        forgetting.leave_the_wipe(folders)
        raise CannotWrite(
            f"It is forgotten, but its text is still in the store's files. {error} The next command takes it out."
        ) from error
    except MemstoreError:  # The user is told, and no other command is to fail for it.
        forgetting.end(folders)
        raise
    forgetting.end(folders)


def _wipe(folders: paths.Folders) -> None:
    with stores.local(folders, create=False) as local:
        erasure_flags.finish(local.database)


@contextmanager
def _holding_the_queue(folders: paths.Folders, lock_timeout: float = _LONGEST_WAIT_FOR_ANOTHER) -> Iterator[None]:
    with spool.locked(folders, lock_timeout):
        yield
    if queue.has_work(folders):  # A hook that finds the lock taken starts no worker.
        spool.start_worker()


def _finish_interrupted(folders: paths.Folders, memory: Memory) -> None:
    if order := forgetting.unfinished(folders):
        selection, edits_files = order
        _forget(folders, memory, selection, addons.files_holding(folders, memory, selection) if edits_files else ())


def _forget(folders: paths.Folders, memory: Memory, selection: Selection, editing: Sequence[FilesHolding]) -> int:
    fix = None
    try:
        queue.drain(folders)
        fix = _fix_named(memory, selection)
        housekeeping.sweep(folders, time.time())
        for holding in editing:  # First, since only the memories say which lines are meant.
            holding.make_edits()
        forgotten = memory.forget(selection)
    except MemstoreError:  # The user is told, so it is not done again behind their back.
        forgetting.end(folders)
        drop_from_open_turns(folders, selection, fix)
        raise
    drop_from_open_turns(folders, selection, fix)
    if editing:
        with Writers(folders) as writers:
            for holding in editing:
                holding.read_again(writers)
            erasure_flags.owe(writers.local.database)
        changes.announce(folders)
    return forgotten


def _fix_named(memory: Memory, selection: Selection) -> Episode | None:
    with suppress(MemstoreError):  # A back end that cannot be read may still take the order to forget.
        if selection.id and (named := memory.get(selection.id)) and own_kind(named) == FIX:
            return None if named.get("version_of") else named
    return None


def drop_from_open_turns(folders: paths.Folders, selection: Selection, fix: Episode | None) -> None:
    """Drop open turns that hold forgotten text. The embedded store has every back end's tombstones."""
    with stores.local(folders, create=False) as local:
        forgotten = local.tombstones()
        for progress in all_progress(folders):
            if turn := progress.turns.open:
                note = turn.note(progress.host, progress.turns.session)
                text = f"{note['text']}\n{turn.trace(progress.host, progress.turns.session)['text']}"
                text += f"\n{turn.whole_asked}\n{turn.whole_answer}"
                calls = traces.read([text]).calls if fix and fix["project"] == note["project"] else []
                has_error = fix and any(fix_traces.has_error_of(fix, call) for call in calls)
                is_covered = selection.covers(note) or forgotten.cover(note)
                if has_error or is_covered or without_passages(text, forgotten.passages_for(note)) != text:
                    turn.drop()
                    progress.save(folders)


def preview(memory: Memory, selections: Sequence[Selection], limit: int) -> Changes:
    """What forgetting all of these would do. Raises if one of them is not there, or not this person's to forget."""
    for selection in selections:
        require_forgettable(memory, selection)
    parts = [memory.preview(selection, limit) for selection in selections]
    if len(parts) == 1:
        return parts[0]
    erased = {each["id"] for part in parts for each in part["erased"]}
    merged: Changes = {"erased": [], "shortened": [], "restored": [], "counts": {}}
    for sort in _SORTS:
        listed = {each["id"]: each for part in parts for each in part[sort]}
        merged[sort] = [each for key, each in listed.items() if sort == "erased" or key not in erased]
        unlisted = sum(part["counts"].get(sort, 0) - len(part[sort]) for part in parts)
        merged["counts"][sort] = len(merged[sort]) + unlisted
    return merged


def require_forgettable(memory: Memory, selection: Selection) -> None:
    if memory.count(selection):
        return
    if selection.id and memory.get(selection.id):
        raise MemstoreError(f"That memory is the team's: {selection.id}. Only its author or an admin can forget it.")
    which = f"has the id {selection.id}" if selection.id else "matches"
    raise MemstoreError(f"No memory {which}. `memstore list --all-projects` shows what there is.")
