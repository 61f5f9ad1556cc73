"""install.sh and install.ps1 as a team's server hands them out, and running the one for this system."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from setup_cli.base import shell
from setup_cli.base.errors import MemstoreError
from setup_cli.install.program import source_files
from setup_cli.net.transport import Transport, reason


class _Syntax(NamedTuple):
    start: str
    # With `{}` for the variable's name.
    assignment: str
    quote: Callable[[str], str]


_SYNTAXES = {
    "install.sh": _Syntax("#!/bin/sh\n", "\n{}=", shlex.quote),
    "install.ps1": _Syntax("#", "\n${} = ", shell.powershell_literal),
}
NAMES = tuple(_SYNTAXES)
_CHOICES = ("SOURCE", "SHA256", "VERSION", "EXTRAS", "INSTALL_DIR", "PROGRAM_DIR", "LAUNCHER_ONLY")
_VARIABLES = [f"MEMSTORE_{name}" for name in _CHOICES]


def plain(name: str = shell.INSTALLER) -> str:
    return source_files.read(name)


def served(server: str, wheel_url: str, name: str = shell.INSTALLER) -> str:
    text, syntax = plain(name), _SYNTAXES[name]
    for variable, value in (("served_by", server), ("served_wheel", wheel_url)):
        assignment = syntax.assignment.format(variable)
        text = text.replace(assignment + "''", assignment + syntax.quote(value), 1)
    return text


def fetch(server: str) -> str:
    address, syntax = f"{server}/{shell.INSTALLER}", _SYNTAXES[shell.INSTALLER]
    with Transport() as transport:
        response = transport.send("GET", address)
    if response.status_code != 200:
        raise MemstoreError(f"{server} gave no installer ({reason(response)}). Try again later, or tell its admin.")
    if not response.text.startswith(syntax.start) or syntax.assignment.format("served_by") not in response.text:
        raise MemstoreError(f"What {address} returned is not memstore's installer. Check your network.")
    return response.text


def run(script: str, choices: Mapping[str, str], *, quiet: bool = False) -> None:
    """Install the program alone. `choices` are the script's variables, without their MEMSTORE_."""
    env = {name: value for name, value in os.environ.items() if name not in _VARIABLES}
    env |= {f"MEMSTORE_{name}": value for name, value in {**choices, "NO_SETUP": "1"}.items()}
    errors = subprocess.PIPE if quiet else None
    if shell.IS_POWERSHELL:
        done = _run_in_powershell(script, env, errors)
    else:
        done = subprocess.run(["sh"], input=script.encode(), env=env, stderr=errors)
    if done.returncode:
        said = done.stderr.decode(errors="replace") if quiet else ""
        raise MemstoreError(f"{said}memstore was not upgraded, and works as before. --source names another source.")


def _run_in_powershell(script: str, env: dict[str, str], errors: int | None) -> subprocess.CompletedProcess[bytes]:
    if not (powershell := shell.find_powershell()):
        raise MemstoreError("An upgrade needs PowerShell, which is not on PATH. Add it, then try again.")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, shell.INSTALLER)
        file.write_text(script, "utf-8-sig")  # Without the mark, Windows PowerShell reads it in a legacy code page.
        command = [powershell, "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File", str(file)]
        return subprocess.run(command, env=env, stderr=errors)
