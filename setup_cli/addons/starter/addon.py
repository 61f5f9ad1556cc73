"""Refreshes starter memory when a conversation starts. Other events import nothing more."""

from __future__ import annotations

from collections.abc import Iterator

from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.addons.contract import Writers
    from setup_cli.state.queued_event import Item


def after_event(folders: Folders, writers: Writers, item: Item) -> None:
    if item.get("wants_starter"):
        from setup_cli.addons.starter import refreshing

        refreshing.refresh(folders, writers, item)


def unread_files(folders: Folders, project: Project) -> Iterator[str]:
    from setup_cli.addons.starter import refreshing

    return refreshing.unread_files(folders, project)
