"""Appends this machine's changes to its log, and compacts that."""

import json
from collections.abc import Iterator

from setup_cli.addons.sync import erasures, forgettings, rows, tasks
from setup_cli.addons.sync.ledger import PERIOD, SENT, WITHHELD, State
from setup_cli.addons.sync.location import LOG, Listing, Location
from setup_cli.addons.sync.merging import Record
from setup_cli.addons.sync.rows import MEMORY, SESSION, TRACE
from setup_cli.addons.sync.sealing import Key
from setup_cli.addons.sync.store import Store
from setup_cli.base import clock
from setup_cli.memory.model import GENERAL, SUMMARY, TASK

# Before compression. A reader stores one file in one transaction, for which other writers wait.
FILE_BYTES = 1_000_000
# Each sync adds a file. When this many are small, they become one.
MOST_SMALL_FILES = 32
SMALL_BYTES = 50_000
_ROWS_AT_ONCE = 2_000


def send(store: Store, place: Location, key: Key, listing: Listing, refused: set[str]) -> int:
    """Write all that is in line, and return how many changes that was. The head has yet to name the files."""
    count = 0
    with store.step():
        _follow_withheld_projects(store)
        log = store.files.log()
        # A kill comes between the record of a file and its writing, and a disk can lose one.
        store.files.retire(name for name, size in log.items() if size not in listing.get(name, ()) or name in refused)
        if len(small := [name for name, size in log.items() if size < SMALL_BYTES]) >= MOST_SMALL_FILES:
            store.files.retire(small)
    while True:
        with store.step():
            if store.ledger.is_due(tasks.COMPACT):
                _compact(store)
            if not (waiting := store.ledger.in_line(_ROWS_AT_ONCE)):
                return count
            name, packed = store.files.new_name(LOG), []
            for record, is_news in _packed(store, name, waiting):
                packed.append(record)
                count += is_news
            sealed = key.seal(name, f"[{','.join(packed)}]")
            store.files.note_size(name, len(sealed))
            if not packed:
                store.files.retire([name])
        if packed:
            place.write(name, sealed)


def _compact(store: Store) -> None:
    if stale := store.files.stale():
        store.files.retire(stale)
        store.ledger.set_fact("erasures", store.ledger.fact("erasures", 0) + 1)
    store.ledger.clear_due(tasks.COMPACT)


def _packed(store: Store, file: str, waiting: list[tuple[str, str]]) -> Iterator[tuple[str, bool]]:
    """The records for one file, as JSON, each with whether this machine sends its row for the first time."""
    room = FILE_BYTES
    for kind, key in waiting:
        state = store.ledger.get(kind, key) or State()
        record, was_in = _record(store, kind, key, state), state.file
        state.file, state.place_in_line = (file, SENT) if record else ("", WITHHELD)
        store.ledger.put(kind, key, state)
        store.files.mark_stale(was_in)
        if record:
            yield (text := json.dumps(record, ensure_ascii=False, separators=(",", ":"))), not was_in
            if (room := room - len(text)) < 0:
                return
        elif was_in:
            store.ledger.add_due(tasks.COMPACT)
            store.ledger.set_fact("erasures", store.ledger.fact("erasures", 0) + 1)


def _record(store: Store, kind: str, key: str, state: State) -> Record | None:
    """None if it stays on this machine."""
    names, record = store.names, {"kind": kind, "key": key, "era": state.era, "life": state.life}
    if kind == PERIOD:
        return None if names.is_withheld(names.localised(state.names)) else {**record, "period": state.names}
    if state.is_forgotten:
        buried = forgettings.tombstone(store.engine, key) or erasures.wordless("", clock.now())
        if names.is_withheld(buried):  # Another machine may have it all the same.
            return {**record, "tombstone": erasures.wordless(buried["said_at"], buried["until"])}
        return {**record, "tombstone": buried | state.names}
    if not (state.is_alive and (row := rows.read(store.engine, kind, key))):
        return {**record, "counts": state.counts}
    if store.withholding.applies_to(key, row):
        return None
    row |= state.names
    if shown := [name for name in row.pop("worked_in", ()) if names.here(name) not in names.withheld]:
        row["worked_in"] = shown
    return {**record, "counts": state.counts, **({"spared": state.spared} if state.spared else {}), "row": row}


def _follow_withheld_projects(store: Store) -> None:
    """Line up the rows of projects that have been kept out, or let in, since the last sync."""
    ledger, now = store.ledger, [sorted(store.names.kept_out), sorted(store.names.of_teams)]
    if (before := ledger.fact("withheld", [[], []])) == now:
        return
    ledger.set_fact("withheld", now)
    ledger.line_up(f"place_in_line <> 0 AND place_in_line = {WITHHELD}")
    found = "file <> '' AND kind = ? AND key IN (SELECT {} FROM {} WHERE org = '' AND {})".format
    for name in {name for names, earlier in zip(now, before, strict=True) for name in names if name not in earlier}:
        ledger.line_up(found("id", "episodes", "project = ?"), [MEMORY, name])
        ledger.line_up(found("id", "episodes", "project = ? AND said_in = ?"), [MEMORY, GENERAL, name])
        ledger.line_up(found("id", "tombstones", "project = ?"), [MEMORY, name])
        ledger.line_up(found("id", "traces", "project = ?"), [TRACE, name])
        ledger.line_up(found("session", "sessions", "project = ?"), [SESSION, name])
    ledger.line_up(found("id", "episodes", "kind IN (?, ?)"), [MEMORY, TASK, SUMMARY])
    ledger.line_up("file <> '' AND kind = ?", [PERIOD])
    for (file,) in ledger.execute("SELECT DISTINCT file FROM sync_rows WHERE place_in_line <> 0 AND place_in_line > 0"):
        store.files.mark_stale(file)
    ledger.add_due(tasks.COMPACT)
