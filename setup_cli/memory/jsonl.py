"""Episodes as JSON Lines, the format of `export` and `import jsonl`."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from typing import IO, TYPE_CHECKING, Any

from setup_cli import clock
from setup_cli.errors import MemstoreError
from setup_cli.memory import episodes
from setup_cli.memory.episodes import MAX_LABEL
from setup_cli.memory.model import GENERAL, ME

if TYPE_CHECKING:
    from setup_cli.memory.model import Episode

MAX_LINE = 1_000_000


def line_of(episode: Episode) -> str:
    # These three are line ends to some readers.
    return json.dumps(episode, ensure_ascii=False).translate({c: f"\\u{c:04x}" for c in (0x85, 0x2028, 0x2029)}) + "\n"


def read(file: IO[str], project_for: Callable[[str], str]) -> Iterator[Episode | str]:
    """An episode for each good line and a message for each bad one. `project_for("")` is the default project."""
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), start=1):
        if len(line) == MAX_LINE and not line.endswith("\n"):
            yield f"line {number}: It is longer than {MAX_LINE:,} characters. Put one memory on each line."
            return
        # Files joined with `cat` keep a byte order mark at each seam.
        if line := line.strip().removeprefix("\ufeff"):
            try:
                yield _episode(_record(line), project_for)
            except MemstoreError as error:
                yield f"line {number}: {error}"


def _record(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        reason = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too large"
        raise MemstoreError(f"It is not JSON ({reason}). Put one whole object on each line.") from error
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise MemstoreError('It needs to be an object with a "text" string.')
    return record


def _episode(record: dict[str, Any], project_for: Callable[[str], str]) -> Episode:
    text = episodes.clean(record["text"])
    if not text:
        raise MemstoreError('Its "text" is empty, or all private.')
    project = GENERAL if record.get("general") is True else project_for(_label(record, "project"))
    source, session, created_at = _label(record, "source"), _label(record, "session"), _time(record)
    # Another tool's ids, such as 1 and 2, would overwrite each other from one file to the next.
    has_our_id = episodes.ID_PATTERN.fullmatch(str(record.get("id"))) and "audience" in record
    return {
        "id": record["id"] if has_our_id else episodes.stable_id(project, text, source, session, created_at),
        "text": text,
        "kind": _label(record, "kind").lower() or "note",
        "source": source or "import",
        "session": session,
        "author": "",
        "audience": ME,
        "project": project,
        "created_at": created_at,
    }


def _label(record: dict[str, Any], name: str) -> str:
    value = record.get(name)
    if isinstance(value, dict | list | bool):
        raise MemstoreError(f'Its "{name}" needs to be a string.')
    return "" if value is None else episodes.clean(str(value), name, MAX_LABEL)


def _time(record: dict[str, Any]) -> str:
    if (given := record.get("created_at")) in (None, ""):
        return ""
    try:
        return clock.parse(str(given).upper())
    except ValueError as error:
        raise MemstoreError(
            f'Its "created_at" is {str(given)[:40]!r}. Write it as 2026-03-01 or 2026-03-01T14:30:00Z.'
        ) from error
