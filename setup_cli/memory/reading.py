"""The reading half of the engine, light enough for hooks. Who may read what is decided here alone."""

from __future__ import annotations

from zlib import crc32

from setup_cli.memory import ranking
from setup_cli.memory.model import CONVERSATION, FIELDS, ME, TEAM, Selection, Viewer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from setup_cli.memory.database import Database
    from setup_cli.memory.model import Episode
    from setup_cli.memory.neighbours import Candidate

    Condition = tuple[str, list[object]]

_COLUMNS = ", ".join(FIELDS)
_WHILE_THE_AGENT_WAITS = ranking.Effort(terms=32, episodes_read=2_000, candidates=32, leads=3)
_BATCH = 500
COPIED_STATEMENTS = 5_000
COPIED_NOTES = 2_000
_SHARE_OF_BEST = 0.6


class Reader:
    def __init__(self, database: Database, viewer: Viewer) -> None:
        self.database = database
        self.viewer = viewer

    def get(self, episode_id: str) -> Episode | None:
        return next(iter(self.newest(Selection(id=episode_id), 1)), None)

    def newest(self, selection: Selection, limit: int) -> list[Episode]:
        where, values = self.readable(selection)
        sql = f"SELECT {_COLUMNS} FROM episodes WHERE {where} ORDER BY created_at DESC, seq DESC LIMIT ?"
        return [_episode(row) for row in self.database.execute(sql, [*values, limit])]

    def export(self, selection: Selection) -> Iterator[Episode]:
        episodes, last = self.page(selection, after=0)
        while episodes:
            yield from episodes
            episodes, last = self.page(selection, after=last)

    def page(self, selection: Selection, *, after: int) -> tuple[list[Episode], int]:
        """The next of the viewer's own episodes, and where the page after them starts."""
        where, values = self.own(selection)
        sql = f"SELECT {_COLUMNS}, seq FROM episodes WHERE {where} AND seq > ? ORDER BY seq LIMIT {_BATCH}"
        rows = self.database.execute(sql, [*values, after])
        return [_episode(row) for row in rows], rows[-1][-1] if rows else after

    def manifest(self, projects: Sequence[str]) -> list[tuple[str, int]]:
        """The id and `seq` of what belongs in a local copy: the newest statements, and fewer notes."""
        where, values = self.readable(Selection(projects=projects))
        return [
            (episode_id, seq)
            for comparison, limit in (("<>", COPIED_STATEMENTS), ("=", COPIED_NOTES))
            for episode_id, seq in self.database.execute(
                f"SELECT id, seq FROM episodes WHERE {where} AND kind {comparison} ? ORDER BY created_at DESC LIMIT ?",
                [*values, CONVERSATION, limit],
            )
        ]

    def at(self, seqs: Sequence[int]) -> list[Episode]:
        batches = (seqs[start : start + _BATCH] for start in range(0, len(seqs), _BATCH))
        return [_episode(row) for batch in batches for row in self._rows_at(batch, Selection())]

    def search(self, query: str, projects: Sequence[str] | None, limit: int) -> list[Episode]:
        thorough = ranking.Effort(terms=64, episodes_read=40_000, candidates=limit * 2 + 100, leads=20)
        search = ranking.Search(self.database, query, self._searched_scopes(projects), thorough)
        ranked = self._in_context(query, search, self._candidates(search.best(), projects), thorough.leads)
        return [{**candidate.episode, "score": round(score, 3)} for score, candidate in ranked[:limit]]

    def relevant(self, prompt: str, projects: Sequence[str], *, not_from_session: str | None) -> list[Episode]:
        """What is worth offering unasked, best first. Usually nothing.

        An episode earns its place by its own words. Its context only decides the order.
        """
        search = ranking.Search(self.database, prompt, self._searched_scopes(projects), _WHILE_THE_AGENT_WAITS)
        # One that would not pass even as the shortest of statements need not be read.
        hopeful = [match for match in search.best() if match.is_relevant(0, is_stated=True)]
        possible = self._candidates(hopeful, projects)
        kept = [each for each in possible if each.is_relevant and each.episode["session"] != not_from_session]
        bar = max((each.own_score for each in kept), default=0) * _SHARE_OF_BEST
        kept = [each for each in kept if each.own_score >= bar]
        ranked = self._in_context(prompt, search, kept, _WHILE_THE_AGENT_WAITS.leads) if kept else []
        return [{**candidate.episode, "score": score} for score, candidate in ranked if candidate in kept]

    def last_session(self, projects: Sequence[str], *, other_than: Sequence[str]) -> str | None:
        candidates = []
        for project in projects:  # One at a time, so that the index gives the order.
            where, values = self.own(Selection(projects=[project], kinds=[CONVERSATION]))
            sql = (
                f"SELECT created_at, session FROM episodes WHERE {where} AND session NOT IN ('', {_marks(other_than)})"
            )
            candidates += self.database.execute(
                f"{sql} ORDER BY created_at DESC, seq DESC LIMIT 1", [*values, *other_than]
            )
        return str(max(candidates)[1]) if candidates else None

    def readable(self, selection: Selection) -> Condition:
        return _narrowed(f"org = ? AND (author = ? OR audience = '{TEAM}')", self.viewer, selection)

    def own(self, selection: Selection) -> Condition:
        return _narrowed("org = ? AND author = ?", self.viewer, selection)

    def removable(self, selection: Selection) -> Condition:
        """What is the team's goes only by its id, at the word of its author or an admin."""
        if selection.id is None:
            return _narrowed(f"org = ? AND author = ? AND audience = '{ME}'", self.viewer, selection)
        return self.readable(selection) if self.viewer.is_admin else self.own(selection)

    def scopes(self, audiences: Sequence[str], projects: Sequence[str | None]) -> list[str]:
        """The index's words for these audiences in these projects; None stands for every project.

        They only keep a search quick. Two can collide, so what the index finds is checked by `readable`.
        """
        readers = [TEAM if audience == TEAM else f"person {self.viewer.person}" for audience in audiences]
        names = [f"{self.viewer.org}\n{reader}\n{project or ''}" for reader in readers for project in projects]
        return [f"s{crc32(name.encode(errors='replace'))}" for name in names]

    def _searched_scopes(self, projects: Sequence[str] | None) -> list[str]:
        return self.scopes((ME, TEAM) if self.viewer.org else (ME,), [None] if projects is None else projects)

    def _candidates(self, matches: list[ranking.Match], projects: Sequence[str] | None) -> list[Candidate]:
        if not matches:
            return []
        from setup_cli.memory.neighbours import Candidate  # A prompt that recalls nothing does not pay for it.

        found = {match.seq: match for match in matches}
        rows = self._rows_at(list(found), Selection(projects=projects))
        return [Candidate(_episode(fields), found[seq], size) for *fields, size, seq in rows]

    def _in_context(
        self, query: str, search: ranking.Search, candidates: list[Candidate], leads: int
    ) -> list[tuple[float, Candidate]]:
        """Best first, with any neighbour of the leading candidates that matches too."""
        from setup_cli.memory import neighbours

        turns = neighbours.leading_turns(candidates, leads)
        runs = [neighbours.run_around(self.database, self.viewer.org, turn) for turn in turns]
        unread = {seq for run in runs for seq in run}.difference(candidate.seq for candidate in candidates)
        beside = self._candidates(search.against(sorted(unread)), None)
        return neighbours.ranked(query, candidates + beside, runs)

    def _rows_at(self, seqs: Sequence[int], selection: Selection) -> list[tuple[Any, ...]]:
        if not seqs:
            return []
        where, values = self.readable(selection)
        # The inner query keeps the planner to the primary key.
        candidates = f"SELECT * FROM episodes WHERE seq IN ({_marks(seqs)}) LIMIT {len(seqs)}"
        sql = f"SELECT {_COLUMNS}, size, seq FROM ({candidates}) AS candidates WHERE {where}"
        return self.database.execute(sql, [*seqs, *values])


def _narrowed(access: str, viewer: Viewer, selection: Selection) -> Condition:
    conditions = [access]
    values: list[object] = [viewer.org, viewer.person]
    for condition, value in (
        ("id = ?", selection.id),
        ("session = ?", selection.session),
        ("created_at < ?", selection.before),
    ):
        if value is not None:
            conditions.append(condition)
            values.append(value)
    for column, choices in (("project", selection.projects), ("kind", selection.kinds)):
        if choices is not None:
            conditions.append(f"{column} IN ({_marks(choices) or 'NULL'})")
            values += choices
    return " AND ".join(conditions), values


def _marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def _episode(row: Sequence[Any]) -> Episode:
    return dict(zip(FIELDS, row, strict=False))  # type: ignore[return-value]
