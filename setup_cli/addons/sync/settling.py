"""Does the work that waits until all that has arrived is stored. Whatever it changes travels in turn."""

from collections.abc import Callable

from setup_cli.addons.sync import erasures, forgettings, rows, tasks
from setup_cli.addons.sync.ledger import PERIOD, State
from setup_cli.addons.sync.rows import MEMORY, SESSION, TRACE
from setup_cli.addons.sync.store import Store
from setup_cli.memory import marks
from setup_cli.memory.episodes import id_of_words
from setup_cli.memory.forgetting import erasing
from setup_cli.memory.forgetting.tombstones import without_passages
from setup_cli.memory.learning import rated_turns
from setup_cli.memory.learning.conclusions import OF_A_SESSION, Conclusions
from setup_cli.memory.learning.fixes import Fixes
from setup_cli.memory.model import AGENT, FIX, STATED_KINDS, SUPERSEDED, Selection, own_kind, said_at
from setup_cli.memory.sqlite.pauses import give_way
from setup_cli.memory.statements import replacing, twins
from setup_cli.memory.tasks import summaries
from setup_cli.memory.types import Episode

_AT_ONCE = 200
_SCANNED_AT_ONCE = 1_000
# Where a quotation can be: the kind of row, its table, its key and its text.
_QUOTING = (
    (MEMORY, "episodes", "id", "text"),
    (TRACE, "traces", "id", "text"),
    (SESSION, "sessions", "session", "reason"),
)


def settle(store: Store) -> None:
    """A task can leave another, so the first in this order is always done next."""
    steps: dict[str, Callable[[Store, dict[str, str]], None]] = {
        tasks.ENFORCE_PERIOD: _enforce_periods,
        tasks.ERASE_DRAWN: _erase_drawn,
        tasks.CUT_QUOTATIONS: _cut_quotations,
        tasks.FIND_REMEDIES: _find_remedies,
        tasks.CHOOSE_FIX: _choose_fixes,
        tasks.APPLY_RATING: _apply_ratings,
        tasks.COMPARE: _compare,
        tasks.REVIEW: lambda store, _: replacing.review(store.engine),
    }
    while task := next((task for task in steps if store.ledger.due(task, 1)), None):
        with store.step():
            due = store.ledger.due(task, -1 if task == tasks.CUT_QUOTATIONS else _AT_ONCE)
            for key in due:
                store.ledger.clear_due(task, key)
            steps[task](store, due)
        if task == tasks.CUT_QUOTATIONS:  # It takes many steps.
            give_way()


def _enforce(store: Store, found: list[tuple[str, str]]) -> None:
    if not found:
        return
    with summaries.following(store.engine, Selection(id="")):
        for kind, key in found:
            # What was read from a file has no state: it was there before the forgetting came.
            if row := rows.read(store.engine, kind, key):
                erasures.enforce(store, kind, key, row, store.ledger.get(kind, key) or State())


def _enforce_periods(store: Store, due: dict[str, str]) -> None:
    engine, execute = store.engine, store.engine.database.execute
    for period in filter(None, (store.ledger.get(PERIOD, key) for key in due)):
        selection = forgettings.selection_of(period, store.names)
        for kind, table, key, _ in _QUOTING:
            where, values = engine.own_private(selection) if kind == MEMORY else engine.own(selection)
            _enforce(store, [(kind, each) for (each,) in execute(f"SELECT {key} FROM {table} WHERE {where}", values)])
        where, values = engine.own(selection)
        execute(f"DELETE FROM recalls WHERE {where}", values)


def _erase_drawn(store: Store, due: dict[str, str]) -> None:
    execute, found = store.engine.database.execute, []
    for key in due:
        for column in ("version_of", "turn"):
            found += [
                (MEMORY, each)
                for (each,) in execute(f"SELECT id FROM episodes WHERE {column} <> '' AND {column} = ?", [key])
            ]
    _enforce(store, found + [(TRACE, key) for key in due])
    # Or the fix would be made again from its remedy.
    forgotten = list(store.engine.forgotten_among(list(due)))
    execute(f"DELETE FROM remedies WHERE id IN ({', '.join('?' * len(forgotten))})", forgotten)


