"""Runs the user's own git, with their credentials, in such a way that it cannot ask anything or wait for ever."""

import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Mapping

from setup_cli.base import processes, repository
from setup_cli.base.redaction import redact
from setup_cli.base.text import condensed
from setup_cli.net.errors import Unreachable

# How a terminal's git finds its settings and credentials. A repository can set these for an agent's children.
_RECORDED = re.compile(r"PATH|SSH_AUTH_SOCK|GIT_(SSH|SSL|CONFIG|PROXY|EXEC_PATH|ALLOW_PROTOCOL).*")
_DROPPED = re.compile(r"(?i)GIT_.*|SSH_ASKPASS|DISPLAY|WAYLAND_DISPLAY")
_NO_QUESTIONS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "LC_ALL": "C",
}
# The user's hooks, signing and upkeep are for their own work. What is encrypted does not compress.
_SETTINGS = (
    f"core.hooksPath={os.devnull}", "credential.interactive=false", "push.gpgSign=false", "push.followTags=false",
    "gc.autoDetach=false", "maintenance.auto=false", "core.logAllRefUpdates=false", "core.compression=0",
    "pack.window=0",
)  # fmt: skip


class Failed(Unreachable):
    pass


def variables_to_record() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if _RECORDED.fullmatch(name)}


class GitProgram:
    def __init__(self, folder: str, recorded: Mapping[str, str], seconds: float) -> None:
        self._folder = folder
        self._deadline = time.monotonic() + seconds
        inherited = {name: value for name, value in os.environ.items() if not _DROPPED.fullmatch(name)}
        self._environment = {**inherited, **recorded, **_NO_QUESTIONS}
        # An SSH agent gets another socket at each login.
        if not os.path.exists(recorded.get("SSH_AUTH_SOCK", "")) and "SSH_AUTH_SOCK" in inherited:
            self._environment["SSH_AUTH_SOCK"] = inherited["SSH_AUTH_SOCK"]

    def run(self, *arguments: str, given: bytes = b"") -> bytes:
        try:
            program = repository.program(self._folder, self._environment)
        except repository.NoAnswer:
            raise Unreachable("git was not found. Install it, then run `memstore sync`.") from None
        settings = [part for setting in _SETTINGS for part in ("-c", setting)]
        with subprocess.Popen(
            [program, f"--git-dir={self._folder}", *settings, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=os.path.dirname(self._folder),
            env=self._environment,
            start_new_session=True,  # So ssh has no terminal to ask on.
            creationflags=processes.NO_WINDOW,
        ) as git:
            try:
                output, errors = git.communicate(given, max(self._deadline - time.monotonic(), 0))
            except BaseException as error:
                _end(git)
                if isinstance(error, subprocess.TimeoutExpired):
                    raise Unreachable("git did not finish in time. Run `memstore sync`, which waits longer.") from None
                raise
        if git.returncode:
            raise Failed(_cause(errors.decode(errors="replace")))
        return output


def _end(git: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        git.kill()
    else:
        os.killpg(git.pid, signal.SIGKILL)


def _cause(errors: str) -> str:
    lines = [line for line in errors.splitlines() if line.strip() and not line.startswith(("hint:", "To ", "Warning:"))]
    return condensed(redact(" ".join(lines[:2])), 300).rstrip(".")
