"""Writing to a team with no network: into the outbox, and into the local copy so that it is recalled at once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from setup_cli import clock, contexts
from setup_cli.errors import MemstoreError
from setup_cli.locks import held
from setup_cli.memory import team as team_files
from setup_cli.memory.model import CONVERSATION, TRACE, Selection
from setup_cli.memory.team import copy, names
from setup_cli.memory.team.outbox import Outbox, OutboxFull
from setup_cli.memory.tombstones import passage, without_passages

if TYPE_CHECKING:
    from setup_cli.memory.engine import Engine
    from setup_cli.memory.model import Episode, Report
    from setup_cli.paths import Folders

_SENDER_PATIENCE_SECONDS = 45
_ALL = 2**31 - 1


class QueuedWrites:
    def __init__(self, folders: Folders, team: contexts.Team, *, is_unattended: bool = False) -> None:
        """`is_unattended` is for the worker, which has nobody to tell that the outbox is full."""
        self._is_unattended = is_unattended
        self._folders = folders
        self._team = team
        self.outbox = Outbox(folders, team.key)

    def put(self, operation: str, episodes: Sequence[Episode]) -> None:
        self.outbox.add_episodes(operation, episodes)
        self._mirror(lambda local: local.put(episodes))

    def capture(self, notes: Sequence[Episode], replacing: str | None = None) -> None:
        with self._unless_full():
            if replacing:
                self.outbox.add("capture", {"episodes": notes, "replacing": replacing})
            else:
                self.outbox.add_episodes("capture", notes)
            self._mirror(lambda local: local.capture(notes, replacing))

    def record(self, report: Report, turns: Sequence[Episode]) -> None:
        names.note_use(self._folders, self._team, report["project"])
        with self._unless_full():
            self.outbox.hold(report, turns)

    def forget(self, selection: Selection) -> int:
        """Returns how many episodes this machine held."""
        if selection.id is not None:
            return self._forget(selection)
        # It may reach the server much later, and must spare what was said meanwhile.
        now = clock.now()
        # What is here already has been said, even if its clock was ahead of this one.
        ahead = [episode["id"] for episode in self.held_here(selection) if episode["created_at"] >= now]
        until_now = Selection(**{**vars(selection), "before": min(now, selection.before or now)})
        return sum(map(self._forget, [until_now, *(Selection(id=episode_id) for episode_id in ahead)]))

    def _forget(self, selection: Selection) -> int:
        with held(team_files.lock_path(self._folders, self._team.key), _SENDER_PATIENCE_SECONDS):
            covered = self.held_here(selection)
            passages = {passage(episode["text"]) for episode in covered} if selection.id else set()

            def revised(episode: Episode) -> Episode | None:
                if selection.covers(episode):
                    return None
                is_note = episode["kind"] in (CONVERSATION, TRACE)
                return {**episode, "text": without_passages(episode["text"], passages)} if is_note else episode

            self.outbox.add("forget", {"selection": vars(selection)})
            self.outbox.revise(revised)
            self.outbox.revise_reasons(lambda reason: without_passages(reason, passages))
            with copy.opened(self._folders, self._team) as local:
                local.forget(selection)
        return len(covered)

    def held_here(self, selection: Selection) -> list[Episode]:
        """What `forget` would take from this machine."""
        with copy.opened(self._folders, self._team) as local:
            episodes = [*local.newest(selection, _ALL), *self.outbox.episodes(refused_too=True)]
        return list(
            {
                episode["id"]: episode for episode in episodes if selection.covers(episode) and episode["kind"] != TRACE
            }.values()
        )

    @contextmanager
    def _unless_full(self) -> Iterator[None]:
        try:
            yield
        except OutboxFull:
            if not self._is_unattended:
                raise
            self.outbox.overflow.add(1)  # Raising it would hold up every other project's capture as well.

    def _mirror(self, write: Callable[[Engine], object]) -> None:
        # The outbox has it. A copy that cannot be written is reported by the next refresh.
        with suppress(MemstoreError), copy.opened(self._folders, self._team) as local:
            write(local)
