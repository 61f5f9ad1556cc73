"""Asks git about a working tree, within a time limit.

A repository's settings can name programs for git to run. So this uses only commands that compare nothing with the
files on disk, and turns off the monitor, the converters and the fetching of what a partial clone lacks.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence

from setup_cli.base import homes, processes

_SAFELY = ("--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit")
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
_NAMES_ONLY = ("-z", "--name-status", "--no-ext-diff", "--no-textconv", "--ignore-submodules")
_MOST_COMMITS = 5_000

# By path: the commit that removed it, empty for a change that is only staged; and its new path, if it has one.
Removals = dict[str, tuple[str, str]]


class NoAnswer(Exception):
    """Git is missing, has refused the repository, or has used up the time."""


class Git:
    def __init__(self, root: str, seconds: float) -> None:
        self._root = root
        self._deadline = time.monotonic() + seconds

    def tracked(self) -> dict[str, bool]:
        """Each file, and whether it should be on disk. In a sparse checkout some should not."""
        return {line[2:]: line[0] != "S" for line in _fields(self._run("ls-files", "-z", "-t"))}

    def commits(self, *, after: str = "", first_parents: bool = False) -> dict[str, int]:
        """The present branch's commits with their times, newest first. Those that `after` has are left out."""
        command = ["rev-list", "--timestamp", f"--max-count={_MOST_COMMITS}", *["--first-parent"] * first_parents]
        ends = ["HEAD", f"^{after}"] if after else ["HEAD"]
        output = self._run(*command, "--ignore-missing", *ends, "--", is_part_enough=first_parents)
        lines = output.decode().split("\n")[:-1]
        return {commit: int(seconds) for seconds, commit in map(str.split, lines)}

    def first_commit(self) -> str:
        """Empty if there is none yet. A shallow clone cannot tell."""
        if self._run("rev-parse", "--is-shallow-repository").strip() == b"true":
            raise NoAnswer
        command = ("rev-list", "--first-parent", "--max-parents=0", "--ignore-missing", "HEAD", "--")
        return self._run(*command).decode().strip()

    def removals(self, commits: Iterable[str]) -> Removals:
        """The latest removal of each path, as far back as half of the time that is left allows."""
        command = ("diff-tree", "--stdin", "-r", "--no-renames", "--diff-filter=D", *_NAMES_ONLY)
        return _removals(self._run(*command, given=list(commits), is_part_enough=True))

    def renames(self, commits: list[str]) -> Removals:
        command = ("diff-tree", "--stdin", "-r", "-l1000", "--diff-filter=R", *_NAMES_ONLY)
        # The first needs no file's content, which a partial clone may lack.
        same, similar = (self._run(*command, how, given=commits, is_part_enough=True) for how in ("-M100%", "-M"))
        return _removals(same) | _removals(similar)

    def staged_removals(self) -> Removals:
        command = ("diff-index", "--cached", "-M", "-l1000", "--diff-filter=DR", *_NAMES_ONLY, "HEAD", "--")
        return _removals(self._run(*command, is_part_enough=True))

    def contents(self, wanted: Sequence[tuple[str, str]], largest: int) -> dict[tuple[str, str], bytes]:
        """Each path as a commit has it. One that it lacks, is larger or is not read in time is left out."""
        names = [f"{commit}:{path}" for commit, path in wanted]
        facts = self._run("cat-file", "--batch-check", given=names, is_part_enough=True).split(b"\n")[:-1]
        blobs = {
            pair: (words[0].decode(), int(words[2]))
            for pair, words in zip(wanted, map(bytes.split, facts), strict=False)
            if len(words) == 3 and words[1] == b"blob" and words[2].isdigit() and int(words[2]) <= largest
        }
        output = self._run("cat-file", "--batch", given=[name for name, _ in blobs.values()], is_part_enough=True)
        at, found = 0, {}
        for pair, (_, size) in blobs.items():
            if not (start := output.find(b"\n", at) + 1) or start + size > len(output):
                break
            found[pair], at = output[start : start + size], start + size + 1
        return found

    def _run(self, *arguments: str, given: list[str] | None = None, is_part_enough: bool = False) -> bytes:
        if given == []:
            return b""
        # The worker has its hook's variables, which a repository can set.
        environment = {name: value for name, value in os.environ.items() if not name.upper().startswith("GIT_")}
        try:
            done = subprocess.run(
                [program(self._root), "-C", self._root, *_SAFELY, *arguments],
                input=os.fsencode("".join(f"{line}\n" for line in given or ())),
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=environment | _ENVIRONMENT,
                timeout=max(0, self._deadline - time.monotonic()) / (2 if is_part_enough else 1),
                creationflags=processes.NO_WINDOW,
            )
        except subprocess.TimeoutExpired as error:
            if is_part_enough:
                return error.stdout or b""
            raise NoAnswer from error
        except OSError as error:
            raise NoAnswer from error
        if done.returncode and not is_part_enough:
            raise NoAnswer
        return done.stdout


def program(root: str, environment: Mapping[str, str] | None = None) -> str:
    """Never a repository's own: Windows would look in the current folder first."""
    for folder in os.get_exec_path(environment):
        path = os.path.join(folder, "git.exe" if sys.platform == "win32" else "git")
        is_program = os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.X_OK)
        if is_program and not homes.is_within(os.path.realpath(path), root):
            return path
    raise NoAnswer


def _fields(output: bytes) -> list[str]:
    """What follows the last NUL was cut short."""
    return output.decode(errors="replace").split("\0")[:-1]


def _removals(output: bytes) -> Removals:
    found: Removals = {}
    fields, commit = iter(_fields(output)), ""
    for field in fields:
        if field == "D":
            found.setdefault(next(fields, ""), (commit, ""))
        elif field.startswith("R"):
            old, new = next(fields, ""), next(fields, "")
            found.setdefault(old, (commit, new))
        else:
            commit = field
    return found
