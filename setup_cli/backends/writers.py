"""The place to write for each context, opened when it is first needed. None of them uses the network."""

from __future__ import annotations

from contextlib import ExitStack
from typing import TYPE_CHECKING

from setup_cli.backends.team.writer import TeamWriter
from setup_cli.base import settings
from setup_cli.base.contexts import LOCAL, REME, Contexts, Reme
from setup_cli.memory import stores

if TYPE_CHECKING:
    from setup_cli.base.paths import Folders
    from setup_cli.memory.engine import Engine
    from setup_cli.memory.model import OfflineWriter


class Writers(ExitStack):
    def __init__(self, folders: Folders) -> None:
        super().__init__()
        self._folders = folders
        self._local: Engine | None = None

    @property
    def local(self) -> Engine:
        self._local = self._local or self.enter_context(stores.local(self._folders))
        return self._local

    def of(self, context: str) -> OfflineWriter | None:
        """None for a team that is gone: it was another person's, and their words go to nobody else."""
        if context == LOCAL:
            return self.local
        contexts = Contexts(self._folders)
        if context.startswith(f"{REME}:"):
            return self._with_reme(contexts.reme) if contexts.reme and contexts.reme.context == context else self.local
        team = contexts.with_key(context)
        return TeamWriter(self._folders, team, is_unattended=True) if team else None

    def _with_reme(self, reme: Reme) -> OfflineWriter:
        from setup_cli.backends.reme.outbox import Outbox
        from setup_cli.backends.reme.writer import RemeWriter

        return RemeWriter(self.local, Outbox(self._folders, reme), settings.load_for_host(self._folders))
