"""The host-neutral steps of a transcript."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from types import SimpleNamespace

from setup_cli.base.records import Record, fresh
from setup_cli.hosts.events import Call, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO, Protocol

Row = dict[str, "Any"]


class Prompt(Record):
    """What the user typed."""

    text: str
    at: str = ""
    # As an event's. Empty if the row does not say.
    speaker: str = ""
    # Takes the transcript's path, for a host where only a file beside it tells.
    is_scripted: Callable[[str], bool] | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Prompt) and (other.text, other.at, other.speaker) == (self.text, self.at, self.speaker)


class Driver(Record):
    """Whether a person or a script gives the prompts from here on."""

    speaker: str
    # It is written just after the first of those prompts.
    is_late: bool = False


class Shown(Record):
    """Text that the model was given beside a prompt, such as a file. It is never kept, but can show a secret."""

    text: str


class HostPrompt(Record):
    """A turn that no person started, such as a subagent's report."""


class Answer(Record):
    text: str


class ToolCall(Record):
    name: str
    changed_files: list[str] = fresh(list)
    # Set once the call has finished.
    call: Call | None = None


class Compaction(Record):
    """A compaction that no hook announced."""


Step = Prompt | Driver | Shown | HostPrompt | Answer | ToolCall | Compaction


class Use(Enum):
    """How far a host's transcript can be relied on, beside its hook payloads."""

    CURRENT = auto()
    # The answer is in no payload, and reaches the file just after the turn's last hook.
    LAGGING = auto()
    # Read only for a conversation whose prompts fired no hook.
    LAST_RESORT = auto()


if TYPE_CHECKING:

    class HostTranscript(Protocol):
        """A host's `transcript` module."""

        USE: Use
        # When the host rewrites one, the early turns are gone, so the rest must not take their ids.
        DROPS_HISTORY: bool

        def steps(self, rows: Iterable[Row]) -> Iterator[Step]:
            """Parse the rows, skipping unknown ones, tool output, thinking and injected context."""

        def pass_inherited(self, rows: Iterator[Row]) -> None:
            """Take rows up to the first of a fork's own. It is for a host where only the header marks the parent's."""

        def templates(self, root: str | None) -> Iterable[str]:
            """The texts of the user's commands, for a host whose transcript has only what a command expands to."""

        def opened(self, path: str) -> BinaryIO:
            """The transcript as JSON Lines that only ever grow, wherever the host keeps it. Raises `OSError`."""

        def changed_at(self, path: str) -> float | None:
            """None if there is no such transcript."""


DEFAULTS = {
    "DROPS_HISTORY": False,
    "pass_inherited": lambda rows: None,
    "templates": lambda root: (),
    "opened": lambda path: open(path, "rb"),  # noqa: SIM115
    "changed_at": lambda path: os.path.getmtime(path) if os.path.isfile(path) else None,
}
# For a host that documents no transcript. Only what its payloads hold is kept.
NO_TRANSCRIPT = SimpleNamespace(USE=Use.LAST_RESORT, steps=lambda rows: iter(()), **DEFAULTS)


def blocks(content: object) -> list[Row]:
    """Message content as a list of objects; a bare string counts as one text block."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def joined_text(content: Iterable[Row]) -> str:
    return text_of(list(content)).strip()


def inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()
