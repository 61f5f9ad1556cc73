"""The reading half of the engine, light enough for hooks. Who may read what is decided here alone."""

from __future__ import annotations

import json
from zlib import crc32

from setup_cli.base.projects import names
from setup_cli.memory.model import (
    AS_JSON,
    CONVERSATION,
    EXTRAS,
    FIELDS,
    GENERAL,
    ME,
    PROPOSED,
    STANDING_KINDS,
    TEAM,
    WRONG,
    Selection,
    Viewer,
)
from setup_cli.memory.search import ranking

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from setup_cli.memory.database import Database
    from setup_cli.memory.search.ranking import Candidate
    from setup_cli.memory.types import Episode

Condition = tuple[str, list[object]]

_COLUMNS = ", ".join((*FIELDS, *EXTRAS))
_HOOK_EFFORT = ranking.Effort(terms=32, episodes_read=2_000, candidates=100)
_BATCH = 500
UNLIMITED = 2**31 - 1
COPIED_RULES = 5_000
COPIED_STATEMENTS = 5_000
COPIED_NOTES = 2_000
_PUBLISHED = f"audience = '{TEAM}'"


class Reader:
    def __init__(self, database: Database, viewer: Viewer) -> None:
        self.database = database
        self.viewer = viewer
        # The values for `org = ? AND author = ?`.
        self.key = (viewer.org, viewer.person)

    def get(self, episode_id: str) -> Episode | None:
        return next(iter(self.newest(Selection(id=episode_id), 1)), None)

    def newest(self, selection: Selection, limit: int) -> list[Episode]:
        return self.where(self.readable(selection), limit)

    def where(self, condition: Condition, limit: int = UNLIMITED) -> list[Episode]:
        """Newest first."""
        sql = f"SELECT {_COLUMNS} FROM episodes WHERE {condition[0]} ORDER BY created_at DESC, seq DESC LIMIT ?"
        return [episode_of(row) for row in self.database.execute(sql, [*condition[1], limit])]

    def of_rare_kind(self, kind: str, limit: int = UNLIMITED) -> list[Episode]:
        """The viewer's own of a kind that has an index to itself, which is used only if the kind is spelled out."""
        where, values = self.own(Selection())
        return self.where((f"{where} AND kind = '{kind}'", values), limit)

    def heaviest(self, condition: Condition, limit: int) -> list[tuple[int, Episode]]:
        """Return the weightiest rules first, each with its weight."""
        order = "weight DESC, created_at DESC, seq DESC"
        sql = f"SELECT {_COLUMNS}, weight FROM episodes WHERE {condition[0]} ORDER BY {order} LIMIT ?"
        return [(row[-1], episode_of(row)) for row in self.database.execute(sql, [*condition[1], limit])]

    def count_where(self, condition: Condition) -> int:
        return int(self.database.execute(f"SELECT count(*) FROM episodes WHERE {condition[0]}", condition[1])[0][0])

    def export(self, selection: Selection) -> Iterator[Episode]:
        episodes, last = self.page(selection, after=0)
        while episodes:
            yield from episodes
            episodes, last = self.page(selection, after=last)

    def page(self, selection: Selection, *, after: int) -> tuple[list[Episode], int]:
        """The next of the viewer's own episodes, and where the page after them starts."""
        where, values = self.own(selection)
        if (selection.id, selection.session, selection.kinds) == (None, None, None):
            # This keeps the planner to the primary key. By any other index, each page would sort all that is left.
            where = f"({where}) IS TRUE"
        sql = f"SELECT {_COLUMNS}, seq FROM episodes WHERE {where} AND seq > ? ORDER BY seq LIMIT {_BATCH}"
        rows = self.database.execute(sql, [*values, after])
        return [episode_of(row) for row in rows], rows[-1][-1] if rows else after

    def manifest(self, projects: Sequence[str]) -> list[tuple[str, int]]:
        """List the id and `seq` of what a local copy holds. Rules, other statements and notes each have a quota."""
        where, values = self.readable(Selection(projects=projects))
        # The viewer's mark on a teammate's memory stands in the copy in its place.
        where += " AND id NOT IN (SELECT version_of FROM episodes WHERE org = ? AND author = ? AND marked <> '')"
        values += self.key
        quotas = (
            ("IN", STANDING_KINDS, "weight DESC, ", COPIED_RULES),
            ("NOT IN", (*STANDING_KINDS, CONVERSATION), "", COPIED_STATEMENTS),
            ("IN", (CONVERSATION,), "", COPIED_NOTES),
        )
        return [
            (episode_id, seq)
            for test, kinds, first, limit in quotas
            for episode_id, seq in self.database.execute(
                f"SELECT id, seq FROM episodes WHERE {where} AND kind {test} ({placeholders(kinds)}) "
                f"ORDER BY {first}created_at DESC LIMIT ?",
                [*values, *kinds, limit],
            )
        ]

    def at(self, seqs: Sequence[int]) -> list[Episode]:
        return list(self.by_seq(seqs).values())

    def by_seq(self, seqs: Sequence[int]) -> dict[int, Episode]:
        batches = (seqs[start : start + _BATCH] for start in range(0, len(seqs), _BATCH))
        return {row[-1]: episode_of(row) for batch in batches for row in self._rows_at(batch, Selection())}

    def search(self, query: str, projects: Sequence[str] | None, limit: int) -> list[Episode]:
        thorough = ranking.Effort(
            terms=64, episodes_read=40_000, candidates=limit * 2 + 100, leads=20, reads_ahead=True
        )
        search = ranking.Search(self.database, query, self.searched_scopes(projects), thorough)
        ranked = self._in_context(query, search, self._candidates(search.best(), projects), thorough.leads)
        return [{**candidate.episode, "score": round(score, 3)} for score, candidate in ranked[:limit]]

    def relevant(
        self, prompt: str, projects: Sequence[str], *, not_from_session: str | None, is_first: bool = True
    ) -> list[Episode]:
        """What is worth offering unasked: statements and then turns, each best first. Usually nothing."""
        query = ranking.without_folders(prompt)
        search = ranking.Search(self.database, query, self.searched_scopes(projects), _HOOK_EFFORT)
        if not (weights := search.heaviest()):
            return []
        from setup_cli.memory.search import relevance

        sql = f"SELECT seq, kind, size, session FROM episodes WHERE seq IN ({placeholders(list(weights))})"
        rows = [row[:3] for row in self.database.execute(sql, list(weights)) if row[3] != not_from_session]
        bar = relevance.Bar(search, prompt, is_first=is_first)
        return bar.passing(self._candidates(bar.promising(rows, weights), projects))

    def latest_turns(self, projects: Sequence[str], limit: int) -> list[tuple[Any, ...]]:
        """The session, time, speaker, checkout, worktree, branch and agent of the viewer's latest turns."""
        found = []
        for project in names.one_at_a_time(projects):
            where, values = self.own(Selection(projects=project, kinds=[CONVERSATION]))
            sql = "SELECT session, created_at, speaker, checkout, worktree, branch, agent FROM episodes"
            sql += f" WHERE {where} AND session <> '' ORDER BY created_at DESC, seq DESC LIMIT ?"
            found += self.database.execute(sql, [*values, limit])
        return found

    def turns(self, session: str, limit: int, *, projects: Sequence[str], after: str | None = None) -> list[Episode]:
        """The viewer's last turns of a session, or the first ones after a time. Oldest first."""
        # Appending '' keeps the planner to the index of sessions.
        (where, values), (place, more) = self.own(Selection(session=session)), in_projects(projects, "project || ''")
        order = "created_at DESC, seq DESC" if after is None else "created_at, seq"
        sql = f"SELECT {_COLUMNS} FROM episodes WHERE {where} AND {place} AND kind || '' = ? AND created_at > ?"
        rows = self.database.execute(
            f"{sql} ORDER BY {order} LIMIT ?", [*values, *more, CONVERSATION, after or "", limit]
        )
        return [episode_of(row) for row in (reversed(rows) if after is None else rows)]

    def forgotten_among(self, ids: Sequence[str]) -> set[str]:
        sql = f"SELECT id FROM tombstones WHERE org = ? AND author = ? AND id IN ({placeholders(ids) or 'NULL'})"
        return {key for (key,) in self.database.execute(sql, [*self.key, *ids])}

    def marked_wrong(self) -> list[str]:
        sql = f"SELECT id FROM episodes WHERE org = ? AND author = ? AND marked <> '' AND marked = '{WRONG}'"
        return [key for (key,) in self.database.execute(sql, self.key)]

    def readable(self, selection: Selection) -> Condition:
        return _narrowed(f"org = ? AND (author = ? OR {_PUBLISHED})", self.viewer, selection, unless=_PUBLISHED)

    def own(self, selection: Selection) -> Condition:
        """Select the viewer's own episodes, or sessions, or traces."""
        return _narrowed("org = ? AND author = ?", self.viewer, selection)

    def own_private(self, selection: Selection) -> Condition:
        """Select the viewer's private episodes, with general corrections made in the selected projects."""
        rest = selection.but(projects=None)
        where, values = _narrowed(f"org = ? AND author = ? AND audience = '{ME}'", self.viewer, rest)
        if selection.projects is None:
            return where, values
        (filed, its_values), (said, more) = (in_projects(selection.projects, each) for each in ("project", "said_in"))
        return f"{where} AND (({filed}) OR (project = '{GENERAL}' AND {said}))", [*values, *its_values, *more]

    def removable(self, selection: Selection) -> Condition:
        """Select what forgetting removes. A team memory goes only by id, for its author or an admin.

        An id also selects the memory's earlier texts, and a turn's the statements that were drawn from it.
        """
        if selection.id is None:
            return self.own_private(selection)
        reach, rest = self.readable if self.viewer.is_admin else self.own, selection.but(id=None)
        (named, values), (earlier, its_values), (drawn, more) = reach(selection), reach(rest), self.own_private(rest)
        return (
            f"(({named}) OR ({earlier} AND version_of <> '' AND version_of = ?) "
            f"OR ({drawn} AND turn <> '' AND turn = ?))",
            [*values, *its_values, selection.id, *more, selection.id],
        )

    def proposed(self) -> Condition:
        """Select the rules that wait to be published: an admin sees all, and a member their own."""
        where, values = ("org = ?", [self.viewer.org]) if self.viewer.is_admin else self.own(Selection())
        return f"{where} AND marked <> '' AND marked = '{PROPOSED}'", [*values]

    def scopes(self, audiences: Sequence[str], projects: Sequence[str | None]) -> list[str]:
        """The index's words for these audiences in these projects; None stands for every project.

        They only keep a search quick. Two can collide, so what the index finds is checked by `readable`.
        """
        readers = [TEAM if audience == TEAM else f"person {self.viewer.person}" for audience in audiences]
        labels = [f"{self.viewer.org}\n{reader}\n{project or ''}" for reader in readers for project in projects]
        return [f"s{crc32(label.encode(errors='replace'))}" for label in labels]

    def searched_scopes(self, projects: Sequence[str] | None) -> list[str]:
        labels: Sequence[str | None] = [None] if projects is None else list(names.reach(projects))
        return self.scopes((ME, TEAM) if self.viewer.org else (ME,), labels)

    def _candidates(self, matches: list[ranking.Match], projects: Sequence[str] | None) -> list[Candidate]:
        if not matches:
            return []
        found = {match.seq: match for match in matches}
        rows = self._rows_at(list(found), Selection(projects=projects))
        return [ranking.Candidate(episode_of(fields), found[seq], size) for *fields, size, seq in rows]

    def _in_context(
        self, query: str, search: ranking.Search, candidates: list[Candidate], leads: int
    ) -> list[tuple[float, Candidate]]:
        """Best first, with any neighbour of the leading candidates that matches too."""
        from setup_cli.memory.search import neighbours

        runs = neighbours.nearby_turns(self.database, neighbours.leading_turns(candidates, leads))
        unread = {seq for run in runs for seq in run}.difference(candidate.seq for candidate in candidates)
        beside = self._candidates(search.against(sorted(unread)), None)
        return neighbours.ranked(query, candidates + beside, runs)

    def _rows_at(self, seqs: Sequence[int], selection: Selection) -> list[tuple[Any, ...]]:
        if not seqs:
            return []
        where, values = self.readable(selection)
        # The inner query keeps the planner to the primary key.
        candidates = f"SELECT * FROM episodes WHERE seq IN ({placeholders(seqs)}) LIMIT {len(seqs)}"
        sql = f"SELECT {_COLUMNS}, size, seq FROM ({candidates}) AS candidates WHERE {where}"
        return self.database.execute(sql, [*seqs, *values])


