"""What a conversation is told of its project's vault."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.capture.situation import Situation
    from setup_cli.memory.frame import Frame


def add(frame: Frame, situation: Situation) -> list[str]:
    """Returns the ids of the memories that it has told."""
    return []
