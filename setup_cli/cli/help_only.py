"""The help for `hook` and `mcp`, which `setup_cli.main` runs without typer."""

from typing import Annotated

import typer


def hook(harness: Annotated[str, typer.Option(metavar="NAME", help="The agent that runs it.")]) -> None:
    """Run by an agent: answer one hook event from stdin."""


def mcp() -> None:
    """Run by an agent: serve the memory tools over stdio."""
