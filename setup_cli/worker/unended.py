"""Conversations whose end has not been seen, as when their host was killed.

Each has a small file with its last event, less the words. The conversation may only be waiting for its user, so
nothing here moves its progress: a later event reads the same lines again, and gives the same ids.
"""

from __future__ import annotations

import os

from setup_cli.backends.writers import Writers
from setup_cli.base import clock, files
from setup_cli.base.paths import Folders
from setup_cli.hosts import events
from setup_cli.memory.learning.sessions import IDLE_MINUTES
from setup_cli.state import conversation, pauses
from setup_cli.worker.progress import Progress
from setup_cli.worker.recorder import report_of
from setup_cli.worker.transcript_sync import TranscriptSync

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.state.queued_event import Item

SUFFIX = ".open.json"


def note(folders: Folders, item: Item) -> None:
    path = conversation.file_stem(folders, item["host"], item["session"]) + SUFFIX
    if item["kind"] == events.END:
        files.remove(path)
    elif item["kind"] != events.START or not (item["follows_gap"] or os.path.exists(path)):
        wordless = {**item, "text": "", "tool": "", "changed_files": [], "call": None, "follows_gap": False}
        files.write_json(path, {"item": wordless, "seen": item["transcript_size"]})


def finish(folders: Folders, writers: Writers, path: str, now: float) -> None:
    """Keep what a quiet conversation has added since its last event, and end one that is idle."""
    stored = files.read_json(path)
    if "item" not in stored:
        files.remove(path)
        return
    item: Item = stored["item"]
    status = os.stat(item["transcript"]) if os.path.isfile(item["transcript"]) else None
    size, active_at = (status.st_size, max(item["at"], status.st_mtime)) if status else (0, item["at"])
    quiet_seconds = abs(now - active_at)  # The clock may have been set back since.
    is_idle, has_grown = quiet_seconds > IDLE_MINUTES * 60, size > stored["seen"]
    if quiet_seconds < 60 or not (is_idle or has_grown):
        return
    if writer := writers.of(item["context"]):
        if has_grown and item["kind"] != events.START and not _may_have_been_off(folders, item, active_at, now):
            progress = Progress.of(folders, item["host"], item["session"])
            TranscriptSync(folders, writer, progress, {**item, "kind": events.ANSWER}).read_on()
        if is_idle:
            writer.record(report_of({**item, "kind": events.END, "at": active_at}), [])
    if is_idle:
        files.remove(path)
    else:
        files.write_json(path, {**stored, "seen": size})


def _may_have_been_off(folders: Folders, item: Item, until: float, now: float) -> bool:
    """Whether capture may have been off between the item and `until`, even if no hook ran then."""
    hooks_file = conversation.file_stem(folders, item["host"], item["session"]) + conversation.SUFFIX
    return (
        now < until  # The clock has been set back, so the times below prove nothing.
        or conversation.has_private_part(hooks_file, after=item["private_until"])
        or pauses.Pauses(folders).touch(item["project"], clock.stamp(item["at"]), clock.stamp(until))
        or (os.path.exists(folders.config_file) and os.path.getmtime(folders.config_file) > item["at"])
    )
