"""The engine: the Memory protocol over a SQL database. `Reader` is its reading half."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from setup_cli.errors import CannotWrite
from setup_cli.memory import advice, agreement, derivations, erasures, stated
from setup_cli.memory.learning.sessions import Sessions
from setup_cli.memory.model import (
    BY_A_MODEL,
    CONVERSATION,
    FILE_SESSION,
    ME,
    STANDING_KINDS,
    SUMMARY,
    SUPERSEDED,
    TASK,
    TEAM,
    Selection,
    Viewer,
)
from setup_cli.memory.tasks import record, summaries
from setup_cli.memory.terms import Terms
from setup_cli.memory.tombstones import GAP, Tombstones, passage, without_passages
from setup_cli.memory.writing import Writer

if TYPE_CHECKING:
    from setup_cli.memory.model import Episode, Rating, Report, Session
    from setup_cli.memory.reading import Condition

_UNLIMITED = 2**31 - 1
_MAX_WEIGHED = 300


class Engine(Writer):
    def remember(self, statement: Episode) -> None:
        with self.transaction():
            self._tombstones.lift(statement["id"])
            if statement["audience"] == TEAM and self.get(statement["id"]):
                return  # A teammate has published these very words.
            self._supersede(self._contradicted_by(statement))
            seq = self.write(statement)
            if self.viewer.org and statement["audience"] == ME and not self.viewer.is_service:
                agreement.vote(self.database, self.viewer, seq, statement)

    def put(self, episodes: Sequence[Episode]) -> int:
        new = 0
        with self.transaction():
            for episode in episodes:
                self._tombstones.lift(episode["id"])
                known = self.get(episode["id"])
                new += not known
                # Importing an export must not take back what was published.
                if not known or known["audience"] == episode["audience"]:
                    self._replace(episode)
        return new

    def capture(self, notes: Sequence[Episode], replacing: str | None = None) -> None:
        with self.transaction():
            forgotten = self._tombstones.passages()
            for note in notes:
                text = without_passages(note["text"], forgotten)
                if self._tombstones.cover(note) or not text.replace(GAP, "").strip(" .?!"):
                    continue
                if note["kind"] != CONVERSATION and replacing is None:
                    self._overhear({**note, "text": text})
                else:
                    self._replace({**note, "text": text})
            if replacing:
                self.drop_all_but(Selection(session=replacing), {note["id"] for note in notes})

    def record(self, report: Report, turns: Sequence[Episode]) -> None:
        with self.transaction():
            Sessions(self).record(report, turns)

    def rate(self, rating: Rating) -> str | None:
        with self.transaction():
            return Sessions(self).rate(rating)

    def sessions(self, selection: Selection, limit: int) -> list[Session]:
        with suppress(CannotWrite), self.transaction():
            Sessions(self).end_idle()
        return Sessions(self).newest(selection, limit)

    def advice(self, query: str, projects: Sequence[str]) -> list[Episode]:
        return advice.candidates(self, query, projects)

    def count(self, selection: Selection) -> int:
        where, values = self.removable(selection)
        return int(self.database.execute(f"SELECT count(*) FROM episodes WHERE {where}", values)[0][0])

    def forget(self, selection: Selection) -> int:
        where, values = self.removable(selection)
        with self.transaction(), summaries.following(self, selection) as cut_summaries:
            count = self.count(selection)
            single = self.get(selection.id) if selection.id and count else None
            if single and single["kind"] == TASK:
                single["text"] = record.read(single).words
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
                derivations.drop_citing(self, single["id"])
            passages = {passage(single["text"])} if single else set()
            had_traces = Sessions(self).forget(selection, passages, single["session"] if single else "")
            derivations.sweep(self)  # Now, so that summaries lose what it takes.
            if not self.viewer.org:
                erasures.note(self.database)
        if count or had_traces or cut_summaries:
            self.database.erase_deleted()
        return count

    @property
    def _tombstones(self) -> Tombstones:
        return Tombstones(self.database, self.viewer)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.database.transaction():
            # A retry can reach another replica while the first try is still running.
            self.database.lock(f"memory of {self.viewer.person} in {self.viewer.org}")
            yield
            derivations.sweep(self)

    def is_outdated(self, statement: Episode) -> bool:
        return _any_newer(self._contradicted_by(statement), than=statement)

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

    def _overhear(self, statement: Episode) -> None:
        """A statement found in the user's words. It may be known already, or be older than one that contradicts it."""
        known = self.get(statement["id"])
        if GAP in statement["text"] or (
            known and (known["kind"] != SUPERSEDED or known["created_at"] >= statement["created_at"])
        ):
            return
        contradicted = self._contradicted_by(statement)
        is_outdated = _any_newer(contradicted, than=statement)
        if not is_outdated:
            self._supersede(contradicted)
        self._replace({**statement, "kind": SUPERSEDED} if is_outdated else statement)

    def _supersede(self, contradicted: list[Episode]) -> None:
        for other in contradicted:
            self._replace({**other, "kind": SUPERSEDED})

    def _contradicted_by(self, statement: Episode) -> list[Episode]:
        """Among the viewer's own. Only standing statements are weighed: two notes can differ and both be true."""
        if statement["kind"] not in STANDING_KINDS:
            return []
        projects = [statement["project"], *filter(None, [statement.get("said_in")])]
        others = self.newest(Selection(projects=projects, kinds=STANDING_KINDS), _MAX_WEIGHED)
        return [
            other
            for other in others
            if (other["author"], other["audience"]) == (self.viewer.person, statement["audience"])
            and not other["session"].startswith(FILE_SESSION)
            and (
                stated.contradicts(statement["text"], other["text"])
                or stated.contradicts(other["text"], statement["text"])
            )
        ]

    def _cut_from_conversations(self, text: str) -> None:
        """A statement was usually made in a conversation, and is quoted in later ones."""
        scopes = self.scopes([ME], [None])
        longest_words = sorted(Terms(text).words, key=len)[-4:]
        holders = [set(self.database.newest_holding(word, scopes, _UNLIMITED)) for word in longest_words]
        for note in self.at(sorted(set.intersection(*holders))) if holders else ():
            may_quote = note["kind"] in (CONVERSATION, SUMMARY) or BY_A_MODEL in note["source"]
            if may_quote and note["author"] == self.viewer.person:
                self.write({**note, "text": without_passages(note["text"], {passage(text)})})


def _any_newer(others: list[Episode], *, than: Episode) -> bool:
    return any(other["created_at"] > than["created_at"] for other in others)
