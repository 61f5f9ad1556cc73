"""Keeps the Markdown copy up to date, and says where a forgotten memory lives on in memory-keeper's layout."""

from __future__ import annotations

from collections.abc import Iterator

from setup_cli.addons.contract import FilesHolding
from setup_cli.base import log, settings
from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project
from setup_cli.memory.model import Selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.types import Memory


def after_change(folders: Folders) -> None:
    try:
        if root := settings.load_for_host(folders).insights_root:
            from setup_cli.addons.keeper import copy

            copy.refresh(folders, root)
    except Exception as error:  # The next change tries the copy again.
        log.write(folders, "insights", log.describe(error))


def unread_files(folders: Folders, project: Project) -> Iterator[str]:
    if root := settings.load_for_host(folders).insights_root:
        from pathlib import Path

        from setup_cli.addons.keeper import copy

        yield from copy.unreadable(Path(root))


def files_holding(folders: Folders, memory: Memory, selection: Selection) -> FilesHolding:
    from setup_cli.addons.keeper.files_holding import InMarkdown

    return InMarkdown(folders, selection)
