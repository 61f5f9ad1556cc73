"""Starts memstore's own helper processes, the same way on every system and every build of Python."""

from __future__ import annotations

import subprocess
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

# DETACHED_PROCESS would not do: an environment's python.exe starts a child, and that would open a window.
NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def python_running(module: str, *arguments: str) -> list[str]:
    """Return the command that runs our module without importing a repository's files."""
    return [sys.executable, "-I" if sys.flags.isolated else "-P", "-m", module, *arguments]


def start_detached(
    command: list[str], *, with_pipes: bool = False, errors: IO[bytes] | None = None
) -> subprocess.Popen[bytes]:
    """Start a process that outlives ours. It gets none of our streams: hosts wait for whoever holds those."""
    stream = subprocess.PIPE if with_pipes else subprocess.DEVNULL
    return subprocess.Popen(
        command,
        stdin=stream,
        stdout=stream,
        stderr=errors or subprocess.DEVNULL,
        start_new_session=True,
        creationflags=NO_WINDOW | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
