"""The bounds that capture has reached lately. Each goes to the log, and doctor shows it for a day."""

import time

from setup_cli.base import files, log
from setup_cli.base.paths import Folders

QUEUE = "queue"
CONVERSATIONS = "conversations"
DEADLINE = "deadline"
LONG_PAST = "long past"

# What happened, and what to do about it.
NOTICES = {
    QUEUE: (
        "The queue was full, and events were skipped.",
        "Run `memstore flush`. A conversation that goes on is caught up from its transcript.",
    ),
    CONVERSATIONS: (
        "There were too many conversations' files, and the oldest were removed early.",
        "No memory is lost. Set MEMSTORE_CAPTURE=off for scripted runs that need not be remembered.",
    ),
    DEADLINE: (
        "A worker ran out of time, and left the rest of its work to the next.",
        "Run `memstore flush`, which has no time limit.",
    ),
    LONG_PAST: (
        "A conversation was long already when memstore met it, and only its end was read.",
        "Run `memstore import sessions` once it has ended.",
    ),
}


def reached(folders: Folders, limit: str) -> None:
    log.write(folders, "limit", " ".join(NOTICES[limit]))
    try:  # noqa: SIM105 (contextlib is too slow an import for hooks)
        files.write_json(_path(folders), {**files.read_json(_path(folders)), limit: time.time()})
    except OSError:
        pass  # The work in hand matters more than the notice.


def recent(folders: Folders) -> list[str]:
    times = files.read_json(_path(folders))
    return [limit for limit in NOTICES if abs(time.time() - times.get(limit, 0)) < 24 * 3600]


def _path(folders: Folders) -> str:
    return folders.in_data("status", "limits.json")
