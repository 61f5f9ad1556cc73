"""Where Copilot CLI keeps its transcripts. Its own memory is not in files."""

from collections.abc import Iterable
from pathlib import Path

from setup_cli.hosts.copilot.config import own_folder
from setup_cli.hosts.events import mapping, string
from setup_cli.hosts.history import Origin
from setup_cli.hosts.transcript import Row


def transcripts() -> Iterable[Path]:
    return own_folder().glob("session-state/*/events.jsonl")


def origin(transcript: Path, first_rows: Iterable[Row]) -> Origin | None:
    start = next((row for row in first_rows if row.get("type") == "session.start"), {})
    return Origin(transcript.parent.name, string(mapping(start, "data", "context"), "cwd"))
