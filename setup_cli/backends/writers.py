"""The offline writer of each context, opened when it is first needed."""

from __future__ import annotations

from contextlib import ExitStack
from functools import cached_property

from setup_cli import backends
from setup_cli.base.paths import Folders
from setup_cli.memory import stores
from setup_cli.memory.engine import Engine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.types import OfflineWriter


class Writers(ExitStack):
    def __init__(self, folders: Folders) -> None:
        super().__init__()
        self._folders = folders

    @cached_property
    def local(self) -> Engine:
        return self.enter_context(stores.local(self._folders))

    def of(self, context: str) -> OfflineWriter | None:
        backend = backends.marked(self._folders, context)
        return backend.writer(lambda: self.local) if backend else None
