"""What could not be filed, as when the vault was read-only or its disk full. The worker tries again at later events.

The artifacts wait in the store as ordinary memories, and the list here has only their ids. So they can be found
meanwhile, and one that is forgotten is never filed.
"""

from dataclasses import replace
from datetime import date
from typing import TypedDict

from setup_cli.addons.memento import notes
from setup_cli.addons.memento.vault import artifacts
from setup_cli.addons.memento.vault.artifacts import Artifact
from setup_cli.base import clock, files
from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project
from setup_cli.memory import episodes
from setup_cli.memory.engine import Engine
from setup_cli.memory.episodes import stable_id
from setup_cli.state.queued_event import Item

# Past this the oldest are given up. Their artifacts stay in the store.
_MAX_STEPS = 500


class Stated(TypedDict):
    id: str
    priority: str
    day: str | None


class Step(TypedDict):
    conversation: str
    day: str
    # None for a compaction.
    stated: list[Stated] | None


class Backlog:
    def __init__(self, folders: Folders, vault_folder: str) -> None:
        self._path = folders.in_data("vaults", f"{stable_id(vault_folder)}.backlog.json")
        saved = files.read_json(self._path)
        self.steps: list[Step] = saved.get("steps", [])
        # Why the last step was put off.
        self.problem: str = saved.get("problem", "")

    def add(self, step: Step, problem: str) -> None:
        self.problem = problem
        self._save(self.steps if step in self.steps[-1:] else [*self.steps, step][-_MAX_STEPS:])

    def drop_first(self) -> None:
        self._save(self.steps[1:])

    def _save(self, steps: list[Step]) -> None:
        self.steps = steps
        if steps:
            files.write_json(self._path, {"version": 1, "problem": self.problem, "steps": steps}, durable=True)
        else:
            files.remove(self._path)


def put_aside(store: Engine, project: Project, item: Item, stated: list[Artifact]) -> list[Stated]:
    """Keep the artifacts in the store. Each has the id that the index will give its row, so it is never there twice."""
    kept = [
        episodes.new(
            notes.id_of(project, artifact.strict_text),
            artifact.strict_text,
            artifacts.KINDS[artifact.kind],
            project.name,
            source=item["host"],
            session=item["session"],
            checkout=project.checkout,
            at=clock.stamp(item["at"]),
        )
        for artifact in stated
    ]
    store.capture(kept)
    return [
        {"id": episode["id"], "priority": artifact.priority, "day": str(artifact.day) if artifact.day else None}
        for episode, artifact in zip(kept, stated, strict=True)
    ]


def fetch(store: Engine, stated: list[Stated]) -> list[Artifact]:
    return [
        replace(artifact, priority=one["priority"], day=date.fromisoformat(one["day"]) if one["day"] else None)
        for one in stated
        if (episode := store.get(one["id"])) and (artifact := artifacts.parse(episode["text"]))
    ]
