"""Keeps forgotten general memories out of the turns that go to a team's server, and of those that come from it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.memory import lost_store, stores
from setup_cli.memory.forgetting.tombstones import Passage, is_in_prompt, passage_of, quotes, without_passages
from setup_cli.memory.model import CONVERSATION, TRACE
from setup_cli.memory.types import Episode, ForgottenWords


class Forgotten:
    def __init__(self, folders: Folders) -> None:
        self._folders = folders

    def cut_from_new(self, notes: Sequence[Episode]) -> list[Episode]:
        """Cut what an agent repeats, and leave what the user has said afresh."""
        return [without(note, [each for each in self._in(note) if not _is_asked(note, each)]) for note in notes]

    def left_in(self, note: Episode) -> list[ForgottenWords]:
        """What a turn from before the forgetting still holds."""
        return [each for each in self._in(note) if note["created_at"] <= each["until"]]

    def _in(self, note: Episode) -> list[ForgottenWords]:
        if note["kind"] not in (CONVERSATION, TRACE) or without_passages(note["text"], self._passages) == note["text"]:
            return []
        return [each for each in self._general if quotes(note, each)]

    @cached_property
    def _passages(self) -> set[Passage]:
        return set(map(passage_of, self._general))

    @cached_property
    def _general(self) -> list[ForgottenWords]:
        if lost_store.has_store(self._folders):
            # A team's work goes on while the embedded store is damaged.
            with suppress(MemstoreError), stores.local(self._folders, create=False) as local:
                return local.tombstones().general()
        return []


def without(note: Episode, forgotten: Sequence[ForgottenWords]) -> Episode:
    return {**note, "text": without_passages(note["text"], set(map(passage_of, forgotten)))}


def _is_asked(note: Episode, forgotten: ForgottenWords) -> bool:
    return note["created_at"] > forgotten["until"] and is_in_prompt(note, passage_of(forgotten))
