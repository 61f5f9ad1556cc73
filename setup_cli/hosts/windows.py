"""Our hooks as Windows runs them. The templates are written for a POSIX shell, and respelled here."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from setup_cli.hosts import commands
from setup_cli.hosts.config import Site
from setup_cli.hosts.wanted import Entry, Item

# From the program and its arguments to the keys that a handler gets.
Form = Callable[[str, list[str]], dict[str, Any]]


def exec_form(program: str, arguments: list[str]) -> dict[str, Any]:
    """With no shell, for a host whose shell could be Git Bash or PowerShell."""
    return {"command": program, "args": arguments}


def powershell(key: str, *, carry_on: bool = True) -> Form:
    """`carry_on` stands for `|| true`, which Windows PowerShell lacks."""
    ending = "; exit 0" if carry_on else ""
    return lambda program, arguments: {key: commands.powershell_line(program, arguments) + ending}


def respelled(site: Site, form: Form, entries: Iterable[Entry]) -> tuple[Entry, ...]:
    """On any other system, the entries as they are."""
    if site.platform != "win32":
        return tuple(entries)
    return tuple(
        replace(each, value=_respell(each.value, form)) if isinstance(each, Item) else each for each in entries
    )


def _respell(value: dict[str, Any], form: Form) -> dict[str, Any]:
    if "hooks" in value:
        return value | {"hooks": [_respell(handler, form) for handler in value["hooks"]]}
    program, *arguments = commands.hook_words(value)
    return value | form(program, arguments)
