"""Keeps a statement that a person or an agent has asked to keep."""

from __future__ import annotations

from typing import TYPE_CHECKING

from setup_cli.memory.model import TEAM
from setup_cli.memory.statements import corrections

if TYPE_CHECKING:
    from setup_cli.memory.types import Episode, Kept, Memory
    from setup_cli.service.agent_limits.limits import Limits


def remember(
    memory: Memory, statement: Episode, limits: Limits | None, *, general: bool | None, replaces: str
) -> tuple[Kept, list[str]]:
    """Store it, within the limits of an agent that nobody has asked. Also returns what those limits have changed."""
    remarks: list[str] = []
    if limits:
        from setup_cli.service.agent_limits import statements

        statement, remarks = statements.admitted(limits, memory, statement, general=general, replaces=replaces.strip())
    else:
        statement = corrections.placed(statement, was_asked_for=True) if general is None else statement
        statement["replaces"] = replaces.strip()
    return memory.remember({**statement, "session": ""} if statement["audience"] == TEAM else statement), remarks
