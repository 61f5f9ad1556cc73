"""Where Codex keeps its transcripts. It has no memory files for a single project."""

from collections.abc import Iterable
from pathlib import Path

from setup_cli.hosts.codex.config import own_folder
from setup_cli.hosts.events import mapping, string
from setup_cli.hosts.history import Origin
from setup_cli.hosts.transcript import Row


def transcripts() -> Iterable[Path]:
    for name in ("sessions", "archived_sessions"):
        yield from (own_folder() / name).rglob("rollout-*.jsonl")


def origin(transcript: Path, first_rows: Iterable[Row]) -> Origin | None:
    header = next((mapping(row, "payload") for row in first_rows if row.get("type") == "session_meta"), {})
    session = string(header, "id")
    # A subagent's header names its parent's session, or has an object as its source.
    if not session or string(header, "session_id") not in ("", session) or "subagent" in mapping(header, "source"):
        return None
    return Origin(session, string(header, "cwd"))
