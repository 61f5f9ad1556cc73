"""Drains the hooks' queue, for whoever needs memory to be up to date."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from setup_cli.backends.writers import Writers
from setup_cli.base import paths
from setup_cli.base.errors import CannotWrite, MemstoreError
from setup_cli.base.projects.checkouts import Checkouts
from setup_cli.service import changes
from setup_cli.state import recall_spool, spool
from setup_cli.worker import drain as worker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.state.queued_event import Item


def has_work(folders: paths.Folders) -> bool:
    return bool(spool.waiting(folders) or recall_spool.waiting(folders) or Checkouts(folders, about=[]).unmoved())


def catch_up(folders: paths.Folders, *, to_write: bool = True) -> list[Item]:
    """Drain the queue, and return its events. Without `to_write`, a refused write is ignored."""
    handled = []
    try:
        while has_work(folders):  # A hook's worker leaves if it finds the lock taken.
            with spool.locked(folders):
                handled += drain(folders)
    except (CannotWrite, OSError):
        if to_write:
            raise
    return handled


def catch_up_if_possible(folders: paths.Folders) -> None:
    with suppress(MemstoreError, OSError):  # The events stay queued, and doctor says why.
        catch_up(folders)


def drain(folders: paths.Folders) -> list[Item]:
    """Store the queued events and announce it. Needs `spool.locked`."""
    handled = worker.drain(folders)
    changes.announce(folders)
    return handled


@contextmanager
def writing(folders: paths.Folders) -> Iterator[Writers]:
    """Yield the worker's writers to an import, which takes `spool.locked`. Then drain the queue."""
    paths.prepare(folders)
    try:
        with Writers(folders) as writers:
            yield writers
    finally:
        changes.announce(folders)
        catch_up_if_possible(folders)
