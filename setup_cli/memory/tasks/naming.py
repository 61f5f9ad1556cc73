"""How tasks are named and listed."""

import re
import unicodedata
from typing import Any

from setup_cli.base.errors import MemstoreError
from setup_cli.memory.tasks.record import ACTIVE, DONE, PENDING, Task

# At four bytes each, with a suffix, within any file system's limit.
MAX_SLUG = 50


def slug_of(title: str) -> str:
    """In any script. Empty only for a title with no letter or digit."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", title).lower())
    return "-".join(words)[:MAX_SLUG].rstrip("-")


def slug(task: Task) -> str:
    return slug_of(task.title) or task.id


def in_order(tasks: list[Task]) -> list[Task]:
    return sorted(tasks, key=lambda task: ((ACTIVE, PENDING, DONE).index(task.status), task.created_at, task.id))


def meant(tasks: list[Task], name: str) -> Task:
    """Find a task by id, slug or title words, an open one first. No name means the active task."""
    if not (name := name.strip()):
        if active := [task for task in tasks if task.status == ACTIVE]:
            return active[0]
        raise MemstoreError("No task is active. Name one: `memstore task list` shows them.")
    given = slug_of(name)
    found = [task for task in tasks if name in (task.id, task.title) or given == slug(task)] or [
        task for task in tasks if given and all(word in task.title.lower() for word in given.split("-"))
    ]
    found = [task for task in found if task.status != DONE] or found
    if not found:
        raise MemstoreError(f"There is no task {name[:100]!r}. `memstore task list` shows them.")
    if len(found) > 1:
        choices = ", ".join(f"{slug(task)} ({task.id})" for task in found[:10])
        raise MemstoreError(f"That could be any of {choices}. Give more words, or the id.")
    return found[0]


def described(task: Task) -> dict[str, Any]:
    """Its form in JSON output."""
    return {
        "id": task.id,
        "slug": slug(task),
        "title": task.title,
        "description": task.description,
        "status": task.status,
        "projects": task.projects,
        "source": task.source,
        "created_at": task.created_at,
        "periods": [{"start": start, "end": end or None} for start, end in task.periods if start != end],
    }
