"""Turns a file's bytes into an editor and values, within the limits of size and nesting."""

import codecs
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from setup_cli.hosts.wanted import Json, Syntax, Yaml
from setup_cli.install import disk
from setup_cli.install.editor import Editor, Unfit
from setup_cli.install.json_editor import JsonEditor
from setup_cli.install.toml_editor import TomlEditor

NESTING_LIMIT = 100


@dataclass(frozen=True)
class Parsed:
    """Shared by all who read the same bytes, so nobody may change `values` in place."""

    syntax: Syntax
    content: bytes
    editor: Editor
    values: Any


# One setup reads a file some twenty times. A search beats a dict here, which would hash megabytes each time.
_recent: deque[Parsed] = deque(maxlen=64)


def open_editor(syntax: Syntax, text: str) -> Editor:
    if isinstance(syntax, Yaml):
        # Imported here, so that only those who have such a file wait for the library.
        from setup_cli.install.yaml_editor import YamlEditor

        return YamlEditor(text)
    return JsonEditor(text, syntax) if isinstance(syntax, Json) else TomlEditor(text)


def read(path: Path, syntax: Syntax) -> bytes | None:
    """The bytes of a file that is small enough for its syntax's parser."""
    return disk.read(path, open_editor(syntax, "").size_limit)


def parse(syntax: Syntax, content: bytes) -> Parsed:
    for known in _recent.copy():
        if known.syntax == syntax and known.content == content:
            return known
    try:
        editor = open_editor(syntax, content.removeprefix(codecs.BOM_UTF8).decode())
    except UnicodeDecodeError as error:
        raise Unfit("it is not UTF-8 text", error.object.count(b"\n", 0, error.start) + 1) from error
    parsed = Parsed(syntax, content, editor, _values(editor))
    _recent.append(parsed)
    return parsed


def _values(editor: Editor) -> Any:
    too_deep = Unfit(f"it is nested more than {NESTING_LIMIT} levels deep")
    try:
        values = editor.parse()
    except RecursionError:
        raise too_deep from None
    level: list[Any] = [[values]]
    for _ in range(NESTING_LIMIT + 1):
        children = (each.values() if isinstance(each, dict) else each for each in level)
        level = [child for group in children for child in group if isinstance(child, (dict, list)) and child]
    if level:
        raise too_deep
    return values
