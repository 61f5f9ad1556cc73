"""The engine: the Memory protocol over a SQL database. `Reader` is its reading half."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from setup_cli import clock
from setup_cli.memory.model import CONVERSATION, ME, Selection
from setup_cli.memory.reading import Reader
from setup_cli.memory.terms import Terms
from setup_cli.memory.tombstones import GAP, Tombstones, passage, without_passages

if TYPE_CHECKING:
    from setup_cli.memory.model import Episode

_UPSERT = """
    INSERT INTO episodes (org, author, id, text, kind, source, session, audience, project, created_at, size)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (org, id, author) DO UPDATE SET
        text = excluded.text, kind = excluded.kind, source = excluded.source, session = excluded.session,
        audience = excluded.audience, project = excluded.project, created_at = excluded.created_at, size = excluded.size
    RETURNING seq
"""
_UNLIMITED = 2**31 - 1


class Engine(Reader):
    def put(self, episodes: Sequence[Episode]) -> int:
        new = 0
        with self.database.transaction():
            for episode in episodes:
                self._tombstones.lift(episode["id"])
                new += self._write(episode)
        return new

    def capture(self, notes: Sequence[Episode]) -> None:
        with self.database.transaction():
            forgotten = self._tombstones.passages()
            for note in notes:
                text = without_passages(note["text"], forgotten)
                if not self._tombstones.cover(note) and text.replace(GAP, "").strip(" .?!"):
                    self._write({**note, "text": text})

    def count(self, selection: Selection) -> int:
        where, values = self.own(selection)
        return int(self.database.execute(f"SELECT count(*) FROM episodes WHERE {where}", values)[0][0])

    def forget(self, selection: Selection) -> int:
        where, values = self.own(selection)
        with self.database.transaction():
            count = self.count(selection)
            if selection.id is None:
                self._tombstones.bury_period(selection)
                self.database.execute(
                    f"INSERT INTO tombstones (org, author, id, words, digest) SELECT org, author, id, 0, '' "
                    f"FROM episodes WHERE {where} ON CONFLICT DO NOTHING",
                    values,
                )
            single = self.get(selection.id) if selection.id and count else None
            self.database.execute(f"DELETE FROM episodes WHERE {where}", values)
            if single:
                self._tombstones.bury(single)
                self._cut_from_conversations(single["text"])
        if count:
            self.database.erase_deleted()
        return count

    @property
    def _tombstones(self) -> Tombstones:
        return Tombstones(self.database, self.viewer)

    def _write(self, episode: Episode) -> bool:
        """Whether it is new. One with no date keeps the date that it has, or else gets today's."""
        where, values = self.own(Selection(id=episode["id"]))
        stored = self.database.execute(f"SELECT created_at FROM episodes WHERE {where}", values)
        created_at = episode["created_at"] or (stored[0][0] if stored else clock.now())
        terms = Terms(episode["text"])
        fields = [episode[name] for name in ("id", "text", "kind", "source", "session", "audience", "project")]
        [(seq,)] = self.database.execute(
            _UPSERT, [self.viewer.org, self.viewer.person, *fields, created_at, terms.size()]
        )
        self.database.index(seq, terms.indexed(), self.scopes([episode["audience"]], [episode["project"], None]))
        return not stored

    def _cut_from_conversations(self, text: str) -> None:
        """A statement was usually made in a conversation, and is quoted in later ones."""
        scopes = self.scopes([ME], [None])
        longest_words = sorted(Terms(text).words, key=len)[-4:]
        holders = [set(self.database.newest_holding(word, scopes, _UNLIMITED)) for word in longest_words]
        where, values = self.own(Selection(kinds=[CONVERSATION]))
        for seq in set.intersection(*holders) if holders else ():
            for (note_id,) in self.database.execute(
                f"SELECT id FROM episodes WHERE seq = ? AND {where}", [seq, *values]
            ):
                note = self.get(note_id)
                if note and (rest := without_passages(note["text"], {passage(text)})) != note["text"]:
                    self._write({**note, "text": rest})
