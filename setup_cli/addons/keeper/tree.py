"""Finds memory-keeper's folder, and reads all of it."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from setup_cli.addons.keeper import layout, records
from setup_cli.addons.keeper.records import Entry, Problem, Task
from setup_cli.base import user_text
from setup_cli.base.errors import MemstoreError
from setup_cli.base.text import storable

MAX_BYTES = 20_000_000
# Deeper than the layout goes, for a folder that a person has moved into another.
_MAX_DEPTH = 4
Record = TypeVar("Record", Entry, Task)


@dataclass
class Tree:
    root: Path
    # Each by its file's path under the root.
    entries: dict[str, list[Entry]] = field(default_factory=dict)
    summaries: dict[str, list[str]] = field(default_factory=dict)
    tasks: list[Task] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.entries or self.summaries or self.tasks)


def configured_root() -> Path:
    """The settings file can hold API keys, so nothing else of it leaves this function."""
    path = Path.home() / ".claude" / "memory-keeper.local.md"
    remedy = "Name the folder: memstore import keeper ROOT"
    if not path.is_file():
        raise MemstoreError(f"There is no {path}, which says where memory-keeper's files are. {remedy}")
    try:
        lines = _read(path).splitlines()
    except MemstoreError as error:
        raise MemstoreError(f"{path}: {error} {remedy}") from None
    values = [line.partition(":")[2].strip() for line in lines if _key(line) == "insights_root"]
    for value in values[-1:]:
        for spelled in (value, value.partition(" #")[0].strip()):
            name = os.path.expanduser(os.path.expandvars(spelled.strip("\"'")))
            if name and os.path.isdir(Path.home() / name):
                return Path.home() / name
    raise MemstoreError(f"insights_root in {path} is missing, or names no folder. {remedy}")


def _key(line: str) -> str:
    return line.partition(":")[0].strip().strip("\"'")


def markdown_files(root: Path, on_error: Callable[[OSError], None] | None = None) -> list[str]:
    found = []
    for folder, inner, files in os.walk(root, onerror=on_error, followlinks=True):
        place = Path(folder).relative_to(root)
        inner[:] = [name for name in inner if not name.startswith(".") and len(place.parts) < _MAX_DEPTH]
        found += [(place / name).as_posix() for name in files if name.lower().endswith(".md") and name[0] != "."]
    return sorted(found)


def read(root: Path) -> Tree:
    tree = Tree(root)

    def report(error: OSError) -> None:
        tree.problems.append(f"{os.path.relpath(error.filename, root)}: It cannot be read ({error.strerror}).")

    for name in markdown_files(root, report):
        folder, _, file = name.lower().rpartition("/")
        try:
            if name != storable(name):
                raise MemstoreError("Its name is not UTF-8. Rename it.")
            if "/" in folder.removeprefix(f"{layout.TASKS}/"):
                if file in (layout.INSIGHTS, layout.NOTES, layout.SUMMARY):
                    raise MemstoreError("Its folder is inside another, so it names no project. Move that to the top.")
            elif name.lower() == layout.PENDING:
                tree.tasks = _without_problems(tree, name, records.tasks(_read(root / name)))
            elif name.lower() == layout.BEHAVIOR or (folder and file in (layout.INSIGHTS, layout.NOTES)):
                tree.entries[name] = _without_problems(tree, name, records.entries(_read(root / name)))
            elif folder and file == layout.SUMMARY:
                tree.summaries[name] = records.paragraphs(_read(root / name))
            elif name.lower() != layout.INDEX.lower():
                raise MemstoreError(f"memory-keeper has no such file. Move its entries to PROJECT/{layout.INSIGHTS}.")
        except MemstoreError as error:
            tree.problems.append(f"{storable(name)}: {error}")
    return tree


def _without_problems(tree: Tree, name: str, found: Iterable[Record | Problem]) -> list[Record]:
    sound = []
    for record in found:
        if isinstance(record, Problem):
            tree.problems.append(f"{name}, line {record.line}: {record.message}")
        else:
            sound.append(record)
    return sound


def _read(path: Path) -> str:
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise MemstoreError(f"It is not a file of at most {MAX_BYTES:,} bytes.")
        return user_text.plain(path.read_bytes(), "It")
    except OSError as error:
        raise MemstoreError(f"It cannot be read ({error.strerror}).") from None
