"""What the service is given by the back ends, and gives to them."""

from typing import Literal, Protocol

from setup_cli.base.contexts import Contexts, Team
from setup_cli.base.projects import Project
from setup_cli.memory.types import BriefingMemory

# What to do with the writes that a server has refused.
Verdict = Literal["retry", "discard"]


class RoutedMemory(BriefingMemory, Protocol):
    """All of a person's memory as one."""

    contexts: Contexts

    def project_named(self, name: str) -> Project: ...

    def team_of(self, project: str) -> Team | None: ...


class Voice(Protocol):
    """Reports progress to the user. `cli.terminal` is one."""

    def say(self, *parts: str | tuple[str, str]) -> None: ...

    def succeed(self, message: str) -> None: ...

    def warn(self, *messages: str) -> None: ...

    def can_ask(self) -> bool: ...
