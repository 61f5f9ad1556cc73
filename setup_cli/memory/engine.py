"""The engine: the Memory protocol over a SQL database. `Reader` is its reading half."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from setup_cli.memory import agreement
from setup_cli.memory.model import CONVERSATION, ME, TEAM, Selection, Viewer
from setup_cli.memory.terms import Terms
from setup_cli.memory.tombstones import GAP, Tombstones, passage, without_passages
from setup_cli.memory.writing import Writer

if TYPE_CHECKING:
    from setup_cli.memory.model import Episode
    from setup_cli.memory.reading import Condition

_UNLIMITED = 2**31 - 1


class Engine(Writer):
    def remember(self, statement: Episode) -> None:
        with self._transaction():
            self._tombstones.lift(statement["id"])
            if statement["audience"] == TEAM and self.get(statement["id"]):
                return  # A teammate has published these very words.
            seq = self.write(statement)
            if self.viewer.org and statement["audience"] == ME and not self.viewer.is_service:
                agreement.vote(self.database, self.viewer, seq, statement)

    def put(self, episodes: Sequence[Episode]) -> int:
        new = 0
        with self._transaction():
            for episode in episodes:
                self._tombstones.lift(episode["id"])
                new += not self.count(Selection(id=episode["id"]))
                self._replace(episode)
        return new

    def capture(self, notes: Sequence[Episode]) -> None:
        with self._transaction():
            forgotten = self._tombstones.passages()
            for note in notes:
                text = without_passages(note["text"], forgotten)
                if not self._tombstones.cover(note) and text.replace(GAP, "").strip(" .?!"):
                    self._replace({**note, "text": text})

    def count(self, selection: Selection) -> int:
        where, values = self.removable(selection)
        return int(self.database.execute(f"SELECT count(*) FROM episodes WHERE {where}", values)[0][0])

    def forget(self, selection: Selection) -> int:
        where, values = self.removable(selection)
        with self._transaction():
            count = self.count(selection)
            single = self.get(selection.id) if selection.id and count else None
            if selection.id is None:
                self._tombstones.bury_period(selection)
                self.database.execute(
                    f"INSERT INTO tombstones (org, author, id, words, digest) SELECT org, author, id, 0, '' "
                    f"FROM episodes WHERE {where} ON CONFLICT DO NOTHING",
                    values,
                )
            with self._recounting((where, values)):
                self.database.execute(f"DELETE FROM episodes WHERE {where}", values)
            if single:
                Tombstones(self.database, Viewer(self.viewer.org, single["author"])).bury(single)
                self._cut_from_conversations(single["text"])
        if count:
            self.database.erase_deleted()
        return count

    @property
    def _tombstones(self) -> Tombstones:
        return Tombstones(self.database, self.viewer)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self.database.transaction():
            # A retry can reach another replica while the first try is still running.
            self.database.lock(f"memory of {self.viewer.person} in {self.viewer.org}")
            yield

    @contextmanager
    def _recounting(self, episodes: Condition) -> Iterator[None]:
        """Around a change to these episodes, which takes their votes with it."""
        where, values = episodes
        sql = f"SELECT claim FROM votes WHERE seq IN (SELECT seq FROM episodes WHERE {where})"
        claims = [claim for (claim,) in self.database.execute(sql, values)] if self.viewer.org else []
        yield
        agreement.recount(self.database, self.viewer.org, claims)

    def _replace(self, episode: Episode) -> None:
        with self._recounting(self.own(Selection(id=episode["id"]))):
            self.write(episode)

    def _cut_from_conversations(self, text: str) -> None:
        """A statement was usually made in a conversation, and is quoted in later ones."""
        scopes = self.scopes([ME], [None])
        longest_words = sorted(Terms(text).words, key=len)[-4:]
        holders = [set(self.database.newest_holding(word, scopes, _UNLIMITED)) for word in longest_words]
        for note in self.at(sorted(set.intersection(*holders))) if holders else ():
            if note["kind"] == CONVERSATION and note["author"] == self.viewer.person:
                self.write({**note, "text": without_passages(note["text"], {passage(text)})})
