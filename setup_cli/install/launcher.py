"""The path by which hosts start memstore. It has to outlive upgrades: Codex asks for trust again when it changes."""

import os
import sys
from pathlib import Path

from setup_cli.base import shell
from setup_cli.base.errors import MemstoreError
from setup_cli.hosts.commands import program_file

PROGRAM = program_file(sys.platform)


def find() -> Path:
    """Return the running program, by a link if there is one: an upgrade replaces what is behind the link."""
    running = Path(sys.argv[0])
    if running.resolve().name != PROGRAM and running.name != PROGRAM:
        # Windows' launchers leave their ending out of argv.
        running = (running if running.name == "memstore" else Path(sys.executable)).with_name(PROGRAM)
    candidates = [
        Path.home() / ".local" / "bin" / PROGRAM,
        running,
        *(Path(folder, PROGRAM) for folder in os.get_exec_path() if os.path.isabs(folder)),
        running.resolve(),
    ]
    programs = [path for path in candidates if path.name == PROGRAM and os.access(path, os.X_OK)]
    usable = [path for path in programs if path.resolve() == running.resolve()]
    if not usable:
        raise MemstoreError(f"There is no `memstore` program for agents to start. Install it with {shell.INSTALLER}.")
    chosen = next((path for path in usable if path.is_symlink()), usable[0])
    # abspath keeps a leading //, which Cursor would take for a comment.
    return Path(os.path.abspath(chosen).replace("//", "/"))
