"""Writes episodes and their index entries. The caller holds the transaction."""

from __future__ import annotations

from typing import TYPE_CHECKING

from setup_cli import clock
from setup_cli.memory import advice
from setup_cli.memory.model import ADVICE_KINDS, PROCEDURE, SUMMARY, SUPERSEDED, TASK, Selection
from setup_cli.memory.reading import Reader
from setup_cli.memory.tasks import record, summaries
from setup_cli.memory.terms import Terms

if TYPE_CHECKING:
    from setup_cli.memory.model import Episode

_COLUMNS = "text, kind, source, session, audience, project, created_at"


class Writer(Reader):
    def write(self, episode: Episode) -> int:
        """Returns its `seq`, which changes whenever the episode does: local copies go by that.

        An episode with no date keeps the one that it has, or else gets today's.
        """
        where, values = self.own(Selection(id=episode["id"]))
        stored = self.database.execute(f"SELECT seq, {_COLUMNS} FROM episodes WHERE {where}", values)
        row = (
            *(episode["text"], episode["kind"], episode["source"], episode["session"]),
            *(episode["audience"], episode["project"]),
            episode["created_at"] or (stored[0][-1] if stored else clock.now()),
        )
        if stored and tuple(stored[0][1:]) == row:
            return int(stored[0][0])
        if stored:
            self.database.execute("DELETE FROM episodes WHERE seq = ?", [stored[0][0]])
        terms = Terms(_content(episode))
        [(seq,)] = self.database.execute(
            f"INSERT INTO episodes (org, author, id, size, {_COLUMNS}) VALUES (?{', ?' * 10}) RETURNING seq",
            [self.viewer.org, self.viewer.person, episode["id"], terms.size(), *row],
        )
        shelves = [episode["project"], None]
        if episode["kind"] in (*ADVICE_KINDS, PROCEDURE):
            shelves.append(advice.shelf(episode["project"]))
        if episode["kind"] != SUPERSEDED:
            self.database.index(seq, terms.indexed(), self.scopes([episode["audience"]], shelves))
        return int(seq)

    def drop_all_but(self, among: Selection, kept: set[str]) -> None:
        """For what is out of date. Unlike forgetting, it leaves no tombstone."""
        where, values = self.own(among)
        for seq, episode_id in self.database.execute(f"SELECT seq, id FROM episodes WHERE {where}", values):
            if episode_id not in kept:
                self.database.execute("DELETE FROM episodes WHERE seq = ?", [seq])


def _content(episode: Episode) -> str:
    """Without the labels of advice, tasks and summaries, which would match any prompt that says "task"."""
    if episode["kind"] == TASK:
        return record.read(episode).words
    if episode["kind"] == SUMMARY:
        return summaries.without_citations(episode["text"]).replace(summaries.HEADING, "", 1)
    if episode["kind"] not in ADVICE_KINDS:
        return episode["text"]
    return "\n".join(line.partition(": ")[2] or line for line in episode["text"].split("\n"))
