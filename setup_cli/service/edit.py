"""Corrects a memory on this machine."""

from collections.abc import Iterator

from setup_cli import addons
from setup_cli.addons.contract import naming
from setup_cli.base.paths import Folders
from setup_cli.memory.model import Selection
from setup_cli.memory.types import Kept, Memory, Revision
from setup_cli.service import queue


def edit(folders: Folders, memory: Memory, revision: Revision) -> tuple[Kept, list[str]]:
    """Apply the revision. Also return remarks on the user's files that still have the old words."""
    queue.catch_up(folders)  # A turn that is still queued may repeat them.
    remarks = list(_files_with_old_words(folders, memory, revision))
    return memory.revise(revision), remarks


def _files_with_old_words(folders: Folders, memory: Memory, revision: Revision) -> Iterator[str]:
    if "text" in revision or revision.get("is_wrong"):
        holding = addons.files_holding(folders, memory, Selection(id=revision["id"]))
        if paths := sorted({edit.path for each in holding for edit in each.edits}):
            yield naming("Agents can still read the old words in these files of yours", paths)
