"""What a search with no words shows: the projects, the open tasks, and the newest of what has been kept."""

from collections.abc import Sequence
from typing import Any

from setup_cli.memory.model import INSIGHT, STATED_KINDS, SUMMARY, Selection
from setup_cli.memory.tasks import naming, record
from setup_cli.memory.types import BriefingMemory


def of(memory: BriefingMemory, projects: Sequence[str] | None, limit: int) -> dict[str, Any]:
    tasks = naming.in_order(record.stored_in(memory))
    return {
        "results": memory.newest(Selection(projects=projects, kinds=(*STATED_KINDS, INSIGHT, SUMMARY)), limit),
        "projects": [topic for topic in memory.topics() if topic["active_at"]],
        "tasks": [naming.described(task) for task in tasks if task.status != record.DONE],
    }
