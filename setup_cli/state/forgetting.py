"""The record of what is being forgotten, from before the first step until after the last."""

import os

from setup_cli.base import clock, files
from setup_cli.base.paths import Folders
from setup_cli.memory.model import Selection


def begin(folders: Folders, selection: Selection, *, edits_files: bool) -> None:
    order = {"version": 1, "selection": vars(selection), "at": clock.now(), "edits_vaults": edits_files}
    files.write_json(_path(folders), order, durable=True)


def is_unfinished(folders: Folders) -> bool:
    return os.path.exists(_path(folders))


def unfinished(folders: Folders) -> tuple[Selection, bool] | None:
    """What a killed run was forgetting, less what has been said since; and whether it was to edit files."""
    if not (order := files.read_json(_path(folders))):
        return None
    selection = Selection(**order["selection"])
    selection.before = min(order["at"], selection.before or order["at"])
    return selection, order["edits_vaults"]


def leave_the_wipe(folders: Folders) -> None:
    """Have the next command wipe the store's files. An empty record names nothing more to forget, and needs no room."""
    os.close(files.private_opener(_path(folders), os.O_CREAT))


def end(folders: Folders) -> None:
    files.remove(_path(folders))


def _path(folders: Folders) -> str:
    return folders.in_data("forgetting.json")
