"""Notes of what hooks have told, on their way to the store. They hold no words, and start no worker."""

from __future__ import annotations

from setup_cli.base import clock, files
from setup_cli.hosts import events
from setup_cli.memory.frame import size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.base.paths import Folders
    from setup_cli.memory.types import Recall, Report
    from setup_cli.state.situation import Situation

MAX_NOTES = 2_000


def is_kept(situation: Situation) -> bool:
    """What is recalled shows what a prompt was about, so nothing is noted of one that is kept private."""
    return situation.is_capturing and "<private" not in situation.event.text.lower()


def put(situation: Situation, context: str) -> None:
    event = situation.event
    is_repeated_later = event.delivery != events.SURELY and event.kind != events.TOOL
    if is_repeated_later or not is_kept(situation):
        return
    if len(queued := waiting(situation.folders)) >= MAX_NOTES:
        return
    at = clock.now()
    told = {each.memory["id"]: (each.reason, size(each.line)) for each in situation.frame.written()}
    told[""] = ("frame", max(size(context) - sum(bytes_told for _, bytes_told in told.values()), 0))
    recalls: list[Recall] = [
        {"id": key, "session": event.session, "created_at": at, "event": event.kind, "reason": reason, "size": length}
        for key, (reason, length) in told.items()
    ]
    report: Report = {
        "session": event.session,
        "harness": situation.host.name,
        "project": situation.project.name,
        "checkout": situation.project.checkout,
        "at": at,
        "served": [],
        "has_ended": False,
        "recalls": recalls,
    }
    path = files.next_in_order(folder(situation.folders), queued)
    files.write_json(path, {"version": 1, "context": situation.context, "report": report})


def folder(folders: Folders) -> str:
    return folders.in_data("recalled")


def waiting(folders: Folders) -> list[str]:
    return files.list_files(folder(folders), ".json")
