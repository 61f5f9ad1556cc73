"""The rules that a conversation is told, and news of those that are added or replaced while it runs."""

from __future__ import annotations

import time

from setup_cli.base import clock
from setup_cli.base.text import shorten
from setup_cli.hosts import events
from setup_cli.memory import rules as stored_rules
from setup_cli.memory.frame import Recalled, Section, inert, recalled
from setup_cli.memory.model import SUPERSEDED, Selection, is_corrected

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.frame import Sections
    from setup_cli.memory.reading import Reader
    from setup_cli.memory.types import Episode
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


def has_news(situation: Situation) -> bool:
    """Whether any store has changed since the conversation was last told its rules."""
    seen = situation.conversation.rules_until
    return any(stored_rules.latest_write(each) != seen.get(" ".join(each.key), 0) for each in situation.readers)


def count_of_replaced_rules(situation: Situation) -> Sections:
    """Say only how many were replaced, since an opening must not hold their words."""
    found = [record for record, _ in _replaced_lately(situation)]
    if count := sum(not is_corrected(record.memory) for record in found):
        yield f"{count} older rule(s) were replaced lately: `memstore list --kind superseded` shows them."
    yield Section("", found)


def replaced_rules(situation: Situation) -> Sections:
    """Tell a conversation under way, which may have been given the old rule, or a memory since corrected."""
    for older, reader in _replaced_lately(situation):
        if older.mark not in situation.conversation.told:
            newer = reader.get(older.memory.get("replaced_by", ""))
            if is_corrected(older.memory):
                yield from _correction(situation, older.memory, newer)
            elif newer:
                # Where the host shows no notice, the agent is the only way to the user.
                lead = "The rule" if situation.host.events.NOTICE_AT else "Tell the user, in a line, that"
                quoted = (shorten(each["text"], 300) for each in (older.memory, newer))
                yield inert('{} "{}" has been replaced by "{}".'.format(lead, *quoted))
            yield Section("", [older])


def _correction(situation: Situation, older: Episode, newer: Episode | None) -> Sections:
    told = {mark.rpartition(" ")[2] for mark in (*situation.conversation.told, *situation.conversation.advice)}
    if (older.get("version_of") or older["id"]) not in told:
        return
    if not newer:
        yield inert(f'The user has marked this as wrong, so do not rely on it: "{shorten(older["text"], 200)}"')
    elif newer["kind"] != SUPERSEDED and all(each.memory["id"] != newer["id"] for each in situation.frame.told):
        yield Section("The user has corrected what you were told. It now reads:", recalled([newer], CORRECTED, 1_000))


def _catch_up(situation: Situation, reader: Reader) -> int | None:
    """Note the store's latest write, and return the one noted before. None if nothing has been written since."""
    noted, store = situation.conversation.rules_until, " ".join(reader.key)
    seen, latest = noted.get(store, 0), stored_rules.latest_write(reader)
    if situation.event.delivery == events.SURELY:
        noted[store] = latest
    return None if latest == seen else seen


def _replaced_lately(situation: Situation) -> list[tuple[Recalled, Reader]]:
    lately, found = clock.stamp(time.time() - _REPLACED_LATELY_SECONDS), {}
    for reader in situation.readers:
        where, values = reader.readable(Selection(projects=situation.names, kinds=[SUPERSEDED]))
        where += " AND (version_of || marked <> '' OR (replaced_by <> '' AND author = ?)) AND changed_at > ?"
        for older in reader.where((where, [*values, reader.viewer.person, lately]), 20):
            found[older["id"]] = (Recalled(older, "replaced", "", mark=f"replaced {older['id']}"), reader)
    return list(found.values())
