"""Files a conversation's artifacts in an approved vault, or keeps a backlog while that is read-only or its disk full.

The artifacts wait in the store as ordinary memories, and the backlog has only their ids. So they can be found
meanwhile, and one that is forgotten is never filed. The worker tries again at later events.
"""

from dataclasses import replace
from datetime import date
from typing import TypedDict

from setup_cli.addons.memento import files_holding, notes
from setup_cli.addons.memento.approval import Vault
from setup_cli.addons.memento.vault import artifacts, filing
from setup_cli.addons.memento.vault.artifacts import Artifact
from setup_cli.addons.memento.vault.folder import Folder
from setup_cli.base import clock, files, log
from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project
from setup_cli.memory import episodes, stores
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


class Writer:
    """It raises only if memstore's own files cannot be written either. The event then stays in the queue."""

    def __init__(self, folders: Folders, vault: Vault, project: Project, item: Item) -> None:
        self._folders, self._project, self._item = folders, project, item
        self._folder = Folder(vault.folder)
        self._path = vault.backlog_path(folders)
        saved = files.read_json(self._path)
        self._steps: list[Step] = saved.get("steps", [])
        # Why the last step was put off.
        self._problem: str = saved.get("problem", "")

    def catch_up(self) -> None:
        """File the backlog, up to the first step that fails."""
        while self._steps and not self._attempt(self._steps[0], self._fetch(self._steps[0])):
            self._save(self._steps[1:])

    def file(self, stated: list[Artifact]) -> None:
        self.catch_up()
        files_holding.allow_again(self._folders, self._project, stated)
        if problem := self._attempt(step := self._step(), stated):
            self._put_off({**step, "stated": self._keep_in_store(stated)}, problem)

    def file_conversation(self) -> None:
        if problem := self._attempt(step := self._step(), None):
            self._put_off(step, problem)

    def _put_off(self, step: Step, problem: str) -> None:
        self._problem = problem
        self._save(self._steps if step in self._steps[-1:] else [*self._steps, step][-_MAX_STEPS:])

    def _save(self, steps: list[Step]) -> None:
        self._steps = steps
        if steps:
            files.write_json(self._path, {"version": 1, "problem": self._problem, "steps": steps}, durable=True)
        else:
            files.remove(self._path)

    def _keep_in_store(self, stated: list[Artifact]) -> list[Stated]:
        """Each gets the id that the index will give its row, so it is never there twice."""
        project, item, kept = self._project, self._item, []
        for artifact in stated:
            text, kind, at = artifact.strict_text, artifacts.KINDS[artifact.kind], clock.stamp(item["at"])
            origin = {"source": item["host"], "session": item["session"], "checkout": project.checkout}
            kept.append(episodes.new(notes.id_of(project, text), text, kind, project.name, at=at, **origin))
        with stores.local(self._folders) as store:
            store.capture(kept)
        return [
            {"id": episode["id"], "priority": artifact.priority, "day": str(artifact.day) if artifact.day else None}
            for episode, artifact in zip(kept, stated, strict=True)
        ]

    def _fetch(self, step: Step) -> list[Artifact] | None:
        if step["stated"] is None:
            return None
        with stores.local(self._folders) as store:
            return [
                replace(artifact, priority=one["priority"], day=date.fromisoformat(one["day"]) if one["day"] else None)
                for one in step["stated"]
                if (episode := store.get(one["id"])) and (artifact := artifacts.parse(episode["text"]))
            ]

    def _step(self) -> Step:
        conversation = stable_id(self._item["host"], self._item["session"])
        return {"conversation": conversation, "day": str(date.fromtimestamp(self._item["at"])), "stated": None}

    def _attempt(self, step: Step, stated: list[Artifact] | None) -> str:
        """File the step. Returns why that failed, or "" if it did not."""
        day = date.fromisoformat(step["day"])
        try:
            if stated is None:
                filing.file_conversation(self._folder, step["conversation"], day)
            else:
                filing.file_turn(self._folder, step["conversation"], stated, day)
        except Exception as error:  # Nothing that is wrong with one vault may hold up the queue.
            log.write(self._folders, "vault", problem := log.describe(error))
            return problem
        return ""
