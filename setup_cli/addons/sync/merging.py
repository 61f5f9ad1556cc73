"""Merges other machines' records into the store. The same records give the same rows, in any order."""

import json
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from setup_cli.addons.sync import erasures, forgettings, rows, tasks
from setup_cli.addons.sync.ledger import BEFORE_SYNC, PERIOD, SENT, State
from setup_cli.addons.sync.rows import GROUPS, MEMORY, Row
from setup_cli.addons.sync.store import Store
from setup_cli.base import clock
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.forgetting import erasure_flags
from setup_cli.memory.model import CONVERSATION, SUMMARY, SUPERSEDED, TASK, Selection, own_kind
from setup_cli.memory.tasks import summaries
from setup_cli.memory.tasks.record import DONE

Record = dict[str, Any]


class Merge:
    """One file's records, inside `Store.step`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._engine = store.engine
        self._ledger = store.ledger
        # Edited texts that have given way to another, each with its memory's id.
        self._losers: list[tuple[str, Row]] = []
        self._arrived: list[tuple[str, str, bool]] = []
        self.count = 0

    def run(self, records: Sequence[Record]) -> None:
        for record in (each for each in records if "row" in each):
            self._take(record)
        gone = [each for each in records if "row" not in each]
        with summaries.following(self._engine, Selection(id="")) if gone else nullcontext():
            for record in gone:
                self._take(record)
        self._store.read_forgettings_again()
        for kind, key, is_new in self._arrived:
            self._apply_forgettings(kind, key, is_new=is_new)
        for key, loser in self._losers:
            self._keep_as_version(key, loser)
        if self.count:
            self._ledger.add_due(tasks.ANNOUNCE)

    def _take(self, record: Record) -> None:
        kind, key = record["kind"], record["key"]
        theirs = State(record["era"], record["life"], record.get("counts", {}), record.get("spared", {}))
        ours = self._ledger.get(kind, key)
        theirs.file = ours.file if ours else ""
        if kind == PERIOD:
            self._take_period(key, record["period"], ours)
        elif theirs.life == BEFORE_SYNC:
            self._take_old_forgetting(key, record["tombstone"], theirs, ours)
        elif ours and ours.order > theirs.order:
            if ours.is_forgotten and theirs.is_alive:
                erasures.bury_other_words(self._store, key, self._store.names.localised(record["row"]))
        elif theirs.is_alive:
            self._take_row(kind, key, record["row"], theirs, ours)
        elif theirs.is_forgotten:
            self._take_forgetting(key, record["tombstone"], theirs, ours)
        elif not ours or ours.order < theirs.order:
            self._take_deletion(kind, key, theirs, ours)

    def _take_row(self, kind: str, key: str, given: Row, theirs: State, ours: State | None) -> None:
        buried = forgettings.tombstone(self._engine, key) if ours and ours.life == BEFORE_SYNC else None
        if buried and not theirs.era and not forgettings.is_said_after(rows.as_episode(kind, key, given), buried):
            erasures.bury(self._store, key, buried)
            return
        held, row, state = rows.read(self._engine, kind, key), given, theirs
        if held and ours and ours.is_alive and ours.era == theirs.era:
            row, state = self._combined(kind, key, (held | ours.names, ours), (given, theirs))
            is_all_theirs = (row, state.counts, state.spared) == (given, theirs.counts, theirs.spared)
            # What this machine has never sent need not be, once another has. And a new life has to hold all of it.
            state.place_in_line = SENT if is_all_theirs and not ours.file else ours.place_in_line
            state.place_in_line = state.place_in_line or int(ours.life != theirs.life and not is_all_theirs)
            if row == held | ours.names:
                state.digests, state.names = ours.digests, ours.names
                self._ledger.put(kind, key, state)
                return
        if theirs.era > (ours.era if ours else 0):
            self._note_new_era(key, is_held=bool(held))
        self._write(kind, key, row, state, held)
        self._arrived.append((kind, key, not ours))

    def _combined(self, kind: str, key: str, *both: tuple[Row, State]) -> tuple[Row, State]:
        (held, ours), (given, theirs) = both
        row: Row = {}
        counts = {}
        for group, fields in GROUPS[kind].items():
            (loser, lower), (winner, higher) = sorted(both, key=lambda each: _rank(each[0], each[1], group, fields))
            row |= {name: winner[name] for name in fields if name in winner}
            if count := higher.counts.get(group):
                counts[group] = count
            if (kind, group) == (MEMORY, "words") and loser["text"] != winner["text"]:
                is_a_task_in_dispute = loser["kind"] == TASK and lower.counts[group] == count
                if is_a_task_in_dispute or loser.get("edited_at") not in (None, winner.get("edited_at")):
                    self._losers.append((key, loser))
                elif loser["kind"] == SUMMARY and loser["created_at"] != winner["created_at"]:
                    self._keep_closing(key, loser, winner)
        if kind == MEMORY:
            whole = [each for each, state in both if state.counts == counts] or [held, given]
            row["changed_at"] = max(each["changed_at"] for each in whole)
        spared = {**ours.spared, **{name: max(era, ours.spared.get(name, 0)) for name, era in theirs.spared.items()}}
        return row, State(*theirs.order, counts, spared, file=ours.file)

    def _keep_closing(self, key: str, loser: Row, winner: Row) -> None:
        """The task was finished on both machines."""
        if (closing := summaries.closing_of(loser)) not in winner["text"]:
            self._losers.append((key, {"text": closing}))

    def _write(self, kind: str, key: str, shared: Row, state: State, held: Row | None) -> None:
        names = self._store.names
        row = names.localised(shared)
        if kind == MEMORY:
            self._engine.tombstones().lift(key)
        rows.write(self._engine, kind, key, row)
        self._store.note_row(kind, state, row, shared)
        self._store.save(kind, key, state)
        self._ledger.clear_change(kind, key)
        self.count += 1
        erasures.relearn(self._store, kind, key, row)
        # No other machine hears that a task was worked on in a project which stays here.
        hidden = [name for name in (held or {}).get("worked_in", ()) if name in names.withheld]
        if hidden := [name for name in hidden if name not in row.get("worked_in", ())]:
            rows.write(self._engine, kind, key, {**row, "worked_in": [*row.get("worked_in", ()), *hidden]})
        if kind == MEMORY and (row["kind"] != CONVERSATION or row.get("edited_at")):
            self._ledger.add_due(tasks.COMPARE, key)
            if held:
                erasure_flags.note(self._engine.database)

    def _apply_forgettings(self, kind: str, key: str, *, is_new: bool) -> None:
        row, state = rows.read(self._engine, kind, key), self._ledger.get(kind, key)
        if row and state and kind == MEMORY and is_new and self._store.forgettings.reach_by_words(key, row, state):
            erasures.forget(self._store, kind, key, row, with_words=True)
        elif row and state:
            erasures.enforce(self._store, kind, key, row, state)

    def _keep_as_version(self, key: str, loser: Row) -> None:
        """As an edit does. The machine that made both edits has the same row, under the same id."""
        version, now = stable_id(key, loser["text"]), rows.read(self._engine, MEMORY, key)
        known = self._ledger.get(MEMORY, version)
        if not now or (known and (known.is_alive or known.is_forgotten)):
            return
        row = {**now, "text": loser["text"], "edited_at": loser.get("edited_at", ""), "changed_at": clock.now()}
        row |= {"kind": SUPERSEDED, "former_kind": own_kind(now), "replaced_by": key, "version_of": key}
        row |= {"marked": "", "pinned": False, "beside": [], "quotes": []}
        rows.write(self._engine, MEMORY, version, self._store.forgettings.cut(MEMORY, version, row, State()))
        self._ledger.add_due(tasks.COMPARE, key)

    def _take_deletion(self, kind: str, key: str, theirs: State, ours: State | None) -> None:
        held = rows.read(self._engine, kind, key) if ours and ours.is_alive else None
        if held and ours and ours.era == theirs.era and self._outlasts(held, ours, theirs):
            ours.life = theirs.life + 1
            self._store.send(kind, key, ours)
            return
        if theirs.era > (ours.era if ours else 0):
            self._note_new_era(key, is_held=bool(held))
        if held:
            erasures.delete(self._store, kind, key, held)
            self.count += 1
        self._store.save(kind, key, theirs)
        self._ledger.clear_change(kind, key)

    def _outlasts(self, held: Row, ours: State, deleted: State) -> bool:
        """It stays if it was changed meanwhile. So does an earlier text that was dropped before its memory came."""
        memory = self._engine.get(held["version_of"]) if "version_of" in held else None
        has_changed = any(count > deleted.counts.get(group, 0) for group, count in ours.counts.items())
        return has_changed or bool(memory and memory["text"] != held["text"])

    def _take_forgetting(self, key: str, given: forgettings.Tombstone, theirs: State, ours: State | None) -> None:
        if ours and ours.order == theirs.order:
            known = forgettings.tombstone(self._engine, key)
            if not forgettings.is_by_id(given) or (known and forgettings.is_by_id(known)):
                return
        held, buried = rows.read(self._engine, MEMORY, key), self._store.names.localised(given)
        erasures.bury(self._store, key, buried)
        theirs.names = self._store.names.names_for(buried, given)
        self._store.save(MEMORY, key, theirs)
        self._ledger.clear_change(MEMORY, key)
        self._ledger.add_due(tasks.COMPACT)
        if held:
            erasures.bury_other_words(self._store, key, held)
        self.count += bool(held)

    def _take_old_forgetting(self, key: str, given: forgettings.Tombstone, theirs: State, ours: State | None) -> None:
        """The same words have the same id everywhere, so two machines can have a memory without sharing it."""
        held = rows.read(self._engine, MEMORY, key)
        if (ours and (ours.era or ours.is_forgotten)) or (
            held and forgettings.is_said_after(rows.as_episode(MEMORY, key, held), given)
        ):
            return
        if ours:
            erasures.bury(self._store, key, self._store.names.localised(given))
            self.count += 1
        else:
            self._take_forgetting(key, given, theirs, None)

    def _take_period(self, key: str, period: dict[str, Any], ours: State | None) -> None:
        if ours:
            return
        project = self._store.names.here(period["project"])
        self._engine.database.execute(
            "INSERT INTO forgotten_periods (org, author, project, session, until) VALUES (?, ?, ?, ?, ?)",
            [*self._engine.key, project, period["session"], period["until"]],
        )
        self._ledger.clear_change(PERIOD, f"{period['until']}\n{period['session']}\n{project}")
        self._ledger.put(PERIOD, key, State(1, names=period))
        self._ledger.add_due(tasks.ENFORCE_PERIOD, key)
        self._ledger.add_due(tasks.COMPACT)

    def _note_new_era(self, key: str, *, is_held: bool) -> None:
        """It has been forgotten and stored again, and this machine has heard only of the second."""
        self._ledger.add_due(tasks.ERASE_DRAWN, key)
        if is_held:
            erasures.owe(self._store)


def _rank(row: Row, state: State, group: str, fields: tuple[str, ...]) -> tuple[Any, ...]:
    """The one that was changed more often wins. Among equals any fixed order would do, and this one loses least."""
    values = json.dumps([row.get(name) for name in fields], sort_keys=True)
    latest = row.get(fields[0], "") if fields[0].endswith("_at") else ""
    return state.counts.get(group, 0), latest, group == "progress" and row.get("status") == DONE, len(values), values
