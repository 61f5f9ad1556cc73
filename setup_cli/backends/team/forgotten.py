"""Keeps forgotten general memories out of the turns that go to a team's server, and of those that come from it."""

from collections.abc import Sequence
from contextlib import suppress

from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.memory import lost_store, stores
from setup_cli.memory.forgetting.tombstones import passage_of, quotes, without_passages
from setup_cli.memory.model import CONVERSATION, TRACE
from setup_cli.memory.types import Episode, ForgottenWords


class Forgotten:
    def __init__(self, folders: Folders) -> None:
        self._general: list[ForgottenWords] = []
        if lost_store.has_store(folders):
            # A team's work goes on while the embedded store is damaged.
            with suppress(MemstoreError), stores.local(folders, create=False) as local:
                self._general = local.tombstones().general()

    def cut_from_new(self, notes: Sequence[Episode]) -> list[Episode]:
        """Cut what an agent repeats, and leave what the user has said afresh."""
        return [without(note, [each for each in self._in(note) if not _is_asked(note, each)]) for note in notes]

    def left_in(self, note: Episode) -> list[ForgottenWords]:
        """What a turn from before the forgetting still holds."""
        return [each for each in self._in(note) if note["created_at"] <= each["until"]]

    def _in(self, note: Episode) -> list[ForgottenWords]:
        passages = set(map(passage_of, self._general)) if note["kind"] in (CONVERSATION, TRACE) else set()
        has_any = without_passages(note["text"], passages) != note["text"]
        return [each for each in self._general if has_any and quotes(note, each)]


def without(note: Episode, forgotten: Sequence[ForgottenWords]) -> Episode:
    return {**note, "text": without_passages(note["text"], set(map(passage_of, forgotten)))}


def _is_asked(note: Episode, forgotten: ForgottenWords) -> bool:
    prompt: Episode = {**note, "text": note["text"].partition("\n")[0]}
    return note["created_at"] > forgotten["until"] and quotes(prompt, forgotten)
