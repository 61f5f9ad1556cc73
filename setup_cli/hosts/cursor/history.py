"""Where Cursor keeps its transcripts. Nothing in them names the workspace, and their folder's name only hints at it."""

import functools
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from setup_cli.hosts.config import moved_by
from setup_cli.hosts.cursor.config import own_folder
from setup_cli.hosts.history import Origin
from setup_cli.hosts.transcript import Row


def transcripts() -> Iterable[Path]:
    for folder in moved_by("CURSOR_DATA_DIR", own_folder()).glob("projects/*/agent-transcripts"):
        yield from folder.glob("*.jsonl")
        yield from (path for path in folder.glob("*/*.jsonl") if path.stem == path.parent.name)


def origin(transcript: Path, first_rows: Iterable[Row]) -> Origin | None:
    project = next(folder.parent for folder in transcript.parents if folder.name == "agent-transcripts")
    return Origin(transcript.stem, _workspace(project.name))


@functools.cache
def _workspace(slug: str) -> str:
    """Find the one folder with this slug, else "". `a/b` and `a-b` share one, and may be different teams'."""
    fitting = list(_folders_with(slug, Path(Path.home().anchor)))
    return str(fitting[0]) if len(fitting) == 1 else ""


def _folders_with(slug: str, under: Path) -> Iterator[Path]:
    with suppress(OSError):
        for child in under.iterdir():
            own = _slug(str(child))
            if f"{slug}-".startswith(f"{own}-") and _slug(child.name) and os.path.isdir(child):
                yield from [child] if own == slug else _folders_with(slug, child)


def _slug(path: str) -> str:
    return re.sub("[^A-Za-z0-9]+", "-", path).strip("-")
