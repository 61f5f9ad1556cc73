"""What a conversation is told of the task in hand."""

from __future__ import annotations

import os

from setup_cli.base.text import shorten
from setup_cli.memory.frame import inert

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.frame import Frame
    from setup_cli.memory.reading import Reader
    from setup_cli.state.situation import Situation


def add(frame: Frame, readers: list[Reader], situation: Situation) -> list[str]:
    """Returns the ids of the memories that it has told."""
    if not os.path.exists(situation.folders.has_tasks):
        return []
    from setup_cli.memory.tasks import record

    for task in (task for reader in readers if not reader.viewer.org for task in record.stored_in(reader)):
        line = f"Active task, id {task.id} (what is remembered attaches to it): {shorten(task.title, 120)}"
        if task.status == record.ACTIVE and frame.add(inert(line)):
            return [task.id]
    return []
