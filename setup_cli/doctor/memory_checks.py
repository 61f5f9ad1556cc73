"""The checks of what all hosts share: the store, the settings and the queue."""

import os
from collections.abc import Callable, Iterator

from setup_cli import projects, settings
from setup_cli.capture import pauses, spool, status
from setup_cli.errors import MemstoreError
from setup_cli.hosts.finding import Finding, fail, ok, warn
from setup_cli.memory import sqlite
from setup_cli.paths import Folders


def run(folders: Folders) -> list[Finding]:
    return [finding for check in _CHECKS for finding in check(folders)]


def store(folders: Folders) -> Iterator[Finding]:
    if not os.path.exists(folders.database):
        yield ok("store", f"Empty so far, in {folders.data}.")
        return
    try:
        count = sqlite.inspect(folders.database)
    except MemstoreError as error:
        yield _from_error("store", error)
    else:
        yield ok("store", f"{count:,} {'memory' if count == 1 else 'memories'} in {folders.database}.")


def switches(folders: Folders) -> Iterator[Finding]:
    try:
        chosen = settings.load(folders)
    except MemstoreError as error:
        yield _from_error("settings", error)
        return
    if not chosen.capture:
        yield warn("settings", "Capture is off.", "Unset MEMSTORE_CAPTURE, or run `memstore config set capture on`.")
    if chosen.recall == "off":
        yield warn("settings", "Recall is off.", "Unset MEMSTORE_RECALL, or run `memstore config set recall every`.")
    if chosen.capture and chosen.recall != "off":
        yield ok("settings", "Capture and recall are on.")


def paused(folders: Folders) -> Iterator[Finding]:
    if pauses.load(folders).is_paused(projects.at(folders, os.getcwd(), remember=False).names):
        yield warn("paused", "Capture is paused here.", "Run `memstore resume`.")
    else:
        yield ok("paused", "Capture is not paused.")


def queue(folders: Folders) -> Iterator[Finding]:
    waiting = len(spool.waiting(folders))
    if waiting and (problem := status.worker_problem(folders)):
        yield fail("queue", f"Conversations are waiting to be stored: {problem}", "Fix that, and run `memstore flush`.")
    else:
        yield ok("queue", f"Events waiting to be stored: {waiting:,}.")


_CHECKS: tuple[Callable[[Folders], Iterator[Finding]], ...] = (store, switches, paused, queue)


def _from_error(check: str, error: MemstoreError) -> Finding:
    """An error's message is its cause followed by the next step."""
    cause, _, step = str(error).partition(". ")
    return fail(check, f"{cause.rstrip('.')}.", step or "Correct that, and check again.")
