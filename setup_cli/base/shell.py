"""Spells the commands and paths that we show, for the user's own shell: PowerShell on Windows, and sh elsewhere."""

import os
import re
import shlex
import sys
from pathlib import Path

IS_POWERSHELL = sys.platform == "win32"
INSTALLER = "install.ps1" if IS_POWERSHELL else "install.sh"
# PowerShell takes the typographic quotes for plain ones.
POWERSHELL_QUOTES = "'‘’‚‛"


def find_powershell() -> str | None:
    """Search only PATH: Windows would try the current folder first, which can be a stranger's repository."""
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    names = [name + ".exe" * IS_POWERSHELL for name in ("pwsh", "powershell")]
    return next(filter(os.path.exists, (os.path.join(folder, name) for name in names for folder in folders)), None)


def powershell_literal(text: str) -> str:
    return "'" + re.sub(f"[{POWERSHELL_QUOTES}]", r"\g<0>\g<0>", text) + "'"


def word(text: str) -> str:
    if not IS_POWERSHELL:
        return shlex.quote(text)
    return text if re.fullmatch(r"[\w:\\/.-]+", text) else powershell_literal(text)


def line(*words: str) -> str:
    spelled = " ".join(map(word, words))
    return f"& {spelled}" if IS_POWERSHELL and spelled.startswith("'") else spelled


def path(file: str | Path) -> str:
    """Quote a path as an argument, leaving the user's name out if it is in the home folder."""
    if not Path(file).is_relative_to(Path.home()):
        return word(str(file))
    inside = str(Path(file).relative_to(Path.home()))
    if IS_POWERSHELL:  # It gives a program `~` as it is.
        return '"$HOME' + os.sep + re.sub(r"[`$\"“”„]", r"`\g<0>", inside) + '"'
    return f"~/{shlex.quote(inside)}"


def with_folders(variables: dict[str, Path], command: str) -> str:
    """The command, with each variable naming its folder."""
    if IS_POWERSHELL:
        values = {name: path(folder) for name, folder in variables.items()}
        quoted = {name: value if value[0] in "'\"" else f"'{value}'" for name, value in values.items()}
        return "; ".join([*(f"$env:{name} = {value}" for name, value in quoted.items()), command])
    return " ".join([*(f"{name}={path(folder)}" for name, folder in variables.items()), command])
