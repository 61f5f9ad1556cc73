"""Which memories a task has gathered."""

from setup_cli.memory.model import ADVICE_KINDS, FILE_SESSION, INSIGHT, STANDING_KINDS, STATED_KINDS
from setup_cli.memory.tasks.record import Task
from setup_cli.memory.types import Episode

KINDS = (*STATED_KINDS, INSIGHT, *ADVICE_KINDS)


def belongs_to(episode: Episode, task: Task, import_sources: tuple[str, ...]) -> bool:
    """Whether the task gathered it. A rule is about its repository, so it counts only in the task's projects."""
    if episode["session"] == task.session:
        return True
    was_only_read = episode["session"].startswith(FILE_SESSION) or episode["source"].startswith(import_sources)
    stated_in = episode.get("said_in") or episode["project"]
    is_anothers_rule = episode["kind"] in STANDING_KINDS and stated_in not in task.projects
    return task.was_active(episode["created_at"]) and not (was_only_read or is_anothers_rule)
