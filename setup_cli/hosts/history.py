"""What every host says about the files that it keeps: past transcripts, and a memory of its own."""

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
    """A host's `history` module."""

    def transcripts(self) -> Iterable[Path]: ...

    def origin(self, transcript: Path, first_rows: Iterable[Row]) -> Origin | None:
        """None for a subagent's file, and for one that is not a transcript."""

    def memory_folder(self, checkout: str, root: str) -> Path | None:
        """The host's own notes on a project, given its main checkout and the working tree in use."""


DEFAULTS = {"memory_folder": lambda checkout, root: None}
