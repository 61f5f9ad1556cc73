"""A git remote, with a branch for each machine and a bare copy in the data folder.

A branch has no history, so a file that is removed is in none. Its one tip holds the machine's files, and has for each
of them a parent that holds only that file: by those git knows what the other side has already.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from setup_cli.addons.sync.git_program import Failed, GitProgram
from setup_cli.addons.sync.location import Listing, machine_of, name_in
from setup_cli.base import files
from setup_cli.net.errors import Unreachable

_BRANCHES = "refs/heads/memstore/"
# It is empty, and never changes.
_FIRST_BRANCH = "start"
_NEW_TIP = "refs/new"
# Fixed, so that the same files always give the same commit, and it says nothing of the user.
_COMMIT = "committer memstore <memstore> 0 +0000\ndata 14\nmemstore sync\n"
# A slow line gets this much through within the worker's deadline.
_PUSHED_AT_ONCE = 4 * 2**20


class GitRemote:
    def __init__(self, url: str, shown: str, copy: str, git: GitProgram) -> None:
        self._url = url
        self._shown = shown
        self._copy = copy
        self._git = git
        self._tips: dict[str, str] = {}
        self._blobs: dict[str, str] = {}
        self._changed: set[str] = set()
        self._unpushed = 0

    def create(self) -> None:
        """GitLab protects the first branch that is pushed, and a machine's has to be forced."""
        self.look()
        self._changed.add(_FIRST_BRANCH)
        self.publish()

    def look(self) -> Listing:
        try:
            return self._fetch()
        except Failed:
            if self._is_sound():
                raise
        remove_copy(self._copy)  # A kill or a power cut has damaged it.
        return self._fetch()

    def copies(self, name: str) -> Iterator[bytes]:
        if name in self._blobs:
            yield self._git.run("cat-file", "blob", self._blobs[name])

    def write(self, name: str, content: bytes) -> None:
        self._blobs[name] = self._git.run("hash-object", "-w", "--stdin", given=content).decode().strip()
        self._changed.add(machine_of(name))
        self._unpushed += len(content)
        if self._unpushed > _PUSHED_AT_ONCE:
            self.publish()

    def remove(self, names: Iterable[str]) -> None:
        self._changed.update(machine_of(name) for name in names if self._blobs.pop(name, None))

    def publish(self) -> None:
        """A branch with no files stays, empty: the right to delete one is not needed."""
        for machine in sorted(self._changed):
            branch, tip = _BRANCHES + machine, self._commit(machine)
            lease = f"--force-with-lease={branch}:{self._tips.get(machine, '')}"
            try:
                self._git.run("push", "--quiet", "--no-verify", lease, "--", self._url, f"{tip}:{branch}")
            except Failed as error:
                raise Failed(
                    f"git could not push to {self._shown} ({error}). You need the right to push there, with force, "
                    "to the branches memstore/*."
                ) from None
            self._git.run("update-ref", branch, tip)
            self._tips[machine] = tip
        self._changed, self._unpushed = set(), 0

    def tidy(self, *, has_erased: bool) -> None:
        self._git.run("gc", "--quiet", "--prune=now", *([] if has_erased else ["--auto"]))

    def _fetch(self) -> Listing:
        if not os.path.isdir(self._copy):
            files.make_private_folder(self._copy)
            self._git.run("init", "--quiet", "--bare", "--template=")
        for lock in (*Path(self._copy).glob("*.lock"), *Path(self._copy, "refs").rglob("*.lock")):
            files.remove(lock)  # Only one sync runs at a time, so a killed git has left it.
        try:
            options = ("--quiet", "--prune", "--no-tags", "--no-recurse-submodules")
            self._git.run("fetch", *options, "--", self._url, f"+{_BRANCHES}*:{_BRANCHES}*")
        except Failed as error:
            raise Failed(
                f"git could not read {self._shown} ({error}). Check that `git ls-remote` works there without asking "
                "anything."
            ) from None
        found = self._git.run("for-each-ref", "--format=%(refname:lstrip=3) %(objectname)", _BRANCHES)
        self._tips = dict(line.split() for line in found.decode(errors="replace").splitlines())
        listing: Listing = {}
        for machine, tip in self._tips.items():
            for line in self._git.run("ls-tree", "--long", tip).decode(errors="replace").splitlines():
                _, sort, blob, size, name = line.split(maxsplit=4)
                if sort == "blob" and name_in(name) == name and machine_of(name) == machine:
                    self._blobs[name], listing[name] = blob, [int(size)]
        return listing

    def _is_sound(self) -> bool:
        try:
            self._git.run("rev-list", "--all", "--objects", "--quiet")
        except Failed:
            return False
        except Unreachable:
            pass  # The time is up, which says nothing of the copy.
        return True

    def _commit(self, machine: str) -> str:
        names = sorted(name for name in self._blobs if machine_of(name) == machine)
        entries, tip = [f"M 100644 {self._blobs[name]} {name}\n" for name in names], len(names) + 1
        start = f"reset {_NEW_TIP}\ncommit {_NEW_TIP}\n"
        script = [f"{start}mark :{number}\n{_COMMIT}{entry}" for number, entry in enumerate(entries, 1)]
        parents = [f"merge :{number}\n" for number in range(1, tip)]
        script += [
            f"{start}mark :{tip}\n{_COMMIT}",
            *parents,
            *entries,
            f"\nget-mark :{tip}\n",
        ]
        # Without the last reset, a ref would keep removed files alive.
        script.append(f"reset {_NEW_TIP}\n\n")
        return self._git.run("fast-import", "--quiet", given="".join(script).encode()).decode().strip()


def remove_copy(folder: str) -> None:
    if os.path.isdir(folder):
        for path in Path(folder).rglob("*"):
            path.chmod(0o700)  # Git's objects are read-only, and Windows deletes no such file.
        files.when_free(shutil.rmtree, folder)
