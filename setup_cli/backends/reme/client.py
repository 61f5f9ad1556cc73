"""ReMe's part in the Memory protocol. It cannot list, export, rate or advise: the embedded store does that alone."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from setup_cli.backends import reme as reme_files
from setup_cli.backends.reme import api, delivery, erasing, notes
from setup_cli.backends.reme.outbox import Outbox
from setup_cli.base import settings
from setup_cli.base.errors import MemstoreError
from setup_cli.base.locks import LockBusy
from setup_cli.net import environment
from setup_cli.net.errors import Unreachable

if TYPE_CHECKING:
    from setup_cli.base.contexts import Reme
    from setup_cli.base.paths import Folders
    from setup_cli.memory.model import Episode, Selection


class RemeMemory:
    def __init__(self, folders: Folders, reme: Reme, notify: Callable[[str], None], *, agent_waits: bool) -> None:
        self._folders = folders
        self._reme = reme
        self._notify = notify
        self._box = Outbox(folders, reme)
        self._chosen = settings.load_for_host(folders)
        self._timeout = self._chosen.recall_timeout if agent_waits else 10
        if agent_waits and reme.is_remote:
            environment.adopt(folders)

    def remember(self, statement: Episode) -> None:
        try:
            self._box.add_statement(statement)
        except MemstoreError as full:
            self._notify(str(full))
        else:
            self._send("It is kept on this machine, and queued for ReMe.")

    def get(self, episode_id: str) -> Episode | None:
        try:
            return self._read(episode_id)
        except (Unreachable, api.Failed) as error:
            if episode_id.startswith(reme_files.ID_PREFIX):
                raise
            self._notify(str(error))
            return None

    def search(self, query: str, limit: int) -> list[Episode]:
        """In all of ReMe, whatever the projects."""
        least = self._chosen.recall_min_score
        try:
            return notes.search(self._folders, self._reme, query, limit=limit, min_score=least, timeout=self._timeout)
        except (Unreachable, api.Failed) as error:
            self._notify(f"ReMe was not searched. {error}")
            return []

    def count(self, selection: Selection, held_here: int) -> int:
        """ReMe's notes that would go, beside the `held_here` of which it may have a copy."""
        if selection.id is None:
            count = sum(bool(page.get("keys") and page.get("path")) for page in self._sent(selection))
        else:
            count = int(not held_here and self._is_there(selection.id))
        if count or held_here:
            self._say_what_stays(selection)
        return count

    def forget(self, selection: Selection, held_here: int) -> int:
        """Call it once the embedded store has forgotten its part."""
        count = self.count(selection, held_here)
        if selection.id and count and not self._sent(selection):
            with self._box.locked():
                self._box.add_erasure({"path": notes.path_of(selection.id)})
        erasing.forget(self._box, selection)
        self._send("It goes from ReMe when that takes the request.")
        return count

    def _sent(self, selection: Selection) -> list[dict[str, object]]:
        return list(erasing.sent(self._box, selection).values())

    def _read(self, episode_id: str) -> Episode | None:
        path = notes.path_of(episode_id)
        return notes.read(self._folders, self._reme, path, self._timeout) if path else None

    def _is_there(self, episode_id: str) -> bool:
        if notes.is_day_page(notes.path_of(episode_id) or ""):
            raise MemstoreError("That is ReMe's list of one day's notes, which it would write again. Forget the notes.")
        return self.get(episode_id) is not None

    def _say_what_stays(self, selection: Selection) -> None:
        if selection.id is None:
            self._notify(
                "ReMe does not keep projects apart, so there this reaches only what this machine sent, in whole notes. "
                "Search finds the rest, to forget by id."
            )
        elif note := erasing.note_with(self._box, selection.id):
            self._notify(f"ReMe's note on that conversation may repeat it. Its id is {reme_files.ID_PREFIX}{note}")
        self._notify(reme_files.NO_ERASING)

    def _send(self, if_not_now: str) -> None:
        try:
            delivery.send(self._box, lock_timeout=1, quick=self._timeout)
        except LockBusy:
            self._notify(f"ReMe is busy with a conversation. {if_not_now}")
        except Unreachable as error:
            self._notify(f"{error} {if_not_now}")
        else:
            if left := [each for run in delivery.due(self._box, batches=False, rests=False) for each in run.values()]:
                self._notify(f"{left[-1].get('reason', '')} {if_not_now}".strip())
