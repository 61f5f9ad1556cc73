"""The checks of what all hosts share: the disk, the store, the settings and the queue."""

import os
import re
import shutil
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

from setup_cli import addons
from setup_cli.base import clock, files, log, projects, settings
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.base.text import counted
from setup_cli.doctor import finding_text, project_checks, repairs, salvage
from setup_cli.doctor.finding_text import run_checks
from setup_cli.hosts.finding import Finding, fail, ok, warn
from setup_cli.memory import episodes, lost_store, sqlite
from setup_cli.memory.engine import Engine
from setup_cli.memory.learning.sessions import Sessions
from setup_cli.memory.llm import embedded
from setup_cli.memory.model import Viewer
from setup_cli.memory.sqlite import library
from setup_cli.service import meaning
from setup_cli.state import limits, pauses, spool, status

MB = 2**20
# Reading every page of a larger store takes more time than doctor has.
READ_WHOLE_UP_TO = 256 * MB
_FULL, _NEARLY_FULL = 1 * MB, 50 * MB
# Well past the deadline of the worker that the hook started.
_STUCK_SECONDS = 600
_BUSY_SECONDS = 5
# The next worker does that many.
_VECTORS_SOON_MADE = 500
_WRITTEN_BY_CAPTURE = ("queue", "conversations", "status", "locks")
_AS_ADMINISTRATOR = "as administrator" if sys.platform == "win32" else "under sudo"


def run(folders: Folders, *, deep: bool) -> list[Finding]:
    findings = run_checks(folders, disk=disk, sqlite=sqlite_library)
    # The store cannot be judged with a SQLite that cannot open it.
    can_open = findings[-1].status == "ok"
    if can_open:
        findings += run_checks(folders, store=partial(store, deep=deep))
    findings += run_checks(folders, settings=capture_and_recall, paused=paused, queue=queue, limits=limits_reached)
    findings += run_checks(folders, files=unread_files)
    if can_open:
        findings += run_checks(folders, model=model, semantic=semantic)
    # A store or a copy that cannot be read has its own check.
    return findings + [each for each in run_checks(folders, rules=project_checks.run) if each.status != "fail"]


def sqlite_library(folders: Folders) -> Iterator[Finding]:
    library.require()
    yield ok("sqlite", f"SQLite {sqlite3.sqlite_version} has all that memstore needs.")


def model(folders: Folders) -> Iterator[Finding]:
    if not (state := embedded.state(folders)):
        return
    if state["problem"]:
        message = f"The model {state['model']} has {state['queued']:,} job(s) waiting. {state['problem']}"
        yield warn("model", message, "Check it with `memstore model run`, or stop with `memstore model off`.")
    else:
        yield ok("model", f"The model {state['model']} has used {state['tokens_today']:,} tokens today.")


def semantic(folders: Folders) -> Iterator[Finding]:
    if not (name := meaning.chosen(folders)):
        return
    try:
        waiting = meaning.check(folders, name)
    except MemstoreError as error:  # Search still answers by keywords.
        yield replace(finding_text.from_error("semantic", error), status="warn")
        return
    message = f"The model {name} loads. {counted(waiting, 'memory waits', 'memories wait')} for a vector."
    if waiting > _VECTORS_SOON_MADE:
        yield replace(warn("semantic", message, "Run `memstore flush`."), repair=partial(_make_vectors, folders))
    else:
        yield ok("semantic", message)


def _make_vectors(folders: Folders) -> list[str]:
    return [f"Made {counted(meaning.catch_up(folders), 'vector')}."]


def disk(folders: Folders) -> Iterator[Finding]:
    folder = files.nearest_existing(folders.data)
    free = shutil.disk_usage(folder).free
    written = [folder, *map(folders.in_data, _WRITTEN_BY_CAPTURE), spool.lock_path(folders)]
    if free < _FULL or _is_out_of_inodes(folder):
        fix = "Free some space, then run `memstore doctor --fix`."
        yield fail("disk", f"The disk that holds {folder} is full, so nothing new is remembered.", fix)
    elif closed := next(filter(_refuses_writes, written), None):
        fix = f"Give your user write access to it; a run {_AS_ADMINISTRATOR} can take that away."
        yield fail("disk", f"{closed} cannot be written to, so nothing new is remembered.", fix)
    elif free < _NEARLY_FULL:
        yield warn("disk", f"The disk that holds {folder} has only {free // MB} MB left.", "Free some space.")
    else:
        yield ok("disk", "The disk has room.")


def store(folders: Folders, *, deep: bool) -> Iterator[Finding]:
    had_memories, count = lost_store.had_memories(folders), 0
    if lost_store.has_store(folders):
        # The worker reads pages that a quick check skips.
        deep = deep or bool(status.worker_problem(folders))
        try:
            count = count_memories(folders.database, deep=deep)
            _try_writing(folders.database)
        except sqlite.Damaged:
            fix = "Run `memstore doctor --fix`: it sets the file aside and says how to recover it."
            damaged = fail("store", f"The store {folders.database} is damaged.", fix)
            yield replace(damaged, repair=partial(_replace_store, folders))
            return
    if (replaced_at := lost_store.replaced_at(folders)) or (had_memories and not count):
        since = f" A new one was started {finding_text.ago(replaced_at)}." if replaced_at else ""
        message = f"The store {folders.database} held memories, and something else has emptied or deleted it.{since}"
        fix = "Restore it from a backup if you have one. Then, or to go on without, run `memstore doctor --fix`."
        yield replace(fail("store", message, fix), repair=partial(_accept_loss, folders, count))
    elif lost_store.has_store(folders):
        yield ok("store", f"{count:,} {'memory' if count == 1 else 'memories'} in {folders.database}.")
    else:
        yield ok("store", f"Empty so far, in {folders.data}.")


