"""Finds the files of starter memory, and reads those that are safe to read."""

import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from setup_cli.base import user_text
from setup_cli.base.errors import MemstoreError
from setup_cli.hosts import having, instruction_files

_RULE_FOLDERS = (".claude/rules", ".cursor/rules")


@dataclass(frozen=True)
class Source:
    name: str
    path: Path
    # A link may lead anywhere under this, and nowhere else.
    boundary: Path

    def read(self) -> tuple[str, float]:
        """Its text and when it was saved. A file that is not to be read, or cannot be, has no text."""
        try:
            return self.read_or_raise()
        except MemstoreError:
            return "", 0

    def read_or_raise(self) -> tuple[str, float]:
        real = Path(os.path.realpath(self.path))
        try:
            # Within the repository too, a link could name `.env` or git's own files.
            if not (real.is_relative_to(self.boundary) and _is_markdown(real.name) and real.is_file()):
                return "", 0
            if (status := real.stat()).st_size > instruction_files.MAX_BYTES:
                raise MemstoreError(f"{self.path} is over {instruction_files.MAX_BYTES // 1000} KB. Split it.")
            return user_text.plain(real.read_bytes(), self.path), status.st_mtime
        except OSError as error:
            raise MemstoreError(f"{self.path} cannot be read ({error.strerror}). Correct that.") from error


def of(checkout: str, root: str) -> Iterator[Source]:
    top = Path(root)
    yield from (Source(name, top / name, top) for name in instruction_files.NAMES if os.path.lexists(top / name))
    for rules in _RULE_FOLDERS:
        if Path(os.path.realpath(top / rules)).is_relative_to(top):
            yield from (Source(path.relative_to(top).as_posix(), path, top) for path in _markdown_in(top / rules))
    for host in having("history"):
        if folder := host.history.memory_folder(checkout, root):
            boundary = Path(os.path.realpath(folder))
            for path in _markdown_in(folder):
                yield Source(f"{host.name}:memory/{path.relative_to(folder).as_posix()}", path, boundary)


def _markdown_in(folder: Path) -> list[Path]:
    walked = itertools.islice(os.walk(folder), 200)
    found = sorted(Path(parent, name) for parent, _, names in walked for name in names if _is_markdown(name))
    return found[:100]


def _is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".mdc"))
