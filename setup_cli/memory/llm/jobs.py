"""What every kind of job has in common. A job is pending for as long as the store lacks its result."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from setup_cli.memory.engine import Engine
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.learning.schema import Schema
from setup_cli.memory.llm.chat import Question


@dataclass(frozen=True)
class Rules:
    # By org.
    schema: Callable[[str], Schema]
    is_goal_blind: bool


@dataclass(frozen=True)
class Work:
    question: Question
    # Takes the checked reply, in the owner's transaction. It stores nothing if what was shown has since changed.
    store: Callable[[Any], None]


@dataclass(frozen=True)
class Job:
    kind: str
    # Takes the owner, the rules and the parts of `target`. Returns None if there is nothing to ask after all.
    prepare: Callable[..., Work | None]
    org: str
    author: str
    target: tuple[str, ...]

    @property
    def key(self) -> str:
        return stable_id(self.kind, self.org, self.author, *self.target)


def are_unchanged(owner: Engine, seqs: Collection[int]) -> bool:
    """An episode gets a new `seq` whenever it changes."""
    return len(owner.at(list(seqs))) == len(seqs)
