"""The embedded store with its ledger, as the steps of a sync share it."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b

from setup_cli.addons.sync import forgettings, rows, tasks
from setup_cli.addons.sync.forgettings import Forgettings
from setup_cli.addons.sync.ledger import BEFORE_SYNC, JOINED, PERIOD, Ledger, State, milliseconds
from setup_cli.addons.sync.own_files import OwnFiles
from setup_cli.addons.sync.project_names import ProjectNames
from setup_cli.addons.sync.rows import GROUPS, MEMORY, Row
from setup_cli.addons.sync.withholding import Withholding
from setup_cli.base.projects import names as entries
from setup_cli.memory.engine import Engine
from setup_cli.memory.episodes import stable_id

_STAMPED_AT_ONCE = 2_000


class OutOfTime(Exception):
    """The next sync goes on from here."""


class Store:
    def __init__(self, engine: Engine, names: ProjectNames, deadline: float) -> None:
        self.engine = engine
        self.names = names
        self.ledger = Ledger(engine.database)
        self.files = OwnFiles(self.ledger)
        self.forgettings = Forgettings(engine, self.ledger, names)
        self.withholding = Withholding(engine, self.ledger, names)
        self._deadline = deadline

    @contextmanager
    def step(self) -> Iterator[None]:
        """A short transaction, in which the ledger knows of every change that this machine has made."""
        while True:
            if time.monotonic() > self._deadline:
                raise OutOfTime
            with self.engine.transaction():
                changed = self.ledger.changed(_STAMPED_AT_ONCE)
                self.read_forgettings_again()
                for kind, key, was_forgotten, predates_sync in changed:
                    self._stamp(kind, key, was_forgotten=was_forgotten, predates_sync=predates_sync)
                    self.ledger.clear_change(kind, key)
                if len(changed) < _STAMPED_AT_ONCE:
                    yield
                    return

    def read_forgettings_again(self) -> None:
        self.forgettings = Forgettings(self.engine, self.ledger, self.names)

    def note_row(self, kind: str, state: State, row: Row, names: Row) -> list[str]:
        """Put the row's names and digests in its state, and return the groups that differ from before."""
        state.names, before = self.names.names_for(row, names), state.digests
        shared = row | state.names
        state.digests = {group: _digest(shared, fields) for group, fields in GROUPS[kind].items()}
        return [group for group, digest in state.digests.items() if before.get(group, "") != digest]

    def save(self, kind: str, key: str, state: State) -> None:
        """For a row that has changed, so that this machine's file of it is out of date."""
        self.ledger.put(kind, key, state)
        self.files.mark_stale(state.file)

    def send(self, kind: str, key: str, state: State) -> None:
        self.save(kind, key, state)
        self.ledger.line_up("kind = ? AND key = ?", [kind, key])

    def _stamp(self, kind: str, key: str, *, was_forgotten: bool, predates_sync: bool) -> None:
        if kind == PERIOD:
            if was_forgotten:
                self._stamp_period(key)
            return
        row, known = rows.read(self.engine, kind, key), self.ledger.get(kind, key)
        if row and rows.travels(row):
            if predates_sync and not was_forgotten:
                (known := known or State()).spared[JOINED] = self.ledger.fact(JOINED)
                if known.counts:  # From another sync. It has not changed, so nothing below would save it.
                    self.ledger.put(kind, key, known)
            self._stamp_row(kind, key, row, known, was_forgotten=was_forgotten)
        elif kind == MEMORY and (buried := forgettings.tombstone(self.engine, key)):
            if was_forgotten or not known or known.is_alive:
                self._stamp_forgetting(key, buried, known or (State() if was_forgotten else None))
        elif known and known.is_alive:
            known.life += 1
            self.send(kind, key, known)

    def _stamp_row(self, kind: str, key: str, row: Row, known: State | None, *, was_forgotten: bool) -> None:
        state = known or State()
        if known and (known.is_forgotten or was_forgotten):
            state = State(known.era + 2 - known.era % 2, file=known.file)
            self.ledger.add_due(tasks.COMPACT)
        is_new = state is not known or not state.is_alive
        state.life += state.life % 2
        if kind == MEMORY:
            self.withholding.note_move(key, row, state)
        if kind == MEMORY and not state.counts and "edited_at" in row:  # Edits from before it was imported count.
            state.counts["words"] = self.engine.count_where(("version_of <> '' AND version_of = ?", [key]))
        changed = self.note_row(kind, state, row, state.names)
        if changed or is_new:
            state.counts |= {group: state.counts.get(group, 0) + 1 for group in changed}
            state.spared |= self.forgettings.sparing(kind, key, row)
            self.send(kind, key, state)

    def _stamp_forgetting(self, key: str, buried: forgettings.Tombstone, known: State | None) -> None:
        state = State(known.era + 1 + known.era % 2, file=known.file) if known else State(life=BEFORE_SYNC)
        state.names = self.names.names_for(buried, known.names if known else {})
        self.send(MEMORY, key, state)
        self.ledger.add_due(tasks.COMPACT)

    def _stamp_period(self, noted: str) -> None:
        until, session, project = noted.split("\n", 2)
        if not entries.split(project)[0]:  # What is under an earlier name has been moved before any forget.
            period = {"project": self.names.shared(project), "session": session, "until": until}
            self.send(PERIOD, stable_id(*period.values()), State(1, names={**period, "sent_at": milliseconds()}))
            self.ledger.add_due(tasks.COMPACT)
            self.read_forgettings_again()


def _digest(row: Row, fields: tuple[str, ...]) -> str:
    values = [row.get(name) for name in fields]
    if values == [None] * len(fields):
        return ""
    return blake2b(json.dumps(values, sort_keys=True).encode(), digest_size=6).hexdigest()
