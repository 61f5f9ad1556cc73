"""The contract of each `hosts/<name>/history.py`: where past transcripts and the host's own memory are."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from setup_cli.hosts.transcript import Row


@dataclass(frozen=True)
class Origin:
    # The id that the host's hooks give the conversation.
    session: str
    # Where it was started. Empty if that is not known.
    folder: str


class HostHistory(Protocol):
    def transcripts(self) -> Iterable[Path]: ...

    def origin(self, transcript: Path, first_rows: Iterable[Row]) -> Origin | None:
        """None for a subagent's file, and for one that is not a transcript."""

    def memory_folder(self, checkout: str, root: str) -> Path | None:
        """The host's own notes on a project, given its main checkout and the working tree in use."""


DEFAULTS = {"memory_folder": lambda checkout, root: None}
