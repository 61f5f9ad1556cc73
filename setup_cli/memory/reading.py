"""The reading half of the engine, light enough for hooks. Who may read what is decided here alone."""

from __future__ import annotations

from zlib import crc32

from setup_cli.memory import ranking
from setup_cli.memory.model import CONVERSATION, FIELDS, TEAM, Selection, Viewer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from setup_cli.memory.database import Database
    from setup_cli.memory.model import Episode

    Condition = tuple[str, list[object]]

_COLUMNS = ", ".join(FIELDS)
_WHILE_THE_AGENT_WAITS = ranking.Effort(terms=32, episodes_read=3_000, candidates=32)
_EXPORT_BATCH = 1_000
# What someone chose to keep is worth more than a conversation that used the same words.
_CONVERSATION_DISCOUNT = 0.85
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
        where, values = self.readable(selection)
        sql = f"SELECT {_COLUMNS}, seq FROM episodes WHERE {where} AND seq > ? ORDER BY seq LIMIT {_EXPORT_BATCH}"
        last = 0
        while rows := self.database.execute(sql, [*values, last]):
            yield from map(_episode, rows)
            last = rows[-1][-1]

    def search(self, query: str, projects: Sequence[str] | None, limit: int) -> list[Episode]:
        thorough = ranking.Effort(terms=64, episodes_read=40_000, candidates=limit * 2 + 100)
        return [episode for episode, _, _ in self._ranked(query, projects, thorough)[:limit]]

    def relevant(self, prompt: str, projects: Sequence[str], *, not_from_session: str | None) -> list[Episode]:
        """What is worth offering unasked, best first. Usually nothing."""
        kept = [
            (episode, score)
            for episode, score, is_relevant in self._ranked(prompt, projects, _WHILE_THE_AGENT_WAITS)
            if is_relevant and episode["session"] != not_from_session
        ]
        return [episode for episode, score in kept if score >= kept[0][1] * _SHARE_OF_BEST]

    def last_session(self, projects: Sequence[str], *, other_than: str) -> str | None:
        candidates = []
        for project in projects:  # One at a time, so that the index gives the order.
            where, values = self.own(Selection(projects=[project], kinds=[CONVERSATION]))
            sql = f"SELECT created_at, session FROM episodes WHERE {where} AND session NOT IN ('', ?)"
            candidates += self.database.execute(
                f"{sql} ORDER BY created_at DESC, seq DESC LIMIT 1", [*values, other_than]
            )
        return str(max(candidates)[1]) if candidates else None

    def readable(self, selection: Selection) -> Condition:
        return _narrowed(f"org = ? AND (author = ? OR audience = '{TEAM}')", self.viewer, selection)

    def own(self, selection: Selection) -> Condition:
        return _narrowed("org = ? AND author = ?", self.viewer, selection)

    def scopes(self, audiences: Sequence[str], projects: Sequence[str | None]) -> list[str]:
        """The index's words for these audiences in these projects; None stands for every project.

        They only keep a search quick. Two can collide, so what the index finds is checked by `readable`.
        """
        readers = [TEAM if audience == TEAM else f"person {self.viewer.person}" for audience in audiences]
        names = [f"{self.viewer.org}\n{reader}\n{project or ''}" for reader in readers for project in projects]
        return [f"s{crc32(name.encode(errors='replace'))}" for name in names]

    def _ranked(
        self, query: str, projects: Sequence[str] | None, effort: ranking.Effort
    ) -> list[tuple[Episode, float, bool]]:
        audiences = ("me", TEAM) if self.viewer.org else ("me",)
        scopes = self.scopes(audiences, [None] if projects is None else projects)
        found = {match.seq: match for match in ranking.matches(self.database, query, scopes, effort)}
        if not found:
            return []
        where, values = self.readable(Selection(projects=projects))
        # The inner query keeps the planner to the primary key.
        candidates = f"SELECT * FROM episodes WHERE seq IN ({_marks(found)}) LIMIT {len(found)}"
        sql = f"SELECT {_COLUMNS}, size, seq FROM ({candidates}) AS candidates WHERE {where}"
        ranked = []
        for *fields, size, seq in self.database.execute(sql, [*found, *values]):
            episode, match = _episode(fields), found[seq]
            score = match.score(size) * (_CONVERSATION_DISCOUNT if episode["kind"] == CONVERSATION else 1)
            ranked.append((episode, score, match.is_relevant(size)))
        return sorted(ranked, key=lambda entry: (entry[1], entry[0]["created_at"]), reverse=True)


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


def _marks(values: Sequence[object] | dict[int, Any]) -> str:
    return ", ".join("?" * len(values))


def _episode(row: Sequence[Any]) -> Episode:
    return dict(zip(FIELDS, row, strict=False))  # type: ignore[return-value]
