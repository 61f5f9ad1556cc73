"""Tells whether a working tree's memories have to be judged again. After most turns they do not.

A file beside the findings says what those were made from: the stores, git's state and the files that were looked at.
It also keeps what later turns rest on, until the next judging takes that over.
"""

from __future__ import annotations

import os
import time
from zlib import crc32

from setup_cli.backends import stores
from setup_cli.base import files, homes, locks
from setup_cli.base.projects import git, names
from setup_cli.memory.code_files import mentions, resting
from setup_cli.memory.model import CONVERSATION, GENERAL, INSIGHT, STATED_KINDS, SUGGESTION, said_at
from setup_cli.memory.reading import latest_write
from setup_cli.state import staleness
from setup_cli.worker.code_files.disk import Disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager
    from typing import Any

    from setup_cli.base.paths import Folders
    from setup_cli.base.projects import Project
    from setup_cli.memory.reading import Reader
    from setup_cli.memory.types import Episode

SUFFIX = ".watch.json"
GIT_SECONDS = 10
# Those that are judged, besides turns.
OTHER_KINDS = (*STATED_KINDS, INSIGHT, SUGGESTION)
_VERSION = 1
# A finding can also change with a memory's age, or when git has had too little time.
_MOST_SECONDS = 3600
_MOST_NEW = 200


def locked(folders: Folders) -> AbstractContextManager[None]:
    return locks.held(folders.in_data("locks", "code-files.lock"), 3 * GIT_SECONDS)


def state(readers: dict[str, Reader], project: Project) -> dict[str, Any]:
    """Take it before judging, so that whatever changes meanwhile is news."""
    place = git.Place(str(project.root), os.path.realpath(homes.current()))
    return {
        "fixed": [_VERSION, project.root, *project.names, *readers, *map(_stamp, place.history_files())],
        "index": _stamp(place.index_file()),
        "seqs": {context: latest_write(reader.database) for context, reader in readers.items()},
    }


def begin(stem: str, before_judging: dict[str, Any], disk: Disk, tracked: dict[str, bool]) -> None:
    seen = {"present": disk.present, "times": disk.times, "tracked": _mark_of_names(tracked)}
    files.write_json(stem + SUFFIX, {**before_judging, **seen, "judged_at": time.time(), "turns": {}})


def later_turns(stem: str) -> dict[str, Any]:
    """By id, the record of each turn since the last judging."""
    return dict(files.read_json(stem + SUFFIX).get("turns", {}))


def mark(episode: Episode) -> int:
    return crc32(episode["text"].encode(errors="replace"))


def findings_hold(folders: Folders, project: Project) -> bool:
    """If they do, the turns that have come since are watched too."""
    root = str(project.root)
    stem = staleness.stem(folders, root)
    if not os.path.exists(stem + SUFFIX):
        return False
    with locked(folders), stores.opened(folders) as readers:
        before, now, disk = files.read_json(stem + SUFFIX), state(readers, project), Disk(root)
        if not (
            before.get("fixed") == now["fixed"]
            and 0 <= time.time() - before["judged_at"] < _MOST_SECONDS
            and all(before["seqs"][context] <= seq for context, seq in now["seqs"].items())
            and disk.is_as_before(before["present"], before["times"])
            and (before["index"] == now["index"] or _tracks_the_same(root, before["tracked"]))
        ):
            return False
        new = [
            episode
            for context, reader in readers.items()
            for episode in reader.where(("seq > ?", [before["seqs"][context]]), _MOST_NEW)
        ]
        turns = _fresh_turns(new, project, disk)
        if turns is None or len(new) >= _MOST_NEW or staleness.found_in(folders, project).keys() & _ids(new):
            return False
        after = {**before, **now, "present": disk.present, "turns": before["turns"] | turns}
        if after != before:
            files.write_json(stem + SUFFIX, after)
        return True


def _fresh_turns(new: list[Episode], project: Project, disk: Disk) -> dict[str, Any] | None:
    """The records of these episodes. None unless all that name a file here are turns, and their files are in place."""
    ours, records = {*names.reach(project.names), GENERAL}, {}
    for episode in new:
        is_judged = episode["project"] in ours and episode["kind"] in (CONVERSATION, *OTHER_KINDS)
        if not (is_judged and (named := resting.files_of(episode))):
            continue
        if episode["kind"] != CONVERSATION:
            return None
        bases: dict[str, object] = {}
        for mention in named:
            inside = [path for path in mentions.readings(mention, episode, project) if not os.path.isabs(path)]
            path = next(filter(disk.has, inside), "")
            if inside and not path:
                return None
            bases[mention] = {"path": path, "was_there": True} if path else {}
        records[episode["id"]] = {"at": said_at(episode), "mark": mark(episode), "bases": bases, "stale": ""}
    return records


def _ids(episodes: list[Episode]) -> set[str]:
    return {episode["id"] for episode in episodes}


def _tracks_the_same(root: str, mark_before: int) -> bool:
    """Even `git status` rewrites the index."""
    from setup_cli.base.repository import Git, NoAnswer

    try:
        return _mark_of_names(Git(root, GIT_SECONDS).tracked()) == mark_before
    except NoAnswer:
        return False


def _mark_of_names(tracked: dict[str, bool]) -> int:
    return crc32(repr(tracked).encode(errors="replace"))


def _stamp(path: str) -> str:
    try:
        found = os.stat(path)
    except OSError:
        return ""
    return f"{found.st_ino} {found.st_mtime_ns} {found.st_size}"
