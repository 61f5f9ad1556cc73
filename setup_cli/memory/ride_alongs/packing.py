"""Writes the lines of an export, each with what rides on it."""

from collections import Counter
from collections.abc import Iterable, Iterator

from setup_cli.base import clock
from setup_cli.memory import jsonl, marks
from setup_cli.memory.model import Selection
from setup_cli.memory.reading import Condition, Reader, in_projects, placeholders
from setup_cli.memory.ride_alongs import form
from setup_cli.memory.ride_alongs.form import BESIDE, PERIODS, RECALLS, SESSIONS, TOMBSTONES, TRACES, Row
from setup_cli.memory.types import Episode

_PAGE = 500
# For the names and brackets around the rows that are spread.
_FRAME = 200


class Packing:
    def __init__(self, store: Reader, selection: Selection) -> None:
        self._store = store
        self._execute = store.database.execute
        self._is_whole = selection.projects is None
        # Appending '' keeps the planner from the indexes of projects.
        place, values = ("1", []) if selection.projects is None else in_projects(selection.projects, "project || ''")
        self._selected: Condition = (f"org = ? AND author = ? AND {place}", [*store.key, *values])
        # How many rows of each kind found no room, once the lines have been read.
        self.left_behind: Counter[str] = Counter()

    def lines(self, memories: Iterable[Episode]) -> Iterator[str]:
        spread = self._without_a_line()
        waiting = next(spread, None)
        for memory in memories:
            record: Row = {**memory, **self._riding_on(memory)}
            room = jsonl.MAX_LINE - _FRAME - len(jsonl.line_of(record)) if waiting else 0
            while waiting and (room := room - len(jsonl.line_of(waiting[1])) - 1) >= 0:
                kind, row = waiting
                record.setdefault(form.SPREAD[kind], {}).setdefault(kind, []).append(row)
                waiting = next(spread, None)
            yield jsonl.line_of(record)
        if waiting:
            self.left_behind.update([waiting[0]])
            self.left_behind.update(kind for kind, _ in spread)

    def _riding_on(self, memory: Episode) -> Row:
        found: Row = {}
        own = {TRACES: self._one(TRACES, "id", memory["id"])}
        if (session := self._one(SESSIONS, "session", memory["session"])) and self._is_first_of_its_session(memory):
            own[SESSIONS] = self._with_advice(session)
        for kind, row in own.items():
            if row:
                said = {name for name in form.FROM_THE_LINE if row.get(name) == memory.get(name, "")}
                found[form.OWN[kind]] = {name: value for name, value in row.items() if name not in said}
        sql = "SELECT other FROM marks WHERE org = ? AND author = ? AND id = ? AND mark = ?"
        if others := self._execute(sql, [*self._store.key, memory["id"], marks.BESIDE]):
            found[BESIDE] = [other for (other,) in others]
        return found

    def _is_first_of_its_session(self, memory: Episode) -> bool:
        where, values = self._selected
        sql = f"SELECT id FROM episodes WHERE {where} AND session = ? ORDER BY created_at, seq LIMIT 1"
        return self._execute(sql, [*values, memory["session"]]) == [(memory["id"],)]

    def _without_a_line(self) -> Iterator[tuple[str, Row]]:
        """What would be missed most comes first, since the lines may run out."""
        if self._is_whole:
            yield from self._tombstones("words + 0 > 0")  # Adding 0 keeps the planner to the order of ids.
            names = list(form.FIELDS[PERIODS])
            for row in self._pages("forgotten_periods", ", ".join(names), ["rowid"]):
                yield PERIODS, dict(zip(names, row, strict=True))
            yield from self._tombstones("words + 0 = 0")
        for session in self._rows(SESSIONS, ["session"], unless_a_memory_has="session"):
            yield SESSIONS, self._with_advice(session)
        for trace in self._rows(TRACES, ["session", "created_at", "seq"], unless_a_memory_has="id"):
            yield TRACES, trace
        for recall in self._rows(RECALLS, ["session", "created_at", "id"]):
            yield RECALLS, recall

    def _tombstones(self, test: str) -> Iterator[tuple[str, Row]]:
        # A store of the first format that cannot be written, and so not migrated, lacks the later columns.
        for _org, _author, *row in self._pages("tombstones", "*", ["id"], (test, [])):
            found = dict(zip(form.FIELDS[TOMBSTONES], row, strict=False))
            found["until"] = found.get("until") or clock.now()
            yield TOMBSTONES, {name: value for name, value in found.items() if value}

    def _with_advice(self, session: Row) -> Row:
        sql = "SELECT advice, verdict FROM advice_uses WHERE org = ? AND author = ? AND session = ?"
        advice = dict(self._execute(sql, [*self._store.key, session["session"]]))
        return {**session, "has_ended": bool(session["has_ended"]), "advice": advice}

    def _one(self, table: str, key: str, value: str) -> Row | None:
        names, (where, values) = _columns(table), self._selected
        rows = self._execute(f"SELECT {', '.join(names)} FROM {table} WHERE {where} AND {key} = ?", [*values, value])
        return dict(zip(names, rows[0], strict=True)) if rows else None

    def _rows(self, table: str, order: list[str], unless_a_memory_has: str = "") -> Iterator[Row]:
        names, (where, values) = _columns(table), self._selected
        test: Condition = ("1", [])
        if key := unless_a_memory_has:
            test = (f"NOT EXISTS (SELECT 1 FROM episodes WHERE {where} AND {key} = {table}.{key})", values)
        return (dict(zip(names, row, strict=True)) for row in self._pages(table, ", ".join(names), order, test))

    def _pages(
        self, table: str, columns: str, order: list[str], test: Condition = ("1", [])
    ) -> Iterator[tuple[object, ...]]:
        """The selected rows, a page at a time. `order` has to be unique, and that of an index."""
        (where, values), key = self._selected, ", ".join(order)
        after: Condition = ("1", [])
        sql = f"SELECT {key}, {columns} FROM {table} WHERE {where} AND {test[0]}"
        while rows := self._execute(
            f"{sql} AND {after[0]} ORDER BY {key} LIMIT {_PAGE}", [*values, *test[1], *after[1]]
        ):
            yield from (row[len(order) :] for row in rows)
            after = (f"({key}) > ({placeholders(order)})", list(rows[-1][: len(order)]))


def _columns(kind: str) -> list[str]:
    return [name for name in form.FIELDS[kind] if name != "advice"]