class _RollBack(Exception):
    pass


def _try_writing(path: str) -> None:
    """Write to the store and roll back, so that nothing is kept. Raises if it refuses the write."""
    name = "(trial)"
    with closing(sqlite.open_for_writing(path, _BUSY_SECONDS)) as database:
        engine = Engine(database, Viewer())
        try:
            with suppress(_RollBack), engine.transaction():
                engine.write(episodes.statement("A trial", name, source=name))
                Sessions(engine).record(
                    {
                        "session": name,
                        "harness": name,
                        "project": name,
                        "at": clock.now(),
                        "served": [],
                        "has_ended": False,
                    },
                    [],
                )
                raise _RollBack
        except sqlite3.Error as error:
            raise MemstoreError(f"The store {path} refuses writes ({error}). Restore it from a backup.") from error


def lost_folder(folders: Folders) -> Finding:
    message = f"Agents are set up with the memory in {folders.data}, but that folder has gone, or was emptied."
    return fail("store", message, "Mount or restore it. To go on without, run `memstore setup`.")


def _accept_loss(folders: Folders, count: int) -> list[str]:
    lost_store.accept(folders, has_memories=count > 0)
    return [f"Took the store as it is now, with {count:,} memories. `memstore import sessions` can bring some back."]


def _replace_store(folders: Folders) -> list[str]:
    forgotten = salvage.forgotten(folders.database)
    changes = repairs.set_store_aside(folders)
    lost_store.accept(folders, has_memories=False)
    salvage.keep_forgotten(folders, forgotten)
    status.clear_warnings(folders, about=folders.database)
    return changes


def count_memories(path: str, *, deep: bool) -> int:
    return sqlite.inspect(path, every_page=deep or os.path.getsize(path) <= READ_WHOLE_UP_TO, every_entry=deep)


def capture_and_recall(folders: Folders) -> Iterator[Finding]:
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


def unread_files(folders: Folders) -> Iterator[Finding]:
    for problem in addons.unread_files(folders, projects.here(folders)):
        cause, _, step = problem.rpartition(". ")
        yield warn("files", f"{cause}, so memstore passes it over.", step)


def paused(folders: Folders) -> Iterator[Finding]:
    if pauses.Pauses(folders).is_paused(projects.here(folders).pause_names):
        yield warn("paused", "Capture is paused here.", "Run `memstore resume`.")
    else:
        yield ok("paused", "Capture is not paused.")


def queue(folders: Folders) -> Iterator[Finding]:
    waiting = spool.waiting(folders)
    since = time.time()
    with suppress(IndexError, FileNotFoundError):  # A worker may be taking it right now.
        since = os.path.getmtime(waiting[0])
    drain = partial(repairs.drain_queue, folders)
    if waiting and (problem := status.worker_problem(folders)):
        cause = finding_text.from_error("queue", MemstoreError(problem)).message
        fix = "Correct that, then run `memstore doctor --fix`."
        yield replace(fail("queue", f"Conversations are waiting to be stored: {cause}", fix), repair=drain)
    elif abs(time.time() - since) > _STUCK_SECONDS:
        message = f"The queue is stuck: its oldest event came {finding_text.ago(since)}, and no worker has stored it."
        yield replace(fail("queue", message, finding_text.FIX), repair=drain)
    elif _stays_locked(folders):
        message = f"Another memstore process has kept the queue to itself for {_BUSY_SECONDS} seconds, so events wait."
        yield fail("queue", message, "Let a running import finish. If there is none, end that process.")
    else:
        yield ok("queue", f"Events waiting to be stored: {len(waiting):,}.")


def limits_reached(folders: Folders) -> Iterator[Finding]:
    for limit in limits.recent(folders):
        yield warn("limits", *limits.NOTICES[limit])
    full_log = log.full_path(folders)
    if os.path.exists(full_log) and abs(time.time() - os.path.getmtime(full_log)) < finding_text.DAY:
        yield warn("limits", "The log has filled up in the last day.", f"See which fault recurs in {full_log}.")


def _stays_locked(folders: Folders) -> bool:
    deadline = time.monotonic() + _BUSY_SECONDS
    while spool.is_being_drained(folders):
        if time.monotonic() > deadline:
            return True
        time.sleep(0.05)
    return False


def _refuses_writes(path: str) -> bool:
    """Try a write. A missing path passes: it is made when it is needed."""
    try:
        if path.endswith(".lock"):
            os.close(os.open(path, os.O_RDWR))
        else:
            files.try_writing_in(path)
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return False


def _is_out_of_inodes(folder: str) -> bool:
    if not hasattr(os, "statvfs"):
        return False
    found = os.statvfs(folder)
    return bool(found.f_files > 0 and found.f_favail == 0)
