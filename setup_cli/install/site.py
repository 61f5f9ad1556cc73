"""Builds the `Site` that hosts' configs take: our launcher, its variables, and a reader of settings files."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from setup_cli.base.paths import HOME_VARIABLE, Folders
from setup_cli.hosts.config import Site
from setup_cli.hosts.wanted_files import Json, Syntax, Toml, Yaml
from setup_cli.install import launcher
from setup_cli.install.editors import parsing
from setup_cli.install.editors.document import Document
from setup_cli.install.editors.editor import CannotEdit

_SYNTAXES: dict[str, list[Syntax]] = {".toml": [Toml()], ".yaml": [Yaml()], ".yml": [Yaml()]}
# Strict first: the large files are, and the plan then shares that one reading of them.
_ANY_JSON: list[Syntax] = [Json(), Json(comments=True, trailing_commas=True)]


def current(folders: Folders, *, during_setup: bool = False) -> Site:
    env = {HOME_VARIABLE: folders.data} if folders.chosen_by_variable else {}
    return Site(launcher.find(), env, _read, during_setup)


def _read(path: Path) -> dict[str, Any]:
    for syntax in _SYNTAXES.get(path.suffix, _ANY_JSON):
        with suppress(CannotEdit, OSError):
            values: dict[str, Any] = Document(syntax, parsing.read(path, syntax) or b"").values
            return values
    # The plan for the same file names the fault.
    return {}
