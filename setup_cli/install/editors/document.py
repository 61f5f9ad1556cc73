"""A shared file's text and its values, edited in step so that one can be checked against the other."""

import codecs
from typing import Any

from setup_cli.hosts.wanted_files import Syntax
from setup_cli.install import disk
from setup_cli.install.editors.editor import MISSING, CannotEdit, Editor, Location, describe, value_at
from setup_cli.install.editors.parsing import SIZE_LIMITS, open_editor, parse


class Document:
    """Edits never change `values` in place, so `copy.copy` gives an independent draft."""

    def __init__(self, syntax: Syntax, content: bytes) -> None:
        self.syntax = syntax
        self._bom = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        parsed = parse(syntax, content)
        self._editor, self.values, self._large = parsed.editor, parsed.values, parsed.large
        self._original = content
        self._edited: tuple[Location, ...] = ()
        self.require((), dict)

    @property
    def text(self) -> str:
        return self._editor_for(()).text

    def line(self, location: Location) -> int | None:
        return self._editor_for(location).line(location)

    def spelling(self, location: Location) -> str | None:
        return self._editor_for(location).spelling(location)

    def get(self, location: Location) -> Any:
        return value_at(self.values, location)

    def require(self, location: Location, kind: type) -> None:
        if not isinstance(self.get(location), kind):
            name = "a list" if kind is list else "a set of keys and values"
            raise CannotEdit(f"{describe(location)} should be {name}", self.line(location))

    def put(self, location: Location, value: Any) -> None:
        """Set a value, making the containers that are missing or null on the way to it."""
        parent, key = location[:-1], location[-1]
        if self.get(parent) in (MISSING, None):
            self.put(parent, [value] if isinstance(key, int) else {key: value})
        elif self.get(location) is MISSING:
            if (started := self._editor.with_top_level()) != self._editor.text:
                self._editor = open_editor(self.syntax, started)
            self._edit(self._editor_for(location).insert(location, value), location, value)
        else:
            self._edit(self._editor_for(location).replace(location, value), location, value)

    def respell(self, location: Location, spelling: str, value: Any) -> None:
        self._edit(self._editor_for(location).respell(location, spelling), location, value)

    def delete(self, location: Location) -> None:
        self._edit(self._editor_for(location).delete(location), location, MISSING)

    def restore_blank(self, text: str) -> None:
        self._edit(text, (), {})

    def checked_bytes(self) -> bytes:
        """The new content, once it has been shown to hold the old values with our edits and nothing else."""
        if not self._edited:
            return self._original
        try:
            content = self._bom + self._editor.text.encode()
        except UnicodeEncodeError as error:
            raise CannotEdit("a path that memstore would write in it is not UTF-8") from error
        if self._large:
            content = self._large.put_back(content)
        # Or it could not be read again to take our entries out.
        if len(content) > (limit := SIZE_LIMITS[type(self.syntax)]):
            raise CannotEdit(f"with memstore's entries it would be larger than {disk.describe_size(limit)}")
        if not self._reads_back(content):
            raise CannotEdit("memstore cannot edit it without changing something else in it")
        return content

    def _reads_back(self, content: bytes) -> bool:
        try:
            actual, expected = parse(self.syntax, content).values, self.values
        except CannotEdit:
            return False
        # A TOML table that has no header of its own vanishes with its last key.
        emptied = {location[:length] for location in self._edited for length in range(1, len(location))}
        for location in sorted(emptied, key=len, reverse=True):
            if value_at(expected, location) == {} and value_at(actual, location) is MISSING:
                expected = _with(expected, location, MISSING)
        return bool(actual == expected)

    def _editor_for(self, location: Location) -> Editor:
        if self._large and location[:1] in ((), (self._large.key,)):
            text = self._editor.text.replace(self._large.stand_in.decode(), self._large.spelling.decode(), 1)
            self._editor, self._large = open_editor(self.syntax, text), None
        return self._editor

    def _edit(self, text: str, location: Location, value: Any) -> None:
        self._editor = open_editor(self.syntax, text)
        self.values = _with(self.values, location, value)
        self._edited += (location,)


def _with(container: Any, location: Location, value: Any) -> Any:
    if not location:
        return value
    key, changed = location[0], container.copy()
    child = _with(value_at(container, (key,)), location[1:], value)
    if child is MISSING:
        del changed[key]
    elif isinstance(key, int):
        changed[key : key + 1] = [child]
    else:
        changed[key] = child
    return changed
