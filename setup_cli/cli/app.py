"""The root of the command line, and the one way out for errors."""

import io
import os
import sys
from typing import Annotated

import typer

from setup_cli import log, paths
from setup_cli.cli.commands import Commands
from setup_cli.errors import MemstoreError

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
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal's encoding may lack a character of a memory.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="memstore")
    except MemstoreError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        _fail(
            f"{error.filename or 'The system reported'}: {error.strerror or error}. Put that right, then try again.", 1
        )
    except Exception as error:
        if os.environ.get("MEMSTORE_DEBUG"):
            raise
        log.write(paths.locate(), "cli", log.describe(error))
        _fail(f"This is a bug in memstore: {log.describe(error)}. MEMSTORE_DEBUG=1 shows the details.", 1)


def _fail(message: str, exit_code: int) -> None:
    from setup_cli.cli.terminal import say_marked  # The help needs no rich.

    say_marked(("Error: ", "bold red"), message)
    sys.exit(exit_code)
