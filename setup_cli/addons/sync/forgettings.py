"""Decides whether a forgetting reaches a row that the machine which forgot had not seen.

It does, unless the row's writer knew of the forgetting: that is what `State.spared` records. Only what was
forgotten before sync began has no such history, and is judged by its dates.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from setup_cli.addons.sync import rows, tasks
from setup_cli.addons.sync.ledger import BEFORE_SYNC, JOINED, PERIOD, Ledger, State
from setup_cli.addons.sync.project_names import ProjectNames
from setup_cli.addons.sync.rows import MEMORY, SESSION, TRACE, Row
from setup_cli.memory.episodes import id_of_words
from setup_cli.memory.forgetting import erasing
from setup_cli.memory.forgetting.tombstones import Passage, passage, without_passages
from setup_cli.memory.learning.conclusions import OF_A_SESSION
from setup_cli.memory.model import STATED_KINDS, Selection, own_kind, said_at
from setup_cli.memory.types import Episode
from setup_cli.memory.writing import Writer

Tombstone = dict[str, Any]

_COLUMNS = ("words", "digest", "project", "session", "said_at", "until")


def tombstone(owner: Writer, key: str) -> Tombstone | None:
    sql = f"SELECT {', '.join(_COLUMNS)} FROM tombstones WHERE org = ? AND author = ? AND id = ?"
    found = owner.database.execute(sql, [*owner.key, key])
    return dict(zip(_COLUMNS, found[0], strict=True)) if found else None


def is_by_id(buried: Tombstone) -> bool:
    """One that went with its project, session or date has only its dates."""
    return bool(buried["words"] or buried["project"] or buried["session"])


def is_said_after(episode: Episode, buried: Tombstone) -> bool:
    return bool(buried["until"] < said_at(episode) and episode["created_at"] != buried["said_at"])


def selection_of(period: State, names: ProjectNames) -> Selection:
    project, session, until = (period.names.get(name) for name in ("project", "session", "until"))
    return Selection(projects=[names.here(project)] if project else None, session=session or None, before=until)


class Forgettings:
    """It reads them once, so make a new one after another has been stored."""

    def __init__(self, owner: Writer, ledger: Ledger, names: ProjectNames) -> None:
        self._owner = owner
        self._ledger = ledger
        self._names = names

    def sparing(self, kind: str, key: str, row: Row) -> dict[str, int]:
        """For a row that was just written here. A forgetting that has yet to be carried out spares nothing."""
        episode, is_due = rows.as_episode(kind, key, row), self._ledger.is_due
        spared = {name: 1 for name in self._periods_covering(episode) if not is_due(tasks.ENFORCE_PERIOD, name)}
        for name, state in self._forgotten_sources(kind, episode):
            if state.is_alive or not is_due(tasks.ERASE_DRAWN, name):
                spared[name] = state.last_forgetting
        for name, state, _ in self._quoted_by(kind, episode):
            if not is_due(tasks.CUT_QUOTATIONS, name):
                spared[name] = state.last_forgetting
        return spared

    def periods_reaching(self, kind: str, key: str, row: Row, state: State) -> list[str]:
        """One by project or date does not reach what a machine that joined later has brought with it."""
        return [
            name
            for name in self._periods_covering(rows.as_episode(kind, key, row))
            if name not in state.spared and (period := self._ledger.get(PERIOD, name))
            if period.names["session"] or period.names["sent_at"] >= state.spared.get(JOINED, 0)
        ]

    def is_of_a_session(self, period: str) -> bool:
        return bool(self._periods[period].session)

    def reach_rating(self, key: str, row: Row, state: State) -> bool:
        """Whether the session has gone on elsewhere, and all that was rated of it is forgotten."""
        if "rated_at" not in row or not self.periods_reaching(
            SESSION, key, {**row, "active_at": row["rated_at"]}, state
        ):
            return False
        sql = f"SELECT 1 FROM traces WHERE {OF_A_SESSION} AND created_at <= ? LIMIT 1"
        return not self._owner.database.execute(sql, [*self._owner.key, key, row["rated_at"]])

    def reach_by_source(self, kind: str, key: str, row: Row, state: State) -> bool:
        """Whether it is an earlier text, a statement or the trace of a forgotten memory."""
        sources = self._forgotten_sources(kind, rows.as_episode(kind, key, row))
        return any(state.spared.get(name, 0) < its.last_forgetting for name, its in sources)

    def reach_by_words(self, key: str, row: Row, state: State) -> bool:
        """Whether this machine has forgotten the statement under another id, as a folder's name gives it."""
        episode = rows.as_episode(MEMORY, key, row)
        if own_kind(episode) not in STATED_KINDS or row.get("version_of") or (twin := id_of_words(episode)) == key:
            return False
        its, buried = self._ledger.get(MEMORY, twin), tombstone(self._owner, twin)
        return bool(its and its.is_ours and buried and not is_said_after(episode, buried))

    def reach_fix(self, fix: Episode) -> bool:
        """Whether it was forgotten, and has been made again from an earlier turn of another machine's."""
        burials = self._passages.get(passage(fix["text"]), ())
        return any(each["project"] == fix["project"] and not is_said_after(fix, each) for _, each in burials)

    def cut(self, kind: str, key: str, row: Row, state: State) -> Row:
        episode = rows.as_episode(kind, key, row)
        passages = {
            (buried["words"], buried["digest"])
            for name, its, buried in self._quoted_by(kind, episode)
            if state.spared.get(name, -1) < its.last_forgetting
            if not (its.life == BEFORE_SYNC and is_said_after(episode, buried))
        }
        field = "reason" if kind == SESSION else "text"
        return {**row, field: without_passages(episode["text"], passages)} if passages else row

    def _periods_covering(self, episode: Episode) -> list[str]:
        return [name for name, selection in self._periods.items() if selection.covers(episode)]

    def _forgotten_sources(self, kind: str, episode: Episode) -> Iterator[tuple[str, State]]:
        for name in filter(None, [episode["id"] if kind == TRACE else "", episode.get("version_of")]):
            if (state := self._ledger.get(MEMORY, name)) and state.era:
                yield name, state
        # Forgetting by date can take a turn and leave what was drawn from it later.
        if (name := episode.get("turn", "")) and (state := self._ledger.get(MEMORY, name)) and state.era:
            buried = tombstone(self._owner, name)
            if buried and is_by_id(buried):
                yield name, state

    def _quoted_by(self, kind: str, episode: Episode) -> Iterator[tuple[str, State, Tombstone]]:
        text = episode["text"]
        if (kind == MEMORY and not erasing.may_quote(episode)) or without_passages(text, self._passages) == text:
            return
        for words, burials in self._passages.items():
            for name, buried in burials if without_passages(text, [words]) != text else ():
                is_in_reach = buried["project"] in ("", episode["project"], episode.get("said_in"))
                if is_in_reach and buried["session"] in ("", episode["session"]):
                    yield name, self._ledger.get(MEMORY, name) or State(life=BEFORE_SYNC), buried

    @cached_property
    def _periods(self) -> dict[str, Selection]:
        states = {name: self._ledger.get(PERIOD, name) for name in self._ledger.keys(PERIOD)}
        return {name: selection_of(state, self._names) for name, state in states.items() if state}

    @cached_property
    def _passages(self) -> dict[Passage, list[tuple[str, Tombstone]]]:
        found: dict[Passage, list[tuple[str, Tombstone]]] = {}
        sql = f"SELECT id, {', '.join(_COLUMNS)} FROM tombstones WHERE org = ? AND author = ? AND words > 0"
        for name, *values in self._owner.database.execute(sql, self._owner.key):
            found.setdefault((values[0], values[1]), []).append((name, dict(zip(_COLUMNS, values, strict=True))))
        return found
