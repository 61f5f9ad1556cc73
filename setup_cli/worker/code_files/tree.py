"""A working tree as it is now, and what its branch's history says of the files that it lacks."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from setup_cli.base.repository import Git, Removals
from setup_cli.worker.code_files import sketches
from setup_cli.worker.code_files.disk import Disk

_MOST_RENAMES = 5


class Removal(NamedTuple):
    path: str
    # Of its commit. 0 while it is not committed.
    at: int
    # Where it went, if that is known.
    successor: str = ""


class Tree:
    def __init__(self, root: str, disk: Disk, seconds: float) -> None:
        self._disk = disk
        self._git = Git(root, seconds) if os.path.exists(os.path.join(root, ".git")) else None
        self.tracked = self._git.tracked() if self._git else {}
        self._commits = self._git.commits() if self._git else {}
        self.head = next(iter(self._commits), "")
        # The files that a sparse checkout keeps off the disk, and their folders.
        self._left_out = {each for path, is_due in self.tracked.items() if not is_due for each in _upward(path)}
        self._by_name = _by_name(self.tracked)
        self._removed: dict[str, Removal] = {}
        self._removed_by_name: dict[str, list[str]] = {}
        # When each folder last lost a file.
        self._emptied: dict[str, int] = {}
        # The commits in which removals have yet to be told from renames, by path.
        self._unexplained: Removals = {}

    def has(self, path: str) -> bool:
        return path in self._left_out or self._disk.has(path)

    def ending_in(self, mention: str) -> list[str]:
        return _ending_in(mention, self._by_name)

    def descends_from(self, commit: str) -> bool:
        return commit in self._commits

    def changed_at(self, path: str) -> float:
        return self._disk.changed_at(path)

    def lines(self, path: str) -> set[int] | None:
        whole = self._disk.whole(path)
        if os.path.islink(whole) or not os.path.isfile(whole):
            return None
        try:
            with open(whole, "rb") as file:
                return sketches.lines_of(file.read(sketches.LARGEST_FILE + 1))
        except OSError:
            return None

    def sketches_at(self, wanted: Sequence[tuple[str, float]]) -> list[sketches.Sketch | None]:
        """Each path as the branch had it at that time; None if it did not, or history does not reach so far."""
        if not (self._git and wanted):
            return []
        line = self._git.commits(first_parents=True).items()
        commits = {when: next((commit for commit, at in line if at <= when), "") for _, when in wanted}
        pairs = [(commits[when], path) for path, when in wanted]
        asked = [(commit, path) for commit, path in dict.fromkeys(pairs) if commit and path.isprintable()]
        found = self._git.contents(asked, sketches.LARGEST_FILE)
        return [sketches.of(sketches.lines_of(found[pair])) if pair in found else None for pair in pairs]

    def read_removals(self, known: Iterable[Removal], *, since: float, after: str) -> None:
        """Add to `known` what is uncommitted, and the commits that are newer than a time or than a commit."""
        self._removed = {removal.path: removal for removal in known}
        if self._git:
            newer = self._git.commits(after=after) if after and after != self.head else {}
            commits = [commit for commit, at in self._commits.items() if at >= since or commit in newer]
            self._unexplained = self._git.removals(commits)
            for path, (commit, successor) in (self._unexplained | self._git.staged_removals()).items():
                self._removed[path] = Removal(path, self._commits.get(commit, 0), successor)
        self._removed_by_name = _by_name(self._removed)
        for path, at, _ in sorted(self._removed.values(), key=lambda removal: removal.at or math.inf):
            self._emptied |= dict.fromkeys(_upward(path), at)

    def removal(self, paths: Sequence[str], *, ending: str = "", was_seen: bool) -> Removal | None:
        """What became of the first of these missing paths that was removed, or else of the one with that ending."""
        similar = {*_ending_in(ending, self._removed_by_name), *self.ending_in(ending)} if ending else set()
        for path in (*paths, *(similar if len(similar) == 1 else ())):
            # Outside git there is no other branch that a file could belong to.
            if path in self.tracked or (was_seen and not self._git):
                return Removal(path, 0)
            if path in self._removed:
                return self._removed[path]
            if path in self._emptied:
                return Removal(path, self._emptied[path])
        return None

    def successors(self, paths: Iterable[str]) -> dict[str, str]:
        """Follow the renames of these removed paths. One that leads to no present file is left out."""
        latest = {path: path for path in paths}
        found: dict[str, str] = {}
        for _ in range(_MOST_RENAMES):
            self._find_renames(latest.values())
            latest = {path: self._removed[now].successor for path, now in latest.items() if now in self._removed}
            found |= {path: now for path, now in latest.items() if now and self.has(now)}
            latest = {path: now for path, now in latest.items() if path not in found}
        return found

    def _find_renames(self, paths: Iterable[str]) -> None:
        commits = {path: self._unexplained.pop(path)[0] for path in set(paths) & self._unexplained.keys()}
        renames = self._git.renames(sorted(set(commits.values()))) if self._git else {}
        for path in commits.keys() & renames.keys():
            self._removed[path] = self._removed[path]._replace(successor=renames[path][1])


def _upward(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]


def _by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in paths:
        found[path.rpartition("/")[2]].append(path)
    return found


def _ending_in(mention: str, by_name: dict[str, list[str]]) -> list[str]:
    return [path for path in by_name.get(mention.rpartition("/")[2], ()) if f"/{path}".endswith(f"/{mention}")]
