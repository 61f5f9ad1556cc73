"""`memstore flush`."""

from typing import Annotated

import typer

from setup_cli.backends.types import Verdict
from setup_cli.base import paths
from setup_cli.cli import terminal
from setup_cli.service import flush as service


def flush(
    refused: Annotated[
        Verdict | None, typer.Option(help="What to do with writes that a server refused and that were set aside.")
    ] = None,
) -> None:
    service.flush(paths.locate(), terminal, refused)
    terminal.say("Nothing is left in the queue.")
