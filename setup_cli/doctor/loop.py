"""Proves the whole loop: a stored hook command hears something, its worker stores it, and a later hook recalls it."""

import os
import re
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from setup_cli.base import files, log
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.doctor import probes
from setup_cli.hook import probe
from setup_cli.hosts import rpc
from setup_cli.install import disk
from setup_cli.state import spool

_ABANDONED_SECONDS = 600
_PYTHON_GAVE_UP = re.compile(rb"Traceback|Fatal Python error|No module named|Error while finding")


class Proofs:
    """Agents whose hooks start the same program in the same way share one probe."""

    def __init__(self) -> None:
        self._one_at_a_time = threading.Lock()
        self._faults: dict[str, str | None] = {}

    def fault(self, folders: Folders, command: list[str], env: dict[str, str]) -> str | None:
        """Where the probe was lost, as a clause; None if it came back."""
        start = " ".join(command).rpartition(" hook")[0]
        with self._one_at_a_time:
            if start not in self._faults:
                try:
                    _prove(folders, command, env)
                    self._faults[start] = None
                except (MemstoreError, OSError) as error:
                    self._faults[start] = str(error)
        return self._faults[start]


def _prove(folders: Folders, command: list[str], env: dict[str, str]) -> None:
    with _scratch(folders) as own:
        name = os.path.basename(own.data)
        if problem := probes.hook(command, env, {"step": probe.SAY, "name": name}).get("problem"):
            raise MemstoreError(f"the hook could not hand it to a worker ({problem})")
        _wait_for_worker(own)
        if spool.waiting(own) or os.path.exists(log.path(own)):
            raise MemstoreError(f"the worker did not store it ({_last_logged(own)})")
        answer = probes.hook(command, env, {"step": probe.ASK, "name": name})
        if probe.FACT not in answer.get("told", ""):
            raise MemstoreError(f"the next hook did not recall it ({answer.get('problem') or 'it found nothing'})")


@contextmanager
def _scratch(folders: Folders) -> Iterator[Folders]:
    for folder in probe.leftovers(folders):
        with suppress(OSError):
            if abs(time.time() - os.path.getmtime(folder)) > _ABANDONED_SECONDS:
                shutil.rmtree(folder)
    own = probe.scratch(folders, probe.new_name())
    missing = disk.missing_folders(Path(own.data))
    files.make_private_folder(folders.data)
    files.make_private_folder(own.data)
    try:
        yield own
    finally:
        files.when_free(shutil.rmtree, own.data)
        disk.remove_empty_folders(missing)


def _wait_for_worker(own: Folders) -> None:
    errors, deadline = Path(own.in_data(probe.WORKER_ERRORS)), time.monotonic() + rpc.DEADLINE_SECONDS
    if not errors.exists():
        raise MemstoreError("the hook ignored it, as one from another version of memstore would")
    while spool.WORKER_ENDED.strip().encode() not in (said := errors.read_bytes()).splitlines():
        if _PYTHON_GAVE_UP.search(said):
            time.sleep(0.2)  # For the last line, which names the cause.
            raise MemstoreError(f"the worker cannot start ({rpc.last_words(errors.read_bytes(), 1)})")
        if time.monotonic() > deadline:
            raise MemstoreError(f"the worker did not finish in {rpc.DEADLINE_SECONDS} seconds")
        time.sleep(0.02)


def _last_logged(own: Folders) -> str:
    path = Path(log.path(own))
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    return lines[-1].partition(": ")[2].rstrip(".") if lines else "it gave no reason"
