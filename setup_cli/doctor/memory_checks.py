"""The checks of what all hosts share: the disk, the store, the settings and the queue."""

import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from setup_cli import log, projects, settings
from setup_cli.capture import limits, pauses, spool, status
from setup_cli.doctor import mending, salvage, wording
from setup_cli.errors import MemstoreError
from setup_cli.hosts.finding import Finding, fail, ok, warn
from setup_cli.memory import sqlite
from setup_cli.memory.llm import embedded
from setup_cli.paths import Folders

MB = 2**20
# Reading every page of a larger store takes more time than doctor has.
READ_WHOLE_UP_TO = 256 * MB
_FULL, _NEARLY_FULL = 1 * MB, 50 * MB
# Well past the deadline of the worker that the hook started.
_STUCK_SECONDS = 600


def run(folders: Folders, *, deep: bool) -> list[Finding]:
    checks: dict[str, Callable[[Folders], Iterator[Finding]]] = {
        "disk": disk,
        "store": partial(store, deep=deep),
        "settings": switches,
        "paused": paused,
        "queue": queue,
        "limits": limits_reached,
        "model": model,
    }
    return [found for name, check in checks.items() for found in wording.gathered(name, partial(check, folders))]


def model(folders: Folders) -> Iterator[Finding]:
    if not (state := embedded.state(folders)):
        return
    if state["problem"]:
        message = f"The model {state['model']} has {state['queued']:,} job(s) waiting. {state['problem']}"
        yield warn("model", message, "Check it with `memstore model run`, or stop with `memstore model off`.")
    else:
        yield ok("model", f"The model {state['model']} has used {state['tokens_today']:,} tokens today.")


def disk(folders: Folders) -> Iterator[Finding]:
    folder = folders.data
    while not os.path.exists(folder):
        folder = os.path.dirname(folder)
    free = shutil.disk_usage(folder).free
    if free < _FULL or _is_out_of_inodes(folder):
        fix = "Free some space, then run `memstore doctor --fix`."
        yield fail("disk", f"The disk that holds {folder} is full, so nothing new is remembered.", fix)
    elif not os.access(folder, os.W_OK | os.X_OK):
        fix = "Give your user write access to it; a run under sudo can take that away."
        yield fail("disk", f"{folder} cannot be written to, so nothing new is remembered.", fix)
    elif free < _NEARLY_FULL:
        yield warn("disk", f"The disk that holds {folder} has only {free // MB} MB left.", "Free some space.")
    else:
        yield ok("disk", "The disk has room.")


def store(folders: Folders, *, deep: bool) -> Iterator[Finding]:
    if not os.path.exists(folders.database):
        yield ok("store", f"Empty so far, in {folders.data}.")
        return
    # The worker goes where a quick look does not.
    deep = deep or bool(status.worker_problem(folders))
    try:
        count = count_memories(folders.database, deep=deep)
    except sqlite.Damaged:
        fix = "Run `memstore doctor --fix`: it sets the file aside and says how to recover it."
        damaged = fail("store", f"The store {folders.database} is damaged.", fix)
        yield replace(damaged, mend=partial(_replace_store, folders))
    else:
        yield ok("store", f"{count:,} {'memory' if count == 1 else 'memories'} in {folders.database}.")


def _replace_store(folders: Folders) -> list[str]:
    forgotten = salvage.forgotten(folders.database)
    changes = mending.set_store_aside(folders)
    salvage.keep_forgotten(folders, forgotten)
    status.clear_warnings(folders, about=folders.database)
    return changes


def count_memories(path: str, *, deep: bool) -> int:
    return sqlite.inspect(path, every_page=deep or os.path.getsize(path) <= READ_WHOLE_UP_TO, every_entry=deep)


def switches(folders: Folders) -> Iterator[Finding]:
    try:
        chosen = settings.load(folders)
    except MemstoreError as error:
        # A value in the wrong variable can be a secret.
        raise MemstoreError(re.sub(r"(MEMSTORE_\w+) is (['\"]).*\2\.", r"\1 has a bad value.", str(error))) from None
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
    waiting = spool.waiting(folders)
    since = time.time()
    with suppress(IndexError, FileNotFoundError):  # A worker may be taking it right now.
        since = os.path.getmtime(waiting[0])
    drain = partial(mending.drain_queue, folders)
    if waiting and (problem := status.worker_problem(folders)):
        cause = wording.from_error("queue", MemstoreError(problem)).message
        fix = "Correct that, then run `memstore doctor --fix`."
        yield replace(fail("queue", f"Conversations are waiting to be stored: {cause}", fix), mend=drain)
    elif abs(time.time() - since) > _STUCK_SECONDS:
        message = f"The queue is stuck: its oldest event came {wording.ago(since)}, and no worker has stored it."
        yield replace(fail("queue", message, wording.FIX), mend=drain)
    else:
        yield ok("queue", f"Events waiting to be stored: {len(waiting):,}.")


def limits_reached(folders: Folders) -> Iterator[Finding]:
    for limit in limits.recent(folders):
        yield warn("limits", *limits.NOTICES[limit])
    full_log = log.full_path(folders)
    if os.path.exists(full_log) and abs(time.time() - os.path.getmtime(full_log)) < wording.DAY:
        yield warn("limits", "The log has filled up in the last day.", f"See which fault recurs in {full_log}.")


def _is_out_of_inodes(folder: str) -> bool:
    if not hasattr(os, "statvfs"):
        return False
    found = os.statvfs(folder)
    return bool(found.f_files > 0 and found.f_favail == 0)
