"""What this machine knows of each row's history. It is in the store, so that both change in one transaction."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from setup_cli.addons.sync.rows import MEMORY, SESSION, TRACE
from setup_cli.memory.database import Database
from setup_cli.memory.forgetting.erasure_flags import RESTORING

# A forget by project, session or date. It also reaches what this machine had yet to hear of.
PERIOD = "period"
# The `life` of a memory that was forgotten before this store began to sync, or in one that it has imported.
BEFORE_SYNC = -1
# In `State.spared`: when the machine that had the row already began to sync, in milliseconds.
JOINED = "joined"
# Of a row: it is in a file, or another machine's; or its project stays here. What is to be sent has a place in line.
SENT, WITHHELD = 0, -1

# The first test is for the index.
_IN_LINE = "place_in_line <> 0 AND place_in_line > 0"
_TABLES = (
    "sync_changed (kind TEXT, key TEXT, was_forgotten INTEGER NOT NULL DEFAULT 0, "
    "predates_sync INTEGER NOT NULL DEFAULT 0, UNIQUE (kind, key))",
    "sync_rows (kind TEXT, key TEXT, era INTEGER, life INTEGER, file TEXT, place_in_line INTEGER, details TEXT, "
    "UNIQUE (kind, key))",
    "sync_files (name TEXT PRIMARY KEY, state TEXT NOT NULL, size INTEGER NOT NULL) WITHOUT ROWID",
    "sync_due (task TEXT, key TEXT, value TEXT, UNIQUE (task, key))",
    "sync_facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
)
_INDEXES = (
    "sync_forgotten_first ON sync_changed (was_forgotten DESC)",
    "sync_rows_by_file ON sync_rows (file) WHERE file <> ''",
    "sync_rows_in_line ON sync_rows (place_in_line) WHERE place_in_line <> 0",
    "sync_files_by_state ON sync_files (state)",
)
# By table: the kind of row that it is part of, and the column that has that row's key.
_WATCHED = {
    "episodes": (MEMORY, "id"),
    "marks": (MEMORY, "id"),
    "traces": (TRACE, "id"),
    "sessions": (SESSION, "session"),
    "advice_uses": (SESSION, "session"),
}
_FORGETTINGS = {
    "tombstones": (MEMORY, "new.id"),
    "forgotten_periods": (PERIOD, "new.until || char(10) || new.session || char(10) || new.project"),
}


@dataclass
class State:
    """Of two states of a row, the one with the higher `order` holds. No clock has a say."""

    # Goes up when it is forgotten, and when it is stored again after that: odd while it is forgotten.
    era: int = 0
    # The same within an era, for a row that is merely deleted, as a suggestion is once it is a rule.
    life: int = 0
    # How often each group of its fields has changed.
    counts: dict[str, int] = field(default_factory=dict)
    # The forgettings that would reach it, but were known when it was written: the key and era of each.
    spared: dict[str, int] = field(default_factory=dict)
    # The rest stays on this machine. A digest of each group, and the fields that name projects, as they travel.
    digests: dict[str, str] = field(default_factory=dict)
    names: dict[str, Any] = field(default_factory=dict)
    # The file in which this machine last sent it.
    file: str = ""
    place_in_line: int = SENT

    @property
    def order(self) -> tuple[int, int]:
        return self.era, self.life

    @property
    def is_forgotten(self) -> bool:
        return self.era % 2 == 1 or self.life == BEFORE_SYNC

    @property
    def is_alive(self) -> bool:
        return self.era % 2 == self.life % 2 == 0

    @property
    def last_forgetting(self) -> int:
        """That era, or 0."""
        return max(self.era - 1 + self.era % 2, 0)

    @property
    def is_ours(self) -> bool:
        return bool(self.file or self.place_in_line)


def milliseconds() -> int:
    return int(time.time() * 1000)


class Ledger:
    def __init__(self, database: Database) -> None:
        self.execute = database.execute

    def exists(self) -> bool:
        return bool(self.execute("SELECT 1 FROM sqlite_master WHERE name = 'sync_facts'"))

    def create(self) -> None:
        """From now on the store itself notes each change, whichever code makes it."""
        for statement in (*(f"TABLE {each}" for each in _TABLES), *(f"INDEX {each}" for each in _INDEXES)):
            self.execute(f"CREATE {statement}")
        for table, (kind, column) in _WATCHED.items():
            for event, which in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old")):
                self._watch(table, event, f"'{kind}', {which}.{column}, 0", "NOTHING")
        for table, (kind, key) in _FORGETTINGS.items():
            is_new = f"NOT EXISTS (SELECT 1 FROM policies WHERE org = '' AND name = '{RESTORING}')"
            either = "UPDATE SET was_forgotten = was_forgotten OR excluded.was_forgotten"
            self._watch(table, "INSERT", f"'{kind}', {key}, {is_new}", either)
        for table, (kind, column) in {"tombstones": (MEMORY, "id"), **_WATCHED}.items():
            self.execute(
                f"INSERT INTO sync_changed SELECT '{kind}', {column}, 0, 0 FROM {table} WHERE true "
                "ORDER BY rowid ON CONFLICT (kind, key) DO NOTHING"
            )
        # An earlier forget by project or date was not meant for other machines. A session is the same everywhere.
        self.execute(
            f"INSERT INTO sync_changed SELECT '{PERIOD}', {_FORGETTINGS['forgotten_periods'][1]}, 1, 0 "
            "FROM forgotten_periods AS new WHERE session <> '' ON CONFLICT (kind, key) DO NOTHING"
        )

    def join(self, key_id: str) -> None:
        """A forget by project or date counts only in the sync that the machine was in, and spares what it brings."""
        has_no_session = "instr(key, char(10) || char(10))"
        self.execute(f"DELETE FROM sync_changed WHERE kind = ? AND {has_no_session}", [PERIOD])
        if self.fact("key id") == key_id:
            return
        self.set_fact("key id", key_id)
        self.set_fact(JOINED, milliseconds())
        for key in self.keys(PERIOD):
            if (period := self.get(PERIOD, key)) and not period.names["session"]:
                self.execute("DELETE FROM sync_rows WHERE kind = ? AND key = ?", [PERIOD, key])
        self.execute("INSERT OR IGNORE INTO sync_changed (kind, key) SELECT kind, key FROM sync_rows")
        self.execute("UPDATE sync_changed SET predates_sync = 1")

    def _watch(self, table: str, event: str, values: str, if_noted: str) -> None:
        self.execute(
            f"CREATE TRIGGER sync_{table}_{event.lower()} AFTER {event} ON {table} BEGIN "
            f"INSERT INTO sync_changed VALUES ({values}, 0) ON CONFLICT (kind, key) DO {if_noted}; END"
        )

    def changed(self, limit: int) -> list[tuple[Any, ...]]:
        """What has changed here since it was last stamped: kind, key, was_forgotten and predates_sync."""
        sql = "SELECT * FROM sync_changed ORDER BY was_forgotten DESC, rowid LIMIT ?"
        return self.execute(sql, [limit])

    def clear_change(self, kind: str, key: str) -> None:
        self.execute("DELETE FROM sync_changed WHERE kind = ? AND key = ?", [kind, key])

    def get(self, kind: str, key: str) -> State | None:
        sql = "SELECT era, life, file, place_in_line, details FROM sync_rows WHERE kind = ? AND key = ?"
        for era, life, file, place, details in self.execute(sql, [kind, key]):
            return State(era, life, file=file, place_in_line=place, **json.loads(details))
        return None

    def put(self, kind: str, key: str, state: State) -> None:
        details = {name: value for name, value in vars(state).items() if isinstance(value, dict) and value}
        self.execute(
            "INSERT INTO sync_rows VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (kind, key) DO UPDATE SET "
            "era = excluded.era, life = excluded.life, file = excluded.file, place_in_line = excluded.place_in_line, "
            "details = excluded.details",
            [kind, key, *state.order, state.file, state.place_in_line, json.dumps(details, separators=(",", ":"))],
        )

    def line_up(self, where: str, values: Sequence[object] = ()) -> None:
        """Have these rows sent. What refers to another goes after it, for a reader who stops half way."""
        is_superseded = "(SELECT kind = 'superseded' FROM episodes WHERE org = '' AND id = key)"
        self.execute(
            f"UPDATE sync_rows SET place_in_line = CASE WHEN era % 2 OR life % 2 THEN 4 WHEN kind <> '{MEMORY}' THEN 1 "
            f"WHEN {is_superseded} THEN 3 ELSE 2 END WHERE {where}",
            values,
        )

    def in_line(self, limit: int) -> list[tuple[Any, ...]]:
        """The kind and key of the rows to be sent next."""
        return self.execute(
            f"SELECT kind, key FROM sync_rows WHERE {_IN_LINE} ORDER BY place_in_line, rowid LIMIT {limit}"
        )

    def keys(self, kind: str) -> list[str]:
        return [key for (key,) in self.execute("SELECT key FROM sync_rows WHERE kind = ?", [kind])]

    def count_unsent(self) -> int:
        sql = f"SELECT kind, key FROM sync_changed UNION SELECT kind, key FROM sync_rows WHERE {_IN_LINE}"
        return int(self.execute(f"SELECT count(*) FROM ({sql})")[0][0])

    def add_due(self, task: str, key: str = "", value: str = "") -> None:
        sql = "INSERT INTO sync_due VALUES (?, ?, ?) ON CONFLICT (task, key) DO UPDATE SET value = excluded.value"
        self.execute(sql, [task, key, value])

    def due(self, task: str, limit: int = -1) -> dict[str, str]:
        return dict(self.execute("SELECT key, value FROM sync_due WHERE task = ? LIMIT ?", [task, limit]))

    def is_due(self, task: str, key: str = "") -> bool:
        return bool(self.execute("SELECT 1 FROM sync_due WHERE task = ? AND key = ?", [task, key]))

    def clear_due(self, task: str, key: str = "") -> None:
        self.execute("DELETE FROM sync_due WHERE task = ? AND key = ?", [task, key])

    def fact(self, name: str, default: Any = None) -> Any:
        found = self.execute("SELECT value FROM sync_facts WHERE name = ?", [name])
        return json.loads(found[0][0]) if found else default

    def set_fact(self, name: str, value: object) -> None:
        self.execute("INSERT OR REPLACE INTO sync_facts VALUES (?, ?)", [name, json.dumps(value)])
