"""Files a conversation's artifacts in an approved vault: now, or from the backlog once the vault takes them."""

from datetime import date

from setup_cli.addons.memento import backlog, files_holding
from setup_cli.addons.memento.vault import filing
from setup_cli.addons.memento.vault.artifacts import Artifact
from setup_cli.addons.memento.vault.folder import Folder
from setup_cli.base import log
from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project
from setup_cli.memory import stores
from setup_cli.memory.episodes import stable_id
from setup_cli.state.queued_event import Item


class Writer:
    """It raises only if memstore's own files cannot be written either. The event then stays in the queue."""

    def __init__(self, folders: Folders, vault_folder: str, project: Project, item: Item) -> None:
        self._folders, self._project, self._item = folders, project, item
        self._folder = Folder(vault_folder)
        self._backlog = backlog.Backlog(folders, vault_folder)

    def catch_up(self) -> None:
        for step in list(self._backlog.steps):
            with stores.local(self._folders) as store:
                stated = None if step["stated"] is None else backlog.fetch(store, step["stated"])
            if self._attempt(step, stated):
                return
            self._backlog.drop_first()

    def hear(self, stated: list[Artifact]) -> None:
        self.catch_up()
        files_holding.allow_again(self._folders, self._project, stated)
        if problem := self._attempt(step := self._step(), stated):
            with stores.local(self._folders) as store:
                step["stated"] = backlog.put_aside(store, self._project, self._item, stated)
            self._backlog.add(step, problem)

    def gather(self) -> None:
        if problem := self._attempt(step := self._step(), None):
            self._backlog.add(step, problem)

    def _step(self) -> backlog.Step:
        conversation = stable_id(self._item["host"], self._item["session"])
        return {"conversation": conversation, "day": str(date.fromtimestamp(self._item["at"])), "stated": None}

    def _attempt(self, step: backlog.Step, stated: list[Artifact] | None) -> str:
        """Why it failed; empty if it did not."""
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