def in_projects(projects: Sequence[str], column: str = "project", *, unless: str = "") -> Condition:
    """What `names.hold` says, in SQL. A row that meets `unless` is not narrowed to checkouts."""
    reach = names.reach(projects)
    conditions = [f"{column} IN ({placeholders(list(reach)) or 'NULL'})"]
    values: list[object] = [*reach]
    for name, (how, checkouts) in reach.items():
        if how == names.ONLY:
            tests, patterns = ["checkout LIKE ?"] * len(checkouts), [f"%{one}%" if one else "" for one in checkouts]
        elif checkouts:
            tests, patterns = [f"checkout NOT IN ({placeholders(checkouts)})"], checkouts
        else:
            continue
        conditions.append(f"({' OR '.join(filter(None, [f'{column} <> ?', *tests, unless]))})")
        values += [name, *patterns]
    return " AND ".join(conditions), values


def latest_write(database: Database) -> int:
    """The highest `seq`. Whatever is stored or changed later has a higher one."""
    return int(database.execute("SELECT coalesce(max(seq), 0) FROM episodes")[0][0])


def episode_of(row: Sequence[Any]) -> Episode:
    """From the columns FIELDS and EXTRAS."""
    episode = dict(zip(FIELDS, row, strict=False))
    for name, value in zip(EXTRAS, row[len(FIELDS) :], strict=False):
        if value:
            episode[name] = json.loads(value) if name in AS_JSON else value
    episode.setdefault("changed_at", episode["created_at"])
    return episode  # type: ignore[return-value]


def _narrowed(access: str, viewer: Viewer, selection: Selection, unless: str = "") -> Condition:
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
    if selection.projects is not None:
        condition, more = in_projects(selection.projects, unless=unless)
        conditions.append(condition)
        values += more
    if selection.kinds is not None:
        conditions.append(f"kind IN ({placeholders(selection.kinds) or 'NULL'})")
        values += selection.kinds
    return " AND ".join(conditions), values


def placeholders(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))
