"""What the engine needs of a database beyond plain SQL with `?` placeholders."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol


class Index(Protocol):
    """Full-text search. An episode is known to it by `seq`, and is filed under scopes: opaque words."""

    def newest_holding(self, term: str | None, scopes: Sequence[str], limit: int) -> list[int]:
        """The newest episodes in any of `scopes` that hold the term in any inflection; for None, all of them.

        The database knows English endings. For other languages it also looks up what `stems.to_look_up` gives.
        """

    def which_hold(self, term: str, seqs: Sequence[int]) -> list[int]: ...


class Database(Index, Protocol):
    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]: ...

    def transaction(self) -> AbstractContextManager[object]:
        """For writing: what it commits survives a power cut."""

    def lock(self, name: str) -> None:
        """Until this transaction ends, any other that asks for the same name waits."""

    def index(self, seq: int, terms: Sequence[str], scopes: Sequence[str]) -> None:
        """Replaces what was indexed for this episode. Deleting an episode removes it from the index."""

    def erase_deleted(self) -> None:
        """Take deleted text out of the database's files."""
