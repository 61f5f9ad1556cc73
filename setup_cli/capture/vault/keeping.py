"""The worker's part: files the artifacts that a conversation states."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from setup_cli.capture.notebooks import Notebooks
    from setup_cli.capture.scribe import Listener
    from setup_cli.capture.spool import Item
    from setup_cli.paths import Folders


def listener(folders: Folders, item: Item) -> Listener | None:
    """None where there is no vault to write to."""
    return None


def after(folders: Folders, notebooks: Notebooks, item: Item) -> None:
    """Once the event's words have been heard."""
