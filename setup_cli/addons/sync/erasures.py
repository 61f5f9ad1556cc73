"""Takes rows out of the store on another machine's word. The caller holds the transaction.

The machine that forgot has done the rest for all that it knew of, and those changes travel too.
"""

from typing import cast

from setup_cli.addons.sync import forgettings, rows, tasks
from setup_cli.addons.sync.forgettings import Tombstone
from setup_cli.addons.sync.ledger import State
from setup_cli.addons.sync.rows import GROUPS, MEMORY, SESSION, TRACE, Row
from setup_cli.addons.sync.store import Store
from setup_cli.base import clock
from setup_cli.memory import marks
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.forgetting import derivations, erasure_flags, tombstones
from setup_cli.memory.learning.fixes import Fixes
from setup_cli.memory.model import GENERAL, Selection
from setup_cli.memory.types import ForgottenWords


def enforce(store: Store, kind: str, key: str, row: Row, state: State) -> None:
    """Erase or cut a row, if a forgetting reaches it. That counts as this machine's change, and so travels."""
    if _is_reached_by_period(store, kind, key, row, state):
        forget(store, kind, key, row, with_words=False)
    elif (
        kind == SESSION
        and not store.withholding.applies_to(key, row)
        and store.forgettings.reach_rating(key, row, state)
    ):
        rows.write(store.engine, kind, key, {name: row[name] for name in row if name not in GROUPS[kind]["rating"]})
        owe(store)
    elif store.forgettings.reach_by_source(kind, key, row, state):
        forget(store, kind, key, row, with_words=True)
    elif (rest := store.forgettings.cut(kind, key, row, state)) != row:
        rows.write(store.engine, kind, key, rest)
        relearn(store, kind, key, row)
        owe(store)


def _is_reached_by_period(store: Store, kind: str, key: str, row: Row, state: State) -> bool:
    """What stays on this machine was not in another's preview, so its forget by project or date spares that."""
    periods = store.forgettings.periods_reaching(kind, key, row, state)
    if (
        not periods
        or any(map(store.forgettings.is_of_a_session, periods))
        or not store.withholding.applies_to(key, row)
    ):
        return bool(periods)
    if store.ledger.get(kind, key):  # For the other machines, in case it is let in later.
        state.spared |= dict.fromkeys(periods, 1)
        store.ledger.put(kind, key, state)
    return False


def forget(store: Store, kind: str, key: str, row: Row, *, with_words: bool) -> None:
    if kind == MEMORY:
        bury(store, key, tombstone_of(key, row) if with_words else wordless(row["created_at"], clock.now()))
    else:
        delete(store, kind, key, row)
    owe(store)


def tombstone_of(key: str, row: Row) -> Tombstone:
    words = tombstones.words_of(rows.as_episode(MEMORY, key, row))
    return {**words, "project": "" if row["project"] == GENERAL else row["project"]}


def wordless(said_at: str, until: str) -> Tombstone:
    return {"words": 0, "digest": "", "project": "", "session": "", "said_at": said_at, "until": until}


def bury(store: Store, key: str, buried: Tombstone) -> None:
    engine = store.engine
    if engine.get(key):
        marks.forget(engine, engine.own(Selection(id=key)))
        rows.delete(engine, MEMORY, key)
        derivations.drop_citing(engine, key)
        engine.database.execute("DELETE FROM recalls WHERE org = ? AND id = ?", [engine.viewer.org, key])
        store.ledger.add_due(tasks.REVIEW)
        owe(store)
    words = cast(ForgottenWords, {name: value for name, value in buried.items() if name != "project"})
    engine.tombstones().bury_words(key, words, buried["project"])
    store.ledger.add_due(tasks.ERASE_DRAWN, key)
    if buried["words"]:
        store.ledger.add_due(tasks.CUT_QUOTATIONS, key)


def bury_other_words(store: Store, key: str, row: Row) -> None:
    """A forgotten memory may have been edited meanwhile, and its new text goes from quotations too."""
    buried, words = forgettings.tombstone(store.engine, key), tombstone_of(key, row)
    sql = "SELECT 1 FROM tombstones WHERE org = ? AND author = ? AND words = ? AND digest = ?"
    is_known = store.engine.database.execute(sql, [*store.engine.key, words["words"], words["digest"]])
    if buried and forgettings.is_by_id(buried) and row.get("edited_at") and words["words"] and not is_known:
        bury(store, name := stable_id(key, words["digest"]), words)
        store.send(MEMORY, name, State(1, names=store.names.names_for(words, {})))
        store.ledger.clear_change(MEMORY, name)


def delete(store: Store, kind: str, key: str, row: Row) -> None:
    relearn(store, kind, key, row)
    rows.delete(store.engine, kind, key)
    if kind == MEMORY:
        store.ledger.add_due(tasks.REVIEW)


def relearn(store: Store, kind: str, key: str, row: Row) -> None:
    """Note that what follows from a trace or a session is to be found again."""
    if kind == TRACE:
        for remedy, error in Fixes(store.engine).withdraw(store.engine.own(Selection(id=key))).items():
            store.ledger.add_due(tasks.CHOOSE_FIX, remedy, error)
    if kind != MEMORY:
        store.ledger.add_due(tasks.FIND_REMEDIES, row["session"] if kind == TRACE else key)


def owe(store: Store) -> None:
    """Forgotten text is still in the store's files, and perhaps in this machine's log."""
    erasure_flags.owe(store.engine.database)
    erasure_flags.note(store.engine.database)
    store.ledger.add_due(tasks.COMPACT)
    store.ledger.add_due(tasks.ANNOUNCE)
