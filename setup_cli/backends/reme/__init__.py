"""ReMe as a back end, beside the embedded store: it gets completed turns and statements, and is searched for notes.

Hooks import this module.
"""

import time

from setup_cli.base import files
from setup_cli.base.contexts import Reme
from setup_cli.base.paths import Folders

# A note's id is this and its path in ReMe's workspace.
ID_PREFIX = "reme:"
ANSWER_SUFFIX = ".answer"
# Hosts end a prompt's hook after 10 s, and it has its own work to do as well.
LONGEST_WAIT_SECONDS = 8

NO_LEARNING = "ReMe keeps no advice or ratings; those stay on this machine."
NO_PROJECTS = "ReMe does not keep projects apart: what one project records, any other can recall."
NO_ERASING = (
    "ReMe cannot erase its transcripts. They stay in its workspace, under session/ and mem_session/, "
    "until you delete them there."
)
NO_LISTING = "ReMe's own notes are not included: they are Markdown files in its workspace, and `search` finds them."


def path(folders: Folders, reme: Reme, *names: str) -> str:
    return folders.in_data("reme", reme.key, *names)


def is_slow(folders: Folders, reme: Reme) -> bool:
    """Whether its last search, a short while ago, took longer than a hook may wait."""
    return bool(0 <= time.time() - files.read_json(path(folders, reme, "slow")).get("at", 0) < 10 * 60)


def mark_slow(folders: Folders, reme: Reme, was_slow: bool) -> None:
    if was_slow:
        files.write_json(path(folders, reme, "slow"), {"at": time.time()})
    else:
        files.remove(path(folders, reme, "slow"))
