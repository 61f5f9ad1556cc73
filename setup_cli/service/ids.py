"""Finds the memory or the conversation that the start of an id means."""

import string
from contextlib import closing, suppress
from typing import Literal

from setup_cli.backends import stores
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.base.text import storable
from setup_cli.memory import browsing, sqlite
from setup_cli.memory.reading import Reader
from setup_cli.memory.types import Episode, Memory

_WHOLE = 16
_MOST_NAMED = 5


def of_memory(memory: Memory, given: str) -> str:
    """The whole id. What starts none, such as another back end's id, is returned as it is."""
    start = given.strip().lower()
    if not (start and set(start) <= set(string.hexdigits)):
        return storable(given)
    return start if len(start) >= _WHOLE else _only(memory, start, "id")


def of_session(memory: Memory, given: str) -> str:
    return _only(memory, storable(given).strip(), "session") if given.strip() else given


def memory_named(memory: Memory, given: str) -> Episode:
    if not (given.strip() and (found := memory.get(of_memory(memory, given)))):
        raise MemstoreError(f"No memory has the id {given}. `memstore list --all-projects` shows what there is.")
    return found


def completions(folders: Folders, start: str, field: Literal["id", "session"]) -> list[tuple[str, str]]:
    """For the Tab key, which cannot wait for a server or show an error: each id with its memory's text."""
    found: dict[str, str] = {}
    for path, viewer in stores.on_this_machine(folders).values():
        with suppress(MemstoreError, OSError):
            if database := sqlite.open_for_hook(path):
                with closing(database):
                    reader = Reader(database, viewer)
                    for key in browsing.starting_with(reader, start, field):
                        found[key] = named["text"] if field == "id" and (named := reader.get(key)) else ""
    return list(found.items())


def _only(memory: Memory, start: str, field: Literal["id", "session"]) -> str:
    found = memory.starting_with(start, field)
    if len(found) > 1 and start not in found:
        named = ", ".join(found[:_MOST_NAMED]) + (" and more" if len(found) > _MOST_NAMED else "")
        raise MemstoreError(f"Several ids start with {start}: {named}. Give more of it.")
    return found[0] if len(found) == 1 else start
