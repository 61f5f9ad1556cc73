"""Memory with ReMe beside it. The embedded store goes on holding everything, and ReMe is written to and searched too.

ReMe cannot list, export, rate or advise, so those go to the inner memory alone.
"""

from collections.abc import Callable, Iterator, Sequence
from glob import glob
from itertools import zip_longest
from typing import Any

from setup_cli.backends import reme as reme_files
from setup_cli.backends.reme import api, delivery, notes
from setup_cli.backends.reme.outbox import Outbox
from setup_cli.backends.types import RoutedMemory
from setup_cli.base import settings
from setup_cli.base.contexts import Reme
from setup_cli.base.errors import MemstoreError
from setup_cli.base.locks import LockBusy
from setup_cli.base.paths import Folders
from setup_cli.memory import stores
from setup_cli.memory.model import GENERAL, SUPERSEDED, TEAM, Selection
from setup_cli.memory.types import Changes, Episode, Filter, Found, Kept, Rating, Revision
from setup_cli.net import environment
from setup_cli.net.errors import Unreachable


class RemeMemory:
    def __init__(
        self, folders: Folders, inner: RoutedMemory, notify: Callable[[str], None], *, agent_waits: bool
    ) -> None:
        self._folders = folders
        self._inner = inner
        self._notify = notify
        self._agent_waits = agent_waits
        self._chosen = settings.load_for_host(folders)
        self._timeout = self._chosen.recall_timeout if agent_waits else 10

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)

    def remember(self, statement: Episode) -> Kept:
        kept = self._inner.remember(statement)
        if statement["audience"] != TEAM and (box := self._outbox([statement["project"]])):
            self._send_statement(box, kept["statement"])
        return kept

    def revise(self, revision: Revision) -> Kept:
        if _is_a_note(revision["id"]):
            raise MemstoreError("That note is ReMe's own. Change it there, or forget it.")
        kept = self._inner.revise(revision)
        if "text" in revision and (box := self._outbox(None)):
            if any(
                sent.get("path") == notes.path_of(revision["id"])
                for sent in box.sent(Selection(id=revision["id"])).values()
            ):
                self._send_statement(box, kept["statement"])
            if note := box.note_made_from(revision["id"]):
                self._notify(
                    f"ReMe's note on that conversation may still say it. Its id is {reme_files.ID_PREFIX}{note}"
                )
        return kept

    def browse(self, wanted: Filter, limit: int) -> Found:
        if not (self._agent_waits or wanted.keys() - {"projects"}) and self._used_by(wanted.get("projects")):
            self._notify(reme_files.NO_LISTING)
        return self._inner.browse(wanted, limit)

    def rate(self, rating: Rating) -> str | None:
        if self._used_by(rating["projects"]):
            self._notify(reme_files.NO_LEARNING)
        return self._inner.rate(rating)

    def get(self, episode_id: str) -> Episode | None:
        return (None if _is_a_note(episode_id) else self._inner.get(episode_id)) or self._read(episode_id)

    def search(self, query: str, projects: Sequence[str] | None, limit: int) -> list[Episode]:
        """ReMe is searched whole, whatever the projects. Its scores have their own scale, so the lists take turns."""
        found = self._inner.search(query, projects, limit)
        if not (box := self._outbox(projects)):
            return found
        try:
            hits = notes.search(self._folders, box.reme, query, self._chosen, limit, self._timeout)
        except (Unreachable, api.Failed) as error:
            self._notify(f"ReMe was not searched. {error}")
            return found
        own = {episode["id"] for episode in found}
        pairs = zip_longest(found, (note for note in hits if note["id"] not in own and not self._is_superseded(note)))
        return [episode for pair in pairs for episode in pair if episode][:limit]

    def export(self, selection: Selection) -> Iterator[Episode]:
        yield from self._inner.export(selection)
        if self._used_by(selection.projects):
            self._notify(reme_files.NO_LISTING)

    def count(self, selection: Selection) -> int:
        count = 0 if _is_a_note(selection.id) else self._inner.count(selection)
        return count + (self._count(box, selection, count) if (box := self._outbox(None)) else 0)

    def preview(self, selection: Selection, limit: int) -> Changes:
        if _is_a_note(selection.id):
            return {"erased": [], "shortened": [], "restored": [], "counts": {}}
        return self._inner.preview(selection, limit)

    def forget(self, selection: Selection) -> int:
        with stores.local(self._folders, create=False) as local:
            count = local.count(selection)
        try:
            count = 0 if _is_a_note(selection.id) else self._inner.forget(selection)
        finally:  # A team's server can fail after the embedded store has done its part.
            box = self._outbox(None)
            # What waits for a ReMe that was left would be sent on the day that the user joins it again.
            for key in set(glob("[0-9a-f]" * 16, root_dir=self._folders.in_data("reme"))) - {box and box.reme.key}:
                Outbox(self._folders, Reme("", [], key)).forget(selection)
            count += self._forget(box, selection, count) if box else 0
        return count

    def _used_by(self, projects: Sequence[str] | None) -> Reme | None:
        contexts = self._inner.contexts
        if not contexts.reme or projects is None:
            return contexts.reme
        return None if projects[0] == GENERAL else contexts.reme_of(self._inner.project_named(projects[0]))

    def _outbox(self, projects: Sequence[str] | None) -> Outbox | None:
        """Get ready to call ReMe, if the projects use it. In an agent's process that resets the proxy variables."""
        if not (reme := self._used_by(projects)):
            return None
        if self._agent_waits and reme.is_remote:
            environment.adopt(self._folders)
        return Outbox(self._folders, reme)

    def _read(self, episode_id: str) -> Episode | None:
        if not ((box := self._outbox(None)) and (path := notes.path_of(episode_id))):
            return None
        try:
            return notes.read(self._folders, box.reme, path, self._timeout)
        except (Unreachable, api.Failed) as error:
            if _is_a_note(episode_id):
                raise
            self._notify(str(error))
            return None

    def _is_superseded(self, note: Episode) -> bool:
        """Whether a newer statement has replaced it. ReMe keeps its copy all the same."""
        if _is_a_note(note["id"]):
            return False
        with stores.local(self._folders, create=False) as local:
            return bool((own := local.get(note["id"])) and own["kind"] == SUPERSEDED)

    def _count(self, box: Outbox, selection: Selection, held_here: int) -> int:
        """Count ReMe's notes that would go, apart from copies of the `held_here`, and tell the user what stays."""
        if selection.id is None:
            count = sum(bool(sent.get("keys") and sent.get("path")) for sent in box.sent(selection).values())
        elif not held_here and notes.is_day_page(notes.path_of(selection.id) or ""):
            raise MemstoreError("That is ReMe's list of one day's notes, which it would write again. Forget the notes.")
        else:
            count = int(not held_here and self._read(selection.id) is not None)
        if not (count or held_here):
            return 0
        if selection.id is None:
            self._notify(
                "ReMe does not keep projects apart, so there this reaches only what this machine sent, in whole notes. "
                "Search finds the rest, to forget by id."
            )
        elif note := box.note_made_from(selection.id):
            self._notify(f"ReMe's note on that conversation may repeat it. Its id is {reme_files.ID_PREFIX}{note}")
        self._notify(reme_files.NO_ERASING)
        return count

    def _forget(self, box: Outbox, selection: Selection, held_here: int) -> int:
        count = self._count(box, selection, held_here)
        if selection.id and count and not box.sent(selection):
            with box.locked():
                box.add_erasure({"path": notes.path_of(selection.id)})
        box.forget(selection)
        self._send(box, "It goes from ReMe when that takes the request.")
        return count

    def _send_statement(self, box: Outbox, statement: Episode) -> None:
        try:
            box.add_statement(statement)
        except MemstoreError as full:
            self._notify(str(full))
        else:
            self._send(box, "It is kept on this machine, and queued for ReMe.")

    def _send(self, box: Outbox, if_not_now: str) -> None:
        try:
            delivery.send(box, lock_timeout=1, quick=self._timeout)
        except LockBusy:
            self._notify(f"ReMe is busy with a conversation. {if_not_now}")
        except Unreachable as error:
            self._notify(f"{error} {if_not_now}")
        else:
            if left := [each for run in delivery.due(box, batches=False) for each in run.values()]:
                self._notify(f"{left[-1].get('reason', '')} {if_not_now}".strip())


def _is_a_note(episode_id: str | None) -> bool:
    """Whether the id is ReMe's own. Such an id never goes to the inner memory, and so to a team's server."""
    return (episode_id or "").startswith(reme_files.ID_PREFIX)
