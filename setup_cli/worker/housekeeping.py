"""Keeps the per-conversation files bounded, and clears away what a killed process left."""

from contextlib import suppress

from setup_cli import hosts
from setup_cli.base import files
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.state import conversation, limits, spool
from setup_cli.worker import progress

_DAY = 24 * 3600
IDLE_DAYS = 30
# Such a file keeps what was said with capture off from being read on resuming.
IDLE_DAYS_WITH_PRIVATE_PART = 730
# Not counting those that guard a private part or a transcript.
MAX_FILES = 10_000
_ABANDONED_SECONDS = 60
_TEMPORARY_NAME = f"*.{'[0-9a-f]' * 12}{files.TEMPORARY_SUFFIX}"


def sweep(folders: Folders, now: float) -> None:
    """Call it inside `spool.locked`."""
    # These two hold the words of a turn, which `forget` has to reach. Only hooks write without the lock.
    for path in files.list_files(spool.folder(folders), files.TEMPORARY_SUFFIX):
        files.remove_if_older(path, _ABANDONED_SECONDS, now)
    for path in files.list_files(folders.in_data("conversations"), files.TEMPORARY_SUFFIX):
        files.remove(path)
    stamp = folders.in_data("status", "swept")
    days_since = files.age(stamp, now) / _DAY
    if abs(days_since) < 1:
        return
    import glob

    from setup_cli.state.data_files import DATA_FILES

    for name in (name for name, entry in DATA_FILES.items() if entry.is_swept):
        for path in glob.iglob(f"{glob.escape(folders.in_data(name))}/**/{_TEMPORARY_NAME}", recursive=True):
            files.remove_if_older(path, _ABANDONED_SECONDS, now)
    _expire_conversations(folders, now, may_clock_be_wrong=abs(days_since) > IDLE_DAYS)
    files.write_private(stamp, b"")
    _renew_code_files(folders)


def _renew_code_files(folders: Folders) -> None:
    """A store may have been replaced, a worktree deleted, or a team's memory forgotten on another machine."""
    from setup_cli.worker.code_files import indexing, stale_files

    with suppress(MemstoreError, OSError):  # Doctor reports a store that cannot be read.
        indexing.refresh(folders, anew=True)
        stale_files.drop_outdated(folders)


def _expire_conversations(folders: Folders, now: float, *, may_clock_be_wrong: bool) -> None:
    idle: list[tuple[float, str]] = []
    for path in files.list_files(folders.in_data("conversations"), ".json"):
        days = files.age(path, now) / _DAY
        is_too_old_to_guard = days > IDLE_DAYS_WITH_PRIVATE_PART and not may_clock_be_wrong
        is_private = path.endswith(conversation.SUFFIX) and conversation.has_private_part(path)
        if not _guards_a_transcript(path) and (is_too_old_to_guard or not is_private):
            idle.append((days, path))
    idle.sort()
    recent = sum(days <= IDLE_DAYS for days, _ in idle)
    for _, path in idle[min(recent, MAX_FILES) :]:
        files.remove(path)
    if recent > MAX_FILES:
        limits.reached(folders, limits.CONVERSATIONS)


def _guards_a_transcript(path: str) -> bool:
    """Whether it records the reading of a transcript that still exists, and so prevents a second import."""
    record = files.read_json(path) if path.endswith(progress.SUFFIX) else {}
    host = hosts.find(record.get("host", ""))
    return host is not None and host.transcript.changed_at(record.get("transcript", "")) is not None
