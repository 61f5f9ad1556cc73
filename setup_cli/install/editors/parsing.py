"""Turns a file's bytes into an editor and values, within the limits of size and nesting."""

import codecs
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from setup_cli.hosts.wanted_files import Json, Syntax, Toml, Yaml
from setup_cli.install import disk
from setup_cli.install.editors import large_value, syntax_hints
from setup_cli.install.editors.editor import NESTING_LIMIT, CannotEdit, Editor, TooDeep
from setup_cli.install.editors.json_editor import JsonEditor
from setup_cli.install.editors.large_value import LargeValue
from setup_cli.install.editors.toml_editor import TomlEditor

# Each is what its parser reads in a few seconds.
SIZE_LIMITS = {Json: disk.SIZE_LIMIT, Toml: 2 * 2**20, Yaml: 256 * 2**10}


@dataclass(frozen=True)
class Parsed:
    """Shared by all who read the same bytes, so nobody may change `values` in place."""

    editor: Editor
    values: Any
    # The editor's text has a stand-in for this value.
    large: LargeValue | None = None


# One setup reads a file some twenty times. A search beats a dict here, which would hash megabytes each time.
_recent: deque[tuple[Syntax, bytes, Parsed | CannotEdit]] = deque(maxlen=64)


def open_editor(syntax: Syntax, text: str) -> Editor:
    if isinstance(syntax, Yaml):
        # Imported here, so that only those who have such a file wait for the library.
        from setup_cli.install.editors.yaml_editor import YamlEditor

        return YamlEditor(text)
    return JsonEditor(text, syntax) if isinstance(syntax, Json) else TomlEditor(text)


def read(path: Path, syntax: Syntax) -> bytes | None:
    """The bytes of a file that is small enough for its syntax's parser."""
    return disk.read(path, SIZE_LIMITS[type(syntax)])


def parse(syntax: Syntax, content: bytes) -> Parsed:
    outcome = next((each[2] for each in _recent.copy() if each[:2] == (syntax, content)), None)
    if outcome is None:
        bare = content.removeprefix(codecs.BOM_UTF8)
        try:
            outcome = _parse_around_large(syntax, bare) or _parse_whole(syntax, bare)
        except CannotEdit as error:
            outcome = error
        _recent.append((syntax, content, outcome))
    if isinstance(outcome, CannotEdit):
        raise outcome
    return outcome


def _parse_around_large(syntax: Syntax, content: bytes) -> Parsed | None:
    if not isinstance(syntax, Json) or len(content) <= large_value.LARGE:
        return None
    known = {each.large for _, _, each in _recent.copy() if isinstance(each, Parsed) and each.large}
    large = next((large for large in known if large.spelling in content), None)
    if not large and (large := large_value.find(content)):
        _check_nesting([large.value])
    if large:
        with suppress(CannotEdit):
            parsed = _parse_whole(syntax, large.take_out(content))
            if large.stands_in(parsed.values):
                return Parsed(parsed.editor, parsed.values | {large.key: large.value}, large)
    return None


def _parse_whole(syntax: Syntax, content: bytes) -> Parsed:
    try:
        editor = open_editor(syntax, content.decode())
    except UnicodeDecodeError as error:
        raise CannotEdit("it is not UTF-8 text", content.count(b"\n", 0, error.start) + 1) from None
    try:
        values = editor.parse()
    except RecursionError:
        raise TooDeep from None
    except CannotEdit as error:
        raise syntax_hints.explain(error, editor.text, lambda text: open_editor(syntax, text).parse()) from None
    _check_nesting(values)
    return Parsed(editor, values)


def _check_nesting(values: Any) -> None:
    level: list[Any] = [[values]]
    for _ in range(NESTING_LIMIT + 1):
        children = (each.values() if isinstance(each, dict) else each for each in level)
        level = [child for group in children for child in group if child and isinstance(child, (dict, list))]
    if level:
        raise TooDeep
