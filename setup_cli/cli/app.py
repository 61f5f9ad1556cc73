"""The root of the command line, where errors become messages."""

import io
import os
import sys
from typing import Annotated

import typer

from setup_cli.base import log, paths
from setup_cli.base.errors import CannotWrite, MemstoreError
from setup_cli.cli import agent_shell
from setup_cli.cli.commands import Commands
from setup_cli.hosts import sandbox

# The MCP tool that does a command's job.
_TOOL_FOR = {"remember": "remember_memory", "forget": "forget_memory", "outcome": "end_session", "task": "update_task"}

app = typer.Typer(
    cls=Commands,
    help="One shared memory for every coding agent on this machine. Start with: memstore setup",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def _options(version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a pipe its legacy code page. Elsewhere a terminal may lack a character of a memory.
            stream.reconfigure(encoding="utf-8" if sys.platform == "win32" else None, errors="backslashreplace")
    try:
        agent_shell.enter(sys.argv[1:])
        app(prog_name="memstore")
    except MemstoreError as error:
        _fail(_refused_by_sandbox(error) or str(error), error.exit_code)
    except OSError as error:
        cause = f"{error.filename or 'The system reported'}: {error.strerror or error}"
        _fail(_refused_by_sandbox(error) or f"{cause}. Put that right, then try again.", 1)
    except Exception as error:
        if os.environ.get("MEMSTORE_DEBUG"):
            raise
        if isinstance(error, ImportError) and "sqlite3" in (error.name or ""):
            from setup_cli.base import shell

            _fail(f"This Python cannot load SQLite. Install one that can, then run {shell.INSTALLER}.", 1)
        log.write(paths.locate(), "cli", log.describe(error))
        _fail(f"This is a bug in memstore: {log.describe(error)}. MEMSTORE_DEBUG=1 shows the details.", 1)


def _refused_by_sandbox(error: Exception) -> str | None:
    """If a sandbox refused the write, tell the agent what to do instead."""
    if not any(isinstance(each, CannotWrite | OSError) for each in (error, error.__cause__)):
        return None
    folders = paths.locate()
    if not (name := sandbox.around(folders)):
        return None
    command = sys.argv[1] if sys.argv[1:] else ""
    tool = _TOOL_FOR.get(command) if command != "task" or os.path.exists(folders.has_tasks) else None
    instead = f"Use memstore's MCP tool {tool}, which runs outside it." if tool else sandbox.ASK_THE_USER
    return f"{name} lets memstore read, but not write. {instead}"


def _fail(message: str, exit_code: int) -> None:
    from setup_cli.cli.terminal import say_marked  # The help needs no rich.

    say_marked(("Error: ", "bold red"), message)
    sys.exit(exit_code)
