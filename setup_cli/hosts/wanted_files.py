"""What a host wants on disk, as data. The installer turns it into bytes.

A value that is a table names our program, so it is ours wherever `is_ours` says so. A plain value, such as an
allow rule, is the user's if it was there before us.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import eq
from pathlib import Path
from typing import Any

KeyPath = tuple[str, ...]
IsOurs = Callable[[Any], bool]


@dataclass(frozen=True)
class Json:
    """What the host accepts beyond strict JSON in one file."""

    comments: bool = False
    trailing_commas: bool = False


@dataclass(frozen=True)
class Toml:
    pass


@dataclass(frozen=True)
class Yaml:
    pass


Syntax = Json | Toml | Yaml
JSONC = Json(comments=True, trailing_commas=True)


@dataclass(frozen=True)
class Member:
    """`value` under the last key of `path`. A value there that is not ours is never replaced."""

    path: KeyPath
    value: Any
    is_ours: IsOurs


@dataclass(frozen=True)
class Item:
    """`value`, once, in the list at `path`: updated where it stands, or else appended.

    Where `value` is a group that lists one handler, `is_ours` is asked about each handler as a group of its own.
    A handler that the user adds to our group therefore stays when ours goes.
    """

    path: KeyPath
    value: Any
    is_ours: IsOurs
    # Left in our place on removal when other items follow, for a host that knows them by position.
    placeholder: Any = None
    # For a plain value that is ours whoever wrote it, such as the path of a file of ours.
    names_us: bool = False
    # The host also takes one text in place of the list.
    or_single: bool = False
    # The key by which the host tells the items apart. Someone else's item with our value there is never doubled.
    named_by: str | None = None


def text_item(path: KeyPath, text: str, **options: Any) -> Item:
    return Item(path, text, partial(eq, text), **options)


@dataclass(frozen=True)
class Required:
    """A key without which the host ignores the file. Added only if missing."""

    path: KeyPath
    value: Any


Entry = Member | Item | Required


@dataclass(frozen=True)
class SharedFile:
    """A file of the user's that holds some entries of ours."""

    path: Path
    purpose: str
    syntax: Syntax
    entries: tuple[Entry, ...]
    # The folder that the host itself creates as a lock while it rewrites this file.
    host_lock: Path | None = None


@dataclass(frozen=True)
class OwnFile:
    """A file that is ours from its first byte to its last."""

    path: Path
    purpose: str
    content: bytes
    # memstore keeps memories in it, so `content` is only how it starts, and no copy of it is ever made.
    is_live: bool = False


WantedFile = SharedFile | OwnFile
