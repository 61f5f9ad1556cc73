"""Writing to a team with no network: into the outbox, and into the local copy so that it is recalled at once.

A copy that cannot be written is left for the next refresh to report.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from setup_cli.backends.team import copy, names
from setup_cli.backends.team.forgotten import Forgotten
from setup_cli.backends.team.outbox import Outbox, OutboxFull
from setup_cli.base import clock, contexts
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.memory import lost_store, stores
from setup_cli.memory.engine import Engine
from setup_cli.memory.forgetting import erasing
from setup_cli.memory.forgetting.tombstones import Passage, passage, passage_of, quotes, without_passages, words_of
from setup_cli.memory.learning import traces
from setup_cli.memory.learning.sessions import Sessions
from setup_cli.memory.model import AGENT, CONVERSATION, TRACE, Selection
from setup_cli.memory.types import Episode, Kept, Move, Report


class TeamWriter:
    def __init__(self, folders: Folders, team: contexts.Team, *, is_unattended: bool = False) -> None:
        """`is_unattended` is for the worker, which has nobody to tell that the outbox is full."""
        self._is_unattended = is_unattended
        self._folders = folders
        self._team = team
        self.outbox = Outbox(folders, team.key)
        self.open_copy = partial(copy.opened, folders, team)

    def remember(self, statement: Episode) -> Kept:
        """Queue it, and return what it replaces in the copy. The server decides that for itself."""
        self.outbox.add_episodes("remember", [statement])
        with suppress(MemstoreError), self.open_copy() as local, local.transaction():
            return local.keep(statement)
        return {"statement": statement, "replaced": []}

    def put(self, episodes: Sequence[Episode], *, even_if_forgotten: bool) -> None:
        self.outbox.add_episodes("put", episodes, even_if_forgotten=even_if_forgotten)
        with suppress(MemstoreError), self.open_copy() as local:
            local.put(episodes, even_if_forgotten=even_if_forgotten)

    def move(self, move: Move) -> None:
        names.note_use(self._folders, self._team, move["into"])
        self.outbox.add("move", dict(move))
        with suppress(MemstoreError), self.open_copy() as local:
            local.move(move)

    def capture(self, notes: Sequence[Episode], replacing: str | None = None) -> None:
        notes = Forgotten(self._folders).cut_from_new(notes)
        with self._unless_full():
            if replacing:
                self.outbox.add("capture", {"episodes": notes, "replacing": replacing})
            else:
                self.outbox.add_episodes("capture", notes)
            with suppress(MemstoreError), self.open_copy() as local:
                local.capture(notes, replacing)

    def record(self, report: Report, turns: Sequence[Episode]) -> None:
        names.note_use(self._folders, self._team, report["project"])
        with self._unless_full():
            self.outbox.hold(report, Forgotten(self._folders).cut_from_new(turns))
        # A general memory stays on this machine, whichever conversation stores it.
        if traces.remembered_ids(traces.read(turn["text"] for turn in turns)) and lost_store.has_store(self._folders):
            with stores.local(self._folders) as local, local.transaction():
                Sessions(local).adopt(turns)

    def record_recalls(self, report: Report) -> None:
        """The server hears only of the memories that it holds: the id of another would let it test a guess."""
        names.note_use(self._folders, self._team, report["project"])
        with suppress(MemstoreError), self.open_copy() as local:
            local.record_recalls(report)
            if held := [each for each in report.get("recalls", ()) if each["id"] and local.get(each["id"])]:
                self.outbox.hold({**report, "recalls": held}, [])

    def forget(self, selection: Selection) -> int:
        """Returns how many episodes this machine held."""
        also = self._stored_by_unsent_turns(selection) if selection.kinds is None else []
        if selection.id is None:
            # It may reach the server much later, and must spare what was said meanwhile.
            now = clock.now()
            # What is here already has been said, even if its clock was ahead of this one.
            also += [episode["id"] for episode in self.held_here(selection) if episode["created_at"] >= now]
            selection = selection.but(before=min(now, selection.before or now))
        return sum(map(self._forget, [selection, *(Selection(id=episode_id) for episode_id in also)]))

    def _stored_by_unsent_turns(self, selection: Selection) -> list[str]:
        """The ids of what the agent stored in unsent turns. The server would know only from their traces."""
        turns = [each["text"] for each in self.outbox.episodes(wherever=True) if selection.covers(each)]
        ids = traces.remembered_ids(traces.read(turns))
        return [key for key in ids if any(each.get("speaker") == AGENT for each in self.held_here(Selection(id=key)))]

    def _forget(self, selection: Selection) -> int:
        with self.outbox.locked(lock_timeout=45):
            covered = self.held_here(selection)
            self.outbox.add("forget", {"selection": vars(selection)})
            with self.open_copy() as local:
                local.forget(selection)
                with local.transaction():  # What never reached the copy, as while nobody was signed in.
                    for episode in covered if selection.id else ():
                        local.tombstones().bury(episode)
                passages = {passage(episode["text"]) for episode in covered} if selection.id else set()
                self._cut_from_outbox(local, passages, selection.covers)
        return len(covered)

    def quoting(self, general: Episode) -> list[Episode]:
        """The copied turns that `cut` would shorten."""
        with suppress(MemstoreError), self.open_copy() as local:
            return erasing.quoting(local, words_of(general), general["text"])
        return []

    def cut(self, general: Episode) -> bool:
        """Take out the words of a general memory that is held elsewhere. Returns whether any were here.

        A hash lets a guess be tested, so it is queued only for a server that was to have the words anyway.
        """
        words = words_of(general)
        if not (any(quotes(each, words) for each in self.outbox.episodes(wherever=True)) or self.quoting(general)):
            return False
        self.outbox.add("cut", dict(words))
        with suppress(MemstoreError), self.open_copy() as local:
            local.cut(words, general["text"])
            # What another process is sending now is cut on the server, by the order that follows it.
            with self.outbox.locked(lock_timeout=1):
                self._cut_from_outbox(local, {passage_of(words)}, lambda _: False)
        return True

    def _cut_from_outbox(self, local: Engine, passages: set[Passage], is_gone: Callable[[Episode], bool]) -> None:
        forgotten = local.tombstones()

        def revised(episode: Episode) -> Episode | None:
            if is_gone(episode):
                return None
            is_note = episode["kind"] in (CONVERSATION, TRACE)
            return {**episode, "text": forgotten.cut(episode)} if is_note else episode

        self.outbox.revise(revised, lambda reason: without_passages(reason, passages))

    def held_here(self, selection: Selection) -> list[Episode]:
        """What `forget` would take from this machine."""
        with self.open_copy() as local:
            episodes = [*local.where(local.removable(selection)), *self.outbox.episodes(wherever=True)]
        covered = {each["id"]: each for each in episodes if selection.covers(each) and each["kind"] != TRACE}
        return list(covered.values())

    @contextmanager
    def _unless_full(self) -> Iterator[None]:
        try:
            yield
        except OutboxFull:
            if not self._is_unattended:
                raise
            self.outbox.overflow.add(1)  # Raising it would hold up every other project's capture as well.
