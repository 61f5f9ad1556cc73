"""Arguments and options that take an id, which the Tab key completes."""

from typing import Any, Literal

import typer

from setup_cli.base import paths
from setup_cli.base.text import condensed
from setup_cli.service import ids


def memory_argument(metavar: str = "ID") -> Any:
    help_text = "From search, list or why. Its start is enough."
    return typer.Argument(metavar=metavar, help=help_text, autocompletion=memory_ids, show_default=False)


def session_option(help_text: str) -> Any:
    return typer.Option("--session", metavar="ID", help=help_text, autocompletion=session_ids)


def memory_ids(incomplete: str) -> list[tuple[str, str]]:
    return _completions(incomplete, "id")


def session_ids(incomplete: str) -> list[tuple[str, str]]:
    return _completions(incomplete, "session")


def _completions(start: str, field: Literal["id", "session"]) -> list[tuple[str, str]]:
    """Some shells evaluate what they are given, so only plain characters are."""
    found = ids.completions(paths.locate(), start, field)
    return [
        (key, "".join(each if each.isalnum() or each in ".,-/" else " " for each in condensed(text, 60)))
        for key, text in found
        if all(each.isalnum() or each in "-_." for each in key)
    ]
