"""Every table under a root, read once for a report."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from setup_cli.addons.memento.vault import CONTEXT, DEFAULT_FOLDER, NEXT, finding, markdown
from setup_cli.addons.memento.vault.artifacts import Artifact
from setup_cli.addons.memento.vault.folder import Folder
from setup_cli.addons.memento.vault.rows import Row
from setup_cli.addons.memento.vault.table import Table
from setup_cli.base.errors import MemstoreError

# A hook reads the table as a conversation opens.
_MAX_CHARACTERS, _MAX_LINES = 300_000, 2_000
_NOT_SEARCHED = ("node_modules", "__pycache__", "site-packages")


@dataclass(frozen=True)
class Context:
    folder: Folder
    # Its file, from the root.
    name: str
    table: Table
    # Why the file could not be read. Its table is then empty.
    failure: str

    @property
    def is_area(self) -> bool:
        """In a shared vault: it is about no one project, and has no sessions of its own."""
        return self.folder.path.name in ("Projects", "Personal", "Business", "Knowledge")

    @cached_property
    def repository(self) -> Path | None:
        """A shared vault names each project's checkout."""
        named = finding.expanded(markdown.front_matter(self.table.text).get("repo_path", ""))
        return Path(named) if os.path.isabs(named) and os.path.isdir(named) else None

    def problems(self) -> list[str]:
        """What a report on it has to leave out."""
        lines = dict.fromkeys(self.table.strays, "This artifact is not in the table.")
        for row in self.table.rows:
            if not row.artifact:
                lines[row.index] = "The row has no [D], [I], [E] or [S] artifact."
            elif row.artifact.unclear or not row.artifact.day:
                lines[row.index] = " ".join(row.artifact.unclear) or "The row has no date. Write it as YYYY-MM-DD."
        return [self.failure] if self.failure else [f"{self.name}:{i + 1}: {why}" for i, why in sorted(lines.items())]


class Survey:
    def __init__(self, root: Path, folders: list[Folder]) -> None:
        self.root = root
        self.contexts = [read(folder, root) for folder in folders]

    @property
    def entries(self) -> list[tuple[Context, Row, Artifact]]:
        return [(context, row, artifact) for context in self.contexts for row, artifact in context.table.entries]

    def problems(self) -> list[str]:
        return [problem for context in self.contexts for problem in context.problems()]


def all_under(root: Path) -> list[Folder]:
    """A shared vault has a `_context.md` for each project and area. `root` can also be one file."""
    if not root.is_dir():
        real = root.resolve()
        return [Folder(real.parent, real.name)]
    found = []
    for parent, subfolders, names in os.walk(root):
        subfolders[:] = sorted(
            name for name in subfolders if name == ".memento" or not (name.startswith(".") or name in _NOT_SEARCHED)
        )
        if CONTEXT in names:
            found.append(Folder(parent))
    return found


def table_in(folder: Folder) -> Table:
    """Empty if its file is missing."""
    text = folder.read(folder.context) or ""
    if len(text) > _MAX_CHARACTERS or max(map(text.count, "\r\n")) > _MAX_LINES:
        limits = f"{_MAX_CHARACTERS:,} characters or {_MAX_LINES:,} lines"
        raise MemstoreError(f"{folder.path / folder.context} has over {limits}. Move some of it to other notes.")
    return Table(text)


def read(folder: Folder, root: Path) -> Context:
    name = relative_name(folder.path / folder.context, root)
    try:
        return Context(folder, name, table_in(folder), "")
    except MemstoreError as error:
        return Context(folder, name, Table(""), str(error))


def relative_name(path: Path, root: Path) -> str:
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)


def next_file(folder: Folder, root: str | Path) -> tuple[Path, str] | None:
    """`NEXT.md`: beside the table, or at the root of the project that the vault belongs to."""
    owners = [root, folder.path.parent] if folder.path.name == DEFAULT_FOLDER else [root]
    tops = [
        Folder(top) for top in owners if folder.context == CONTEXT and finding.folder_of(str(top)) == str(folder.path)
    ]
    for place in (folder, *tops):
        if os.path.lexists(place.path / NEXT) and (text := place.read(NEXT)) is not None:
            return place.path / NEXT, text
    return None
