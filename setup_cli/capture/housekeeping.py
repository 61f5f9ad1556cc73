"""Keeps the per-conversation files bounded, and clears away what a killed process left."""

import contextlib
import os

from setup_cli import files
from setup_cli.capture import conversation, progress, spool
from setup_cli.paths import Folders

_DAY = 24 * 3600
IDLE_DAYS = 30
# Such a record keeps what was said with capture off from being read when the conversation is resumed.
IDLE_DAYS_WITH_PRIVATE_PART = 730
_ABANDONED_SECONDS = 60


def sweep(folders: Folders, now: float) -> None:
    _remove_abandoned(spool.folder(folders), now)
    stamp = folders.in_data("status", "swept")
    if abs(_age(stamp, now)) < _DAY:
        return
    files.write_private(stamp, b"")
    _remove_abandoned(folders.in_data("conversations"), now)
    _remove_abandoned(folders.in_data("starter"), now)
    for path in files.list_files(folders.in_data("conversations"), ".json"):
        idle_days = _age(path, now) / _DAY
        if (
            idle_days > IDLE_DAYS
            and not _guards_a_transcript(path)
            and (idle_days > IDLE_DAYS_WITH_PRIVATE_PART or not _marks_a_private_part(path))
        ):
            files.remove(path)


def _guards_a_transcript(path: str) -> bool:
    """While the host keeps a transcript, the record of having read it keeps an import from reading it again."""
    return path.endswith(progress.SUFFIX) and os.path.isfile(files.read_json(path).get("transcript", ""))


def _marks_a_private_part(path: str) -> bool:
    state = files.read_json(path) if path.endswith(conversation.SUFFIX) else {}
    return bool(state.get("muted") or state.get("private_until"))


def _remove_abandoned(folder: str, now: float) -> None:
    remove_older(folder, files.TEMPORARY_SUFFIX, _ABANDONED_SECONDS, now)


def remove_older(folder: str, suffix: str, seconds: float, now: float) -> None:
    for path in files.list_files(folder, suffix):
        if _age(path, now) > seconds:
            files.remove(path)


def _age(path: str, now: float) -> float:
    with contextlib.suppress(FileNotFoundError):
        return now - os.path.getmtime(path)
    return now
