"""Stores what rode on an import's lines, once its memories are in. Doing so again changes nothing."""

from collections.abc import Callable

from setup_cli.memory import episodes, marks
from setup_cli.memory.engine import Engine
from setup_cli.memory.forgetting import erasure_flags
from setup_cli.memory.forgetting.tombstones import GAP
from setup_cli.memory.learning import rated_turns
from setup_cli.memory.learning.conclusions import OF_A_SESSION, Conclusions
from setup_cli.memory.learning.fixes import Fixes
from setup_cli.memory.model import ADVICE, TRACE, Selection
from setup_cli.memory.reading import placeholders
from setup_cli.memory.ride_alongs import form
from setup_cli.memory.ride_alongs.form import BESIDE, PERIODS, RECALLS, SESSIONS, TOMBSTONES, TRACES, Row
from setup_cli.memory.ride_alongs.staging import Staged
from setup_cli.memory.types import Episode

# Other writers wait for a transaction.
_BATCH = 200
_NEW_VERDICT = "UPDATE SET verdict = excluded.verdict"
_UNRATED = {"reward": None, "rated_at": None, "reason": "", "distilled": "", "judged": ""}


class Unpacking:
    def __init__(self, store: Engine, staged: Staged, *, even_if_forgotten: bool) -> None:
        self._store = store
        self._execute = store.database.execute
        self._staged = staged
        self._even_if_forgotten = even_if_forgotten
        self._tombstones = store.tombstones()
        self._emptied: set[str] = set()

    def run(self) -> None:
        self._find_emptied_sessions()
        self._each(SESSIONS, self._add_session)
        self._each(TRACES, self._add_trace)
        self._each(RECALLS, self._add_recall)
        self._each(BESIDE, self._add_mark)
        # After the rest, which has outlived these forgettings, and before learning, which has to heed them.
        if not self._even_if_forgotten:
            self._each(TOMBSTONES, self._add_tombstone)
            self._add_periods()
        self._relearn()

    def _find_emptied_sessions(self) -> None:
        """A session whose turns were forgotten one by one has no tombstone of its own."""
        self._emptied = {trace["session"] for trace in self._staged.rows(TRACES) if self._is_forgotten_turn(trace)}
        for trace in self._staged.rows(TRACES) if self._emptied else ():
            if trace["session"] in self._emptied and not self._is_forgotten_turn(trace):
                self._emptied.remove(trace["session"])

    def _add_session(self, given: Row) -> None:
        session, row = given["session"], {name: value for name, value in given.items() if name != "advice"}
        key = [*self._store.key, session]
        held = self._execute(f"SELECT active_at, coalesce(rated_at, '') FROM sessions WHERE {OF_A_SESSION}", key)
        if not held and session in self._emptied:  # Its advice went with its turns, and has come back as a memory.
            self._store.drop_all_but(Selection(session=session, kinds=[ADVICE]), set())
            return
        if self._is_covered(_note(row, at=row["active_at"])) and not self._has_memories(session):
            return
        if row["rated_at"] and self._is_covered(_note(row, at=row["rated_at"])):
            row |= _UNRATED
        row["reason"] = self._cut(_note(row, row["reason"]))
        self._insert("sessions", row)
        [(active_at, rated_at)] = held or [("", "")]
        later = ["active_at", "has_ended"] if row["active_at"] > active_at else []
        later += _UNRATED if (row["rated_at"] or "") > rated_at else ()
        if held and later:
            columns = ", ".join(f"{name} = ?" for name in later)
            self._execute(f"UPDATE sessions SET {columns} WHERE {OF_A_SESSION}", [*map(row.get, later), *key])
        is_newer = later and (row["rated_at"] or "") >= rated_at
        on_conflict = "(org, author, session, advice) DO " + (_NEW_VERDICT if is_newer else "NOTHING")
        for advice, verdict in given["advice"].items():
            self._insert("advice_uses", {"session": session, "advice": advice, "verdict": verdict}, on_conflict)

    def _add_trace(self, row: Row) -> None:
        if self._is_forgotten_turn(row):
            return
        turn = self._store.get(row["id"])
        text = self._cut({**_note(row, row["text"]), "speaker": turn.get("speaker", "") if turn else ""})
        where, values = self._store.own(Selection(id=row["id"]))
        for (held,) in self._execute(f"SELECT text FROM traces WHERE {where}", values):
            # Only a turn that went on takes its place. Any other difference is something forgotten, here or there.
            if text.startswith(held) or (self._even_if_forgotten and held.count(GAP) > text.count(GAP)):
                self._execute(f"UPDATE traces SET text = ? WHERE {where} AND text <> ?", [text, *values, text])
            return
        self._insert("traces", {**row, "text": text})
        # The line with its session's record may have been taken out of the file.
        place = {name: row[name] for name in ("session", "project", "checkout", "created_at")}
        self._insert("sessions", {**place, "source": "", "active_at": row["created_at"], "has_ended": True})

    def _add_recall(self, row: Row) -> None:
        if row["session"] not in self._emptied and not self._is_covered(_note(row)):
            self._insert("recalls", row)

    def _add_mark(self, row: Row) -> None:
        if self._store.get(row["id"]) and not self._store.forgotten_among([row["other"]]):
            marks.add(self._store, row["id"], marks.BESIDE, row["other"])

    def _add_tombstone(self, row: Row) -> None:
        if not self._store.get(row["id"]):  # What is held here stays.
            columns = ", ".join(f"{name} = excluded.{name}" for name in row)
            is_fuller = "(excluded.words > 0, excluded.until) > (words > 0, until)"
            self._insert("tombstones", row, f"(org, author, id) DO UPDATE SET {columns} WHERE {is_fuller}")

    def _add_periods(self) -> None:
        sql = f"SELECT {', '.join(form.FIELDS[PERIODS])} FROM forgotten_periods WHERE org = ? AND author = ?"
        held = set(self._execute(sql, self._store.key))  # The table has no key.

        def add(row: Row) -> None:
            if (period := tuple(row.values())) not in held:
                held.add(period)
                self._insert("forgotten_periods", row)

        self._each(PERIODS, add)

    def _relearn(self) -> None:
        """Choose fixes only when all their evidence is in. One that was dropped meanwhile would lose its edits."""
        fixes, errors = Fixes(self._store), dict[str, str]()
        self._each(SESSIONS, lambda row: errors.update(fixes.find_remedies(row["session"])))
        with self._store.transaction():
            fixes.rebuild(errors)
        self._each(SESSIONS, self._follow_rating)

    def _follow_rating(self, row: Row) -> None:
        """The rating that holds may be a later one than the file's turns and advice know of."""
        sql = f"SELECT 1 FROM sessions WHERE {OF_A_SESSION} AND reward IS NOT NULL"
        if self._execute(sql, [*self._store.key, row["session"]]):
            rated_turns.mark(self._store, row["session"])
            Conclusions(self._store).learn(row["session"])

    def _each(self, kind: str, store: Callable[[Row], None]) -> None:
        for batch in self._staged.batches(kind, _BATCH):
            with self._store.transaction(), erasure_flags.restoring(self._store.database):
                self._tombstones = self._store.tombstones()
                for row in batch:
                    store(row)

    def _insert(self, table: str, row: Row, on_conflict: str = "DO NOTHING") -> None:
        values = [*self._store.key, *row.values()]
        self._execute(
            f"INSERT INTO {table} (org, author, {', '.join(row)}) VALUES ({placeholders(values)}) "
            f"ON CONFLICT {on_conflict}",
            values,
        )

    def _has_memories(self, session: str) -> bool:
        return bool(self._store.newest(Selection(session=session), 1))

    def _is_forgotten_turn(self, trace: Row) -> bool:
        return self._is_covered(_note(trace)) and not self._store.get(trace["id"])

    def _is_covered(self, note: Episode) -> bool:
        return not self._even_if_forgotten and self._tombstones.cover(note)

    def _cut(self, note: Episode) -> str:
        return note["text"] if self._even_if_forgotten else self._tombstones.cut(note)


def _note(row: Row, text: str = "", at: str = "") -> Episode:
    """A row in the shape that tombstones judge."""
    key, at = row.get("id", ""), at or row["created_at"]
    return episodes.new(key, text, TRACE, row["project"], session=row["session"], at=at, checkout=row["checkout"])
