"""The conversations of a host that are under way, as its hooks have recorded them."""

import os
import time
from contextlib import suppress
from typing import NamedTuple

from setup_cli.base import files
from setup_cli.base.paths import Folders
from setup_cli.state import conversation

# A host that was killed reports no end.
_LONGEST_TURN_SECONDS = 24 * 3600
_MOST_READ = 100


class Live(NamedTuple):
    session: str
    # Empty when the conversation has none.
    folder: str
    is_mid_turn: bool


def with_id(folders: Folders, host: str, session: str) -> Live | None:
    return _read(conversation.file_stem(folders, host, session) + conversation.SUFFIX)


def candidates(folders: Folders, host: str) -> list[Live]:
    """Those that may be making a call now, the last active first."""
    dated = []
    for path in files.list_files(folders.in_data("conversations"), conversation.SUFFIX):
        if os.path.basename(path).startswith(f"{host}-"):
            with suppress(FileNotFoundError):
                dated.append((os.path.getmtime(path), path))
    recent = [path for at, path in sorted(dated, reverse=True) if time.time() - at < _LONGEST_TURN_SECONDS]
    return [live for path in recent[:_MOST_READ] if (live := _read(path))]


def _read(path: str) -> Live | None:
    place = files.read_json(path).get("place")
    return Live(*place) if isinstance(place, list) and len(place) == len(Live._fields) else None
