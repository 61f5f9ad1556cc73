"""What add-ons are given, and what they give back."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from setup_cli.memory.types import OfflineWriter

    class Writers(Protocol):
        def of(self, context: str) -> OfflineWriter | None: ...

    class Edit(Protocol):
        """How one of the user's files would read without what is forgotten."""

        before: str
        # By its index, each line that changes. An empty one goes.
        lines: dict[int, str]
        is_removal: bool

        @property
        def path(self) -> str: ...


# It gets prompts and answers, redacted but whole. It can hear the same words twice, as when an event is retried.
Listener = Callable[[list[str]], None]

_MOST_NAMED = 20


class FilesHolding:
    """The user's own files that hold what is being forgotten. An add-on that can edit them overrides all of this."""

    # Those that have not been made.
    edits: Sequence[Edit] = ()

    def make_edits(self) -> None:
        """Called before forgetting, if the user agrees."""

    def read_again(self, writers: Writers) -> None:
        """Called after forgetting, if edits were made."""

    def notices(self) -> Iterator[str]:
        """After forgetting: tell the user where it still is."""
        raise NotImplementedError


def naming(lead: str, paths: list[str]) -> str:
    paths = sorted(set(paths))
    rest = [f"and {len(paths) - _MOST_NAMED:,} more"] if len(paths) > _MOST_NAMED else []
    return "\n  ".join([f"{lead}:", *paths[:_MOST_NAMED], *rest])
