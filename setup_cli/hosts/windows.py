"""Rewrites our hooks for Windows. The templates are written for a POSIX shell."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from setup_cli.hosts import commands, program_paths

# From the program and its arguments to the keys that a handler gets.
Form = Callable[[PurePath, list[str]], dict[str, Any]]


def exec_form(program: PurePath, arguments: list[str]) -> dict[str, Any]:
    """Run with no shell, for a host whose shell could be Git Bash or PowerShell. Nothing expands `~`."""
    return {"command": str(program), "args": arguments}


def powershell(key: str, *, ignore_failure: bool = True) -> Form:
    """Run in PowerShell. `ignore_failure` stands for `|| true`, which Windows PowerShell lacks."""
    ending = "; exit 0" if ignore_failure else ""
    return lambda program, arguments: {
        key: commands.powershell_line(program_paths.from_home(program, "~"), arguments) + ending
    }
