"""Tells a store that was emptied or deleted behind memstore's back from one that is new."""

import os
from contextlib import suppress

from setup_cli.base import files
from setup_cli.base.paths import Folders


def marks(folders: Folders) -> list[str]:
    """Every file that this module writes."""
    return [*_signs_of_memories(folders), _loss_mark(folders)]


def note_contents(folders: Folders, *, has_memories: bool) -> None:
    """Call it after a write to the store."""
    with suppress(OSError):  # The write itself has succeeded.
        for sign in _signs_of_memories(folders):
            if not has_memories:
                files.remove(sign)
            elif not _is_marked(folders, sign):
                _mark(folders, sign)


def note_if_lost(folders: Folders) -> None:
    """Call it before the store is created, since the new one hides the loss."""
    if is_gone(folders):
        _mark(folders, _loss_mark(folders))


def had_memories(folders: Folders) -> bool:
    """Whether the store had any at memstore's last write."""
    return any(_is_marked(folders, sign) for sign in _signs_of_memories(folders))


def is_gone(folders: Folders) -> bool:
    # In this order: a first write makes the store before it leaves a sign.
    return had_memories(folders) and not has_store(folders)


def has_store(folders: Folders) -> bool:
    try:
        return os.path.getsize(folders.database) > 0
    except (FileNotFoundError, NotADirectoryError):
        return False


def replaced_at(folders: Folders) -> float | None:
    """When a new store took the place of a lost one, unless the user has accepted that."""
    return os.path.getmtime(_loss_mark(folders)) if _is_marked(folders, _loss_mark(folders)) else None


def accept(folders: Folders, *, has_memories: bool) -> None:
    note_contents(folders, has_memories=has_memories)
    files.remove(_loss_mark(folders))


def _mark(folders: Folders, path: str) -> None:
    files.write_json(path, {"data": folders.data})


def _is_marked(folders: Folders, path: str) -> bool:
    """A mark outside the data folder can have come from another home without it."""
    if os.path.dirname(path) == folders.data:
        return os.path.exists(path)
    return folders.move.path(str(files.read_json(path).get("data"))) == folders.data


def _signs_of_memories(folders: Folders) -> list[str]:
    """The second is for when the whole data folder goes."""
    return [folders.has_memories, folders.beside_record("has-memories")]


def _loss_mark(folders: Folders) -> str:
    return folders.beside_record("store-was-lost")
