"""The user's own files that still hold what is being forgotten."""

from __future__ import annotations

import glob
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from setup_cli.addons.keeper import files_holding as keeper_remains
from setup_cli.addons.keeper import identity
from setup_cli.addons.memento import files_holding as vault_remains
from setup_cli.base import settings
from setup_cli.base.errors import MemstoreError
from setup_cli.memory import stores

if TYPE_CHECKING:
    from setup_cli.base.paths import Folders
    from setup_cli.memory.model import Memory, Selection

_MOST_COMPARED = 10_000
_MOST_NAMED = 20


class Leftovers:
    def __init__(self, folders: Folders, memory: Memory, selection: Selection) -> None:
        """Make it before forgetting, while the memories can still be read."""
        # With no vault, no server is asked.
        erased = memory.preview(selection, _MOST_COMPARED)["erased"] if vault_remains.any_vault(folders) else []
        self.in_vaults = vault_remains.edits(folders, erased)
        self._problems: list[str] = []
        self._set_aside = glob.glob(f"{glob.escape(folders.database)}.damaged-*")
        self._copy = settings.load_for_host(folders).insights_root
        with stores.local(folders, create=False) as local:
            self._imported_from = {each["id"]: identity.root_in(each["source"]) for each in local.export(selection)}

    def edit_vaults(self) -> None:
        """A file that cannot be edited stays a leftover, and does not stop the rest."""
        edits, self.in_vaults = self.in_vaults, []
        for edit in edits:
            try:
                edit.make()
            except (MemstoreError, OSError) as error:
                self.in_vaults.append(edit)
                self._problems.append(str(error))

    def notices(self) -> Iterator[str]:
        """For after forgetting."""
        yield from self._problems
        if self.in_vaults:
            yield _naming("A vault still holds it, until you edit", [edit.path for edit in self.in_vaults])
        if self._set_aside:
            yield _naming("What is left of a damaged store may still hold it, until you delete", self._set_aside)
        ids = self._imported_from.keys()
        roots = filter(None, set(self._imported_from.values()))
        if originals := [str(path) for root in roots for path in keeper_remains.originals(Path(root), ids)]:
            yield _naming("It will not be imported again, but the original is still in", originals)
        if self._copy and not Path(self._copy).is_dir():
            yield f"The Markdown copy may still hold it, since {self._copy} is missing just now."
        elif self._copy and (edited := [str(path) for path in keeper_remains.in_copy(Path(self._copy), ids)]):
            yield _naming("Lines that you changed, or that could not be removed, are still in", edited)


def _naming(lead: str, paths: list[str]) -> str:
    paths = sorted(set(paths))
    rest = [f"and {len(paths) - _MOST_NAMED:,} more"] if len(paths) > _MOST_NAMED else []
    return "\n  ".join([f"{lead}:", *paths[:_MOST_NAMED], *rest])
