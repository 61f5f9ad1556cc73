"""What is left to someone who was removed from an org: exporting and forgetting their own private notes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import Depends

from setup_cli.memory.database import Database
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import ME, Selection
from setup_cli.memory.statements import agreement
from setup_cli.memory.types import Episode
from setup_cli.server.access import InOrgOrRemoved, Member
from setup_cli.server.member_memory import MemberMemory
from setup_cli.server.state import Db


class _PrivateOnly(Engine):
    """Reaches only their private notes. What they published is the team's now."""

    def readable(self, selection: Selection) -> tuple[str, list[object]]:
        where, values = self.own(selection)
        return f"{where} AND audience = '{ME}'", values

    def removable(self, selection: Selection) -> tuple[str, list[object]]:
        where, values = super().removable(selection)
        return f"{where} AND author = ? AND audience = '{ME}'", [*values, self.viewer.person]

    def page(self, selection: Selection, *, after: int) -> tuple[list["Episode"], int]:
        while True:
            episodes, after = super().page(selection, after=after)
            private = [episode for episode in episodes if episode["audience"] == ME]
            if private or not episodes:  # An empty page is the end.
                return private, after

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with super().transaction():
            yield
            # Forgetting learns again from what is left, which must not count toward the team's advice.
            agreement.withdraw(self.database, self.viewer.org, self.viewer.person)


class _FormerMemory(MemberMemory):
    def __init__(self, database: Database, member: Member) -> None:
        super().__init__(database, member)
        self._engine = _PrivateOnly(database, member.viewer)


async def _memory(member: InOrgOrRemoved, db: Db) -> MemberMemory:
    return _FormerMemory(db, member) if member.is_removed else MemberMemory(db, member)


# For the routes that export, count, preview, forget and cut, and no others.
MineEvenIfRemoved = Annotated[MemberMemory, Depends(_memory)]
