"""Which memories a task has gathered."""

from __future__ import annotations

from typing import TYPE_CHECKING

from setup_cli.memory.model import ADVICE_KINDS, FILE_SESSION, FROM_KEEPER, INSIGHT, STATED_KINDS

if TYPE_CHECKING:
    from setup_cli.memory.model import Episode
    from setup_cli.memory.tasks.record import Task

KINDS = (*STATED_KINDS, INSIGHT, *ADVICE_KINDS)


def belongs_to(episode: Episode, task: Task) -> bool:
    was_only_read = episode["session"].startswith(FILE_SESSION) or episode["source"].startswith(FROM_KEEPER)
    return episode["session"] == task.session or (not was_only_read and task.was_active(episode["created_at"]))
