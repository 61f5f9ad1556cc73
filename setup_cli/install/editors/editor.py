"""What the installer needs from a file format."""

import re
from typing import Any, Protocol

Location = tuple[str | int, ...]

MISSING: Any = object()
NESTING_LIMIT = 100
NEWLINE = re.compile(r"\r\n|\n|\r")


class CannotEdit(Exception):
    """The file cannot be changed safely."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.line = line


class TooDeep(CannotEdit):
    def __init__(self) -> None:
        super().__init__(f"it is nested more than {NESTING_LIMIT} levels deep")


class Editor(Protocol):
    """A view of one text. Each edit returns a new text, in which `delete` undoes `insert` to the byte.

    The one exception is the space inside a container that was empty: `spelling` and `respell` bring that back.
    """

    text: str

    def __init__(self, text: str) -> None:
        self.text = text

    def parse(self) -> Any: ...

    def with_top_level(self) -> str:
        """The text, with a top-level table if the format needs one and it has none."""
        return self.text

    def line(self, location: Location) -> int | None:
        """Where a value stands. Raises `CannotEdit` if a key on the way there is ambiguous."""

    def spelling(self, location: Location) -> str | None:
        """A value's own text, if it is written in one piece."""

    def respell(self, location: Location, spelling: str) -> str: ...

    def insert(self, location: Location, value: Any) -> str:
        """Add a new key or a last item to a container that exists."""

    def replace(self, location: Location, value: Any) -> str: ...

    def delete(self, location: Location) -> str: ...


def value_at(value: Any, location: Location) -> Any:
    for key in location:
        if isinstance(key, int):
            value = value[key] if isinstance(value, list) and key < len(value) else MISSING
        else:
            value = value.get(key, MISSING) if isinstance(value, dict) else MISSING
    return value


def newline_of(text: str) -> str:
    first = NEWLINE.search(text)
    return first[0] if first else "\n"


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def describe(location: Location) -> str:
    return ".".join(map(str, location)) or "the top level"


def end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start
