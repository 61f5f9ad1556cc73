"""What a conversation is told of the task in hand."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.capture.situation import Situation
    from setup_cli.memory.frame import Frame
    from setup_cli.memory.reading import Reader


def add(frame: Frame, readers: list[Reader], situation: Situation) -> list[str]:
    """Returns the ids of the memories that it has told."""
    return []