def _cut_quotations(store: Store, due: dict[str, str]) -> None:
    """A hash is in no index, so this reads every text: a page at a time, with its place as the task's value."""
    buried = filter(None, (forgettings.tombstone(store.engine, key) for key in due))
    passages = {(each["words"], each["digest"]) for each in buried}
    part, last = min(tuple(map(int, (place or "0 0").split())) for place in due.values())
    kind, table, key, text = _QUOTING[part]
    sql = f"SELECT rowid, {key}, {text} FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT {_SCANNED_AT_ONCE}"
    page = store.engine.database.execute(sql, [last])
    _enforce(store, [(kind, name) for _, name, words in page if without_passages(words, passages) != words])
    if page or part + 1 < len(_QUOTING):
        for name in due:
            store.ledger.add_due(tasks.CUT_QUOTATIONS, name, f"{part} {page[-1][0]}" if page else f"{part + 1} 0")


def _find_remedies(store: Store, due: dict[str, str]) -> None:
    """Fixes are chosen only when every session has been read, or one that rests on two would go at the first."""
    for session in due:
        for remedy, error in Fixes(store.engine).find_remedies(session).items():
            store.ledger.add_due(tasks.CHOOSE_FIX, remedy, error)
        sql = f"SELECT 1 FROM sessions WHERE {OF_A_SESSION} AND reward IS NOT NULL"
        if store.engine.database.execute(sql, [*store.engine.key, session]):
            store.ledger.add_due(tasks.APPLY_RATING, session)


def _choose_fixes(store: Store, due: dict[str, str]) -> None:
    for key in Fixes(store.engine).rebuild(due):
        store.ledger.add_due(tasks.COMPARE, key)


def _apply_ratings(store: Store, due: dict[str, str]) -> None:
    for session in due:
        rated_turns.mark(store.engine, session)
        Conclusions(store.engine).learn(session)


def _compare(store: Store, due: dict[str, str]) -> None:
    for key in due:
        for compare in (_forget_fix_again, _drop_needless_version, _merge_twins, _replace_older, _break_ring):
            if memory := store.engine.get(key):
                compare(store, memory)


def _forget_fix_again(store: Store, memory: Episode) -> None:
    if memory["kind"] == FIX and store.forgettings.reach_fix(memory):
        erasing.erase(store.engine, Selection(id=memory["id"]))
        erasures.owe(store)


def _drop_needless_version(store: Store, memory: Episode) -> None:
    """An earlier text that has become the text again."""
    if now := store.engine.get(memory.get("version_of") or memory["id"]):
        store.engine.delete(("version_of <> '' AND version_of = ? AND text = ?", [now["id"], now["text"]]))


def _merge_twins(store: Store, memory: Episode) -> None:
    """A statement's id comes from its project's name, so one that was made on two machines can have two."""
    if memory["kind"] not in STATED_KINDS:
        return
    engine, words = store.engine, id_of_words(memory)
    where, values = engine.own(Selection())
    for test in ("wording = '' AND id = ?", "wording <> '' AND wording = ?"):
        for twin in engine.where((f"{where} AND {test}", [*values, words])):
            is_the_same = twin["id"] != memory["id"] and twin["kind"] in STATED_KINDS and id_of_words(twin) == words
            if is_the_same and rows.travels(dict(twin)) and _is_ours(store, twin):
                engine.write(twins.merged(engine, memory, twin))
                return


def _replace_older(store: Store, memory: Episode) -> None:
    """Two machines have each been given a rule, and both cannot hold."""
    for rival in replacing.contradicted_by(store.engine, memory):
        pair = marks.added_to(store.engine, [memory, rival]) if _is_ours(store, rival) else []
        if pair and not any(one["id"] in other.get("beside", ()) for one, other in (pair, pair[::-1])):
            older, newer = sorted(pair, key=lambda each: (each.get("speaker") != AGENT, said_at(each), each["id"]))
            replacing.replace(store.engine, [older], by=newer["id"])
            if older["id"] == memory["id"]:
                return


def _break_ring(store: Store, memory: Episode) -> None:
    """Two machines can each replace one rule with the other, which would leave neither."""
    ring = [memory]
    while ring[-1]["kind"] == SUPERSEDED and (heir := store.engine.get(ring[-1].get("replaced_by", ""))):
        if heir["id"] == memory["id"]:
            newest = max(ring, key=lambda each: (said_at(each), each["id"]))
            store.engine.write({**newest, "kind": own_kind(newest), "former_kind": "", "replaced_by": ""})
        if heir["id"] in (each["id"] for each in ring):
            return
        ring.append(heir)


def _is_ours(store: Store, memory: Episode) -> bool:
    """What came from other machines side by side was there side by side, or is settled by one of them."""
    state = store.ledger.get(MEMORY, memory["id"])
    return bool(state and state.is_ours)
