"""A shared file's text and its values, edited in step so that one can be checked against the other."""

import codecs
from typing import Any

from setup_cli.hosts.wanted import Syntax
from setup_cli.install.editor import Location, Unfit, describe
from setup_cli.install.parsing import open_editor, parse

MISSING: Any = object()


class Document:
    """Edits never change `values` in place, so `copy.copy` gives an independent draft."""

    def __init__(self, syntax: Syntax, content: bytes) -> None:
        self.syntax = syntax
        self._bom = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        parsed = parse(syntax, content)
        self.editor, self.values = parsed.editor, parsed.values
        self._original = content
        self._edited: tuple[Location, ...] = ()
        self.require((), dict)

    def get(self, location: Location) -> Any:
        return _get(self.values, location)

    def require(self, location: Location, kind: type) -> None:
        if not isinstance(self.get(location), kind):
            name = "a list" if kind is list else "a set of keys and values"
            raise Unfit(f"{describe(location)} should be {name}", self.editor.line(location))

    def put(self, location: Location, value: Any) -> None:
        """Set a value, making the containers that are missing or null on the way to it."""
        parent, key = location[:-1], location[-1]
        if self.get(parent) in (MISSING, None):
            self.put(parent, [value] if isinstance(key, int) else {key: value})
        elif self.get(location) is MISSING:
            if (started := self.editor.started()) != self.editor.text:
                self.editor = open_editor(self.syntax, started)
            self._edit(self.editor.insert(location, value), location, value)
        else:
            self._edit(self.editor.replace(location, value), location, value)

    def respell(self, location: Location, spelling: str, value: Any) -> None:
        self._edit(self.editor.respell(location, spelling), location, value)

    def delete(self, location: Location) -> None:
        self._edit(self.editor.delete(location), location, MISSING)

    def restore_blank(self, text: str) -> None:
        self._edit(text, (), {})

    def checked_bytes(self) -> bytes:
        """The new content, once it has been shown to hold the old values with our edits and nothing else."""
        if not self._edited:
            return self._original
        try:
            content = self._bom + self.editor.text.encode()
        except UnicodeEncodeError as error:
            raise Unfit("a path that memstore would write in it is not UTF-8") from error
        if not self._reads_back(content):
            raise Unfit("memstore cannot edit it without changing something else in it")
        return content

    def _reads_back(self, content: bytes) -> bool:
        try:
            actual, expected = parse(self.syntax, content).values, self.values
        except Unfit:
            return False
        # A TOML table that has no header of its own vanishes with its last key.
        emptied = {location[:length] for location in self._edited for length in range(1, len(location))}
        for location in sorted(emptied, key=len, reverse=True):
            if _get(expected, location) == {} and _get(actual, location) is MISSING:
                expected = _with(expected, location, MISSING)
        return bool(actual == expected)

    def _edit(self, text: str, location: Location, value: Any) -> None:
        self.editor = open_editor(self.syntax, text)
        self.values = _with(self.values, location, value)
        self._edited += (location,)


def _get(value: Any, location: Location) -> Any:
    for key in location:
        if isinstance(key, int):
            value = value[key] if isinstance(value, list) and key < len(value) else MISSING
        else:
            value = value.get(key, MISSING) if isinstance(value, dict) else MISSING
    return value


def _with(container: Any, location: Location, value: Any) -> Any:
    if not location:
        return value
    key, changed = location[0], container.copy()
    child = _with(_get(container, (key,)), location[1:], value)
    if child is MISSING:
        del changed[key]
    elif isinstance(key, int):
        changed[key : key + 1] = [child]
    else:
        changed[key] = child
    return changed
