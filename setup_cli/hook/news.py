"""The sentences of the user's notice: what was recalled, and which rules are new."""

from __future__ import annotations

import os
import time

from setup_cli.base import clock, files
from setup_cli.base.text import counted, one_line
from setup_cli.hook import recall
from setup_cli.memory.model import (
    AGENT,
    BINDING_KINDS,
    CONVERSATION,
    FILE_SESSION,
    FIX,
    STATED_KINDS,
    TEAM,
    WRONG,
    Selection,
    said_at,
)
from setup_cli.state import recall_spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.hook.faults import Faults
    from setup_cli.memory.reading import Reader
    from setup_cli.memory.types import Episode
    from setup_cli.state.situation import Situation

_NEW_FOR_SECONDS = 30 * 24 * 3600
_MOST_READ = 200
_QUOTED = 60
_SHORT_ID = 8
# An opening's records are counted, since they are much the same every time.
_COUNTED = {
    "rule": "rule",
    "recent conversation": "recent conversation",
    "project file": "filed note",
    "active task": "task",
}


def sentences(situation: Situation, faults: Faults, *, with_rules: bool) -> list[str]:
    conversation = situation.conversation
    if not (situation.readers or situation.frame.text()):
        recall.open_stores(situation, faults)
    unshown, conversation.unshown = conversation.unshown, []
    told = [(found, reason) for key, reason in unshown if (found := situation.get(key))]
    told += [(each.memory, each.reason) for each in situation.frame.written()]
    told = [(memory, reason) for memory, reason in told if reason != WRONG]
    new = _new_rules(situation) if with_rules else []
    announced = {rule["id"] for rule, _ in new}
    recalled = _of_recall([each for each in told if each[0]["id"] not in announced])
    said = [_of_rules(new), recalled, "See `memstore why`." if recalled and recall_spool.is_kept(situation) else ""]
    return [sentence for sentence in said if sentence]


def _of_recall(told: list[tuple[Episode, str]]) -> str:
    parts = []
    if others := [memory for memory, reason in told if reason not in _COUNTED]:
        more = f" and {len(others) - 1} more" if len(others) > 1 else ""
        parts.append(f"{_described(others[0])} (from {clock.age(said_at(others[0]))}){more}")
    if dates := [said_at(memory) for memory, reason in told if reason in _COUNTED]:
        reasons = [reason for _, reason in told]
        *first, last = (counted(reasons.count(each), name) for each, name in _COUNTED.items() if each in reasons)
        age = f" ({'newest ' * (len(dates) > 1)}from {clock.age(max(dates))})" if max(dates) else ""
        parts.append(" and ".join(filter(None, [", ".join(first), last])) + age)
    return f"Recalled {', '.join(parts)}." if parts else ""


def _described(memory: Episode) -> str:
    if memory["kind"] == CONVERSATION:
        from setup_cli.memory import notes

        return f"the turn {_quoted(notes.asked(memory['text']))}"
    if memory["kind"] == FIX:
        from setup_cli.memory.learning import known_fixes

        return f"the fix {_quoted(known_fixes.steps_of(memory))}"
    return _quoted(memory["text"])


def _quoted(text: str) -> str:
    text = one_line(text[: 4 * _QUOTED]).removesuffix(".")
    return f'"{text if len(text) <= _QUOTED else text[: _QUOTED - 1].rstrip() + "…"}"'


def _new_rules(situation: Situation) -> list[tuple[Episode, Reader]]:
    """The rules and decisions that the user did not store themselves, and has not been shown on this machine."""
    since = clock.stamp(time.time() - _NEW_FOR_SECONDS)
    found: dict[str, tuple[str, Reader]] = {}
    for reader in situation.readers:
        where, values = reader.own(Selection(projects=situation.names, kinds=BINDING_KINDS))
        is_unasked = f"edited_at = '' AND session NOT LIKE '{FILE_SESSION}%' AND (turn <> '' OR speaker = '{AGENT}')"
        if not reader.viewer.org and os.path.exists(situation.folders.other_machines):
            # What was overheard on another machine is announced there. It arrives without its checkout.
            is_unasked += f" AND (checkout <> '' OR speaker = '{AGENT}')"
        wanted = [("created_at", f"{where} AND {is_unasked}", values)]
        if reader.viewer.org:  # A teammate can also edit a rule, or make one by pinning.
            where, values = reader.readable(Selection(projects=situation.names, kinds=STATED_KINDS))
            is_binding = "author <> ? AND (weight > 0 OR kind = 'decision')"
            wanted.append(("changed_at", f"{where} AND {is_binding}", [*values, reader.viewer.person]))
        for date, where, values in wanted:
            sql = f"SELECT id, {date} FROM episodes WHERE {where} AND {date} > ? ORDER BY 2 DESC LIMIT {_MOST_READ}"
            found |= {key: (at, reader) for key, at in reader.database.execute(sql, [*values, since])}
    if not found or situation.event.is_unseen:
        return []
    path = situation.folders.in_data("announced.json")
    announced = files.read_json(path)
    fresh = {key: at for key, (at, _) in found.items() if announced.get(key) != at}
    if fresh:
        files.write_json(path, {key: at for key, at in announced.items() if at > since} | fresh)
    return [(rule, found[key][1]) for key in fresh if (rule := found[key][1].get(key))]


def _of_rules(new: list[tuple[Episode, Reader]]) -> str:
    own = [(rule, reader) for rule, reader in new if rule["author"] == reader.viewer.person]
    teams = [rule for rule, reader in new if rule["audience"] == TEAM and rule["author"] != reader.viewer.person]
    said = []
    if own:
        rule, reader = own[0]
        where, values = reader.own(Selection())
        older = reader.where((f"{where} AND kind = 'superseded' AND replaced_by = ?", [*values, rule["id"]]), 1)
        what = f"Kept the {_noun(rule)} {_quoted(rule['text'])}"
        what += f", in place of {_quoted(older[0]['text'])}" if older else ""
        said.append(f"{what}. Undo: `memstore forget {rule['id'][:_SHORT_ID]}`.")
        said += [f"Kept {len(own) - 1} more: `memstore list`."] if len(own) > 1 else []
    if teams:
        more = f", and {len(teams) - 1} more: `memstore list --for team`" if len(teams) > 1 else ""
        who = teams[0]["source"].partition(" (")[0][:_QUOTED]
        said.append(f"New team {_noun(teams[0])} from {who}: {_quoted(teams[0]['text'])}{more}.")
    return " ".join(said)


def _noun(rule: Episode) -> str:
    return "decision" if rule["kind"] == "decision" else "rule"
