"""The rules that a conversation is told, and news of those that are added or replaced while it runs."""

from __future__ import annotations

import time
from zlib import crc32

from setup_cli.base import clock
from setup_cli.base.text import counted, shorten
from setup_cli.hosts import events
from setup_cli.memory import rules as stored_rules
from setup_cli.memory.frame import Recalled, Section, entry, inert
from setup_cli.memory.model import SUPERSEDED, WRONG, Selection
from setup_cli.memory.reading import latest_write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.frame import Sections
    from setup_cli.memory.reading import Reader
    from setup_cli.state.situation import Situation

CORRECTED = "corrected"
_REPLACED_LATELY_SECONDS = 2 * 24 * 3600


def rules(situation: Situation, skip: set[str]) -> Sections:
    for reader in situation.readers:
        _catch_up(situation, reader)
    found = stored_rules.read(situation.readers, situation.names, situation.origin.get("folder", ""), situation.marked)
    return found.sections(situation.frame.room * stored_rules.SHARE, skip=skip)


def new_rules(situation: Situation) -> Sections:
    """Those that were stored since the conversation was last told any, except by itself."""
    found = [
        rule
        for reader in situation.readers
        if (seen := _catch_up(situation, reader)) is not None
        for rule in situation.marked(stored_rules.written_since(reader, situation.names, seen))
    ]
    if not found:
        return
    # The news of a replacement has quoted its successor.
    told = {*situation.told(), *(record.memory.get("replaced_by") for record in situation.frame.told)}
    folder, session = situation.origin.get("folder", ""), situation.event.session
    fresh = [
        (1, rule)
        for rule in found
        if rule["id"] not in told and rule["session"] != session and stored_rules.bears_on(rule, folder)
        if not situation.has_loaded(rule)
    ]
    yield from stored_rules.Rules(fresh).sections(situation.frame.room * stored_rules.SHARE, are_new=True)


def count_of_replaced_rules(situation: Situation) -> Sections:
    """Say only how many were replaced, since an opening must not hold their words."""
    if found := [record for record, _ in _replaced_lately(situation)]:
        older = counted(len(found), "older rule was", "older rules were")
        yield f"{older} replaced lately: see `memstore list --kind superseded`."
        yield Section("", found)


def corrections(situation: Situation) -> Sections:
    """News of the memories that it was told, and that have been corrected or marked since. Ask before `rules`."""
    conversation = situation.conversation
    changed: set[str] = set()
    for reader in situation.readers:
        if seen := conversation.rules_until.get(" ".join(reader.key)):
            sql = "SELECT id, version_of FROM episodes WHERE seq > ? AND version_of || marked <> ''"
            changed.update(of or key for key, of in reader.database.execute(sql, [seen]))
    # By id, the last that it was told of each. A mark ends with the id.
    last = {mark.rpartition(" ")[2]: mark for mark in (*conversation.advice, *conversation.told)}
    for key in (key for key, mark in last.items() if key in changed or mark.startswith(WRONG)):
        yield from _correction(situation, key, last[key])


def _correction(situation: Situation, key: str, last_mark: str) -> Sections:
    for reader in situation.readers:
        where, values = reader.own(Selection())
        rows = reader.newest(Selection(id=key), 1)
        rows += reader.where((f"{where} AND version_of <> '' AND version_of = ? AND marked <> ''", [*values, key]))
        if now := next((each for each in rows if each.get("marked") == WRONG), None):
            line = inert(f'The user has marked this as wrong, so do not rely on it: "{shorten(now["text"], 200)}"')
            record, heading = Recalled({**now, "id": key}, WRONG, line, mark=f"{WRONG} {key}"), ""
        elif now := next((each for each in rows if each["kind"] != SUPERSEDED), None):
            mark = f"{CORRECTED} {crc32(now['text'].encode())} {key}"
            record, heading = Recalled(now, CORRECTED, entry(now, 1_000), mark=mark), "Corrected since you were told:"
        else:
            continue
        yield Section(heading, [record] if record.mark != last_mark else [])
        return


def replaced_rules(situation: Situation) -> Sections:
    """Tell a conversation under way, which may have been given the old rule."""
    for older, reader in _replaced_lately(situation):
        if older.mark not in situation.conversation.told:
            if newer := reader.get(older.memory["replaced_by"]):
                # Where the host shows no notice, the agent is the only way to the user.
                lead = "The rule" if situation.host.events.NOTICE_AT else "Tell the user, in a line, that"
                quoted = (shorten(each["text"], 300) for each in (older.memory, newer))
                yield inert('{} "{}" has been replaced by "{}".'.format(lead, *quoted))
            yield Section("", [older])


def _catch_up(situation: Situation, reader: Reader) -> int | None:
    """Note the store's latest write, and return the one noted before. None if nothing has been written since."""
    noted, store = situation.conversation.rules_until, " ".join(reader.key)
    seen, latest = noted.get(store, 0), latest_write(reader.database)
    if situation.event.delivery == events.SURELY:
        noted[store] = latest
    return None if latest == seen else seen


def _replaced_lately(situation: Situation) -> list[tuple[Recalled, Reader]]:
    lately, found = clock.stamp(time.time() - _REPLACED_LATELY_SECONDS), {}
    for reader in situation.readers:
        where, values = reader.own(Selection(projects=situation.names, kinds=[SUPERSEDED]))
        where += " AND replaced_by <> '' AND version_of || '' = '' AND changed_at > ?"
        for older in reader.where((where, [*values, lately]), 20):
            found[older["id"]] = (Recalled(older, "replaced", "", mark=f"replaced {older['id']}"), reader)
    return list(found.values())
