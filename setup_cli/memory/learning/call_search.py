"""Finds commands and errors for an explicit search. They are in traces alone, which no hook reads."""

import re
from collections.abc import Iterator, Sequence

from setup_cli.base.projects import names
from setup_cli.base.text import shorten
from setup_cli.memory import notes
from setup_cli.memory.forgetting.tombstones import GAP
from setup_cli.memory.learning import commands, errors, known_fixes, traces
from setup_cli.memory.model import FIX, GENERAL, Selection
from setup_cli.memory.reading import Reader
from setup_cli.memory.search.terms import Terms
from setup_cli.memory.types import Episode

_MOST_FOUND = 3
_TURNS_SEARCHED = 10_000
_TURNS_READ = 200
_MOST_WORDS = 20
_SHARE_OF_QUERY = 0.75
_WORD = re.compile(r"[^\W_]+")


def added_to(
    found: list[Episode], reader: Reader, query: str, projects: Sequence[str] | None, limit: int
) -> list[Episode]:
    """Add the latest turns whose calls hold most of the query. Each shows that call, and none repeats another's."""
    words = [word for word in dict.fromkeys(_WORD.findall(query.lower())) if Terms(word).size()][:_MOST_WORDS]
    known = {_identity(known_fixes.error_of(each["text"])) for each in found if each["kind"] == FIX}
    by_id = {each["id"]: each for each in found}
    # Not above the best memory, which was ranked with more care.
    score = round(0.9 * max((each["score"] for each in found), default=1), 3)
    added: set[str] = set()
    for turn_id, call in _matching(reader, words, projects) if words else ():
        identity = _identity(call.result) if call.failed else " ".join(map(" ".join, commands.parts(call.arguments)))
        if identity in known or turn_id in added or not (turn := by_id.get(turn_id) or reader.get(turn_id)):
            continue
        known.add(identity)
        added.add(turn_id)
        line = f"Ran: `{call.arguments}`" + (f", which failed with: {call.result}" if call.failed else "")
        # A result is shown shortened, with its start and its end.
        text = turn["text"] if turn_id in by_id else f"Asked: {shorten(notes.asked(turn['text']), 100)}"
        by_id[turn_id] = {**turn, "text": f"{text}\n{line}", "score": max(turn.get("score", 0), score)}
        if len(added) == _MOST_FOUND:
            break
    return sorted(by_id.values(), key=lambda each: -each["score"])[:limit] if added else found


def _matching(reader: Reader, words: list[str], projects: Sequence[str] | None) -> Iterator[tuple[str, traces.Call]]:
    needed = len(words) * _SHARE_OF_QUERY
    for _, turn_id, text in _likely_traces(reader, words, needed, projects):
        calls = [call for call in traces.read([text]).calls if call.tool == traces.SHELL and call.arguments != GAP]
        for call in sorted(calls, key=lambda call: not call.failed):
            if call.failed or not commands.only_looks(call.arguments):
                its_own = _WORD.findall(f"{call.arguments} {call.result if call.failed else ''}".lower())
                if sum(any(_is_form_of(each, word) for each in its_own) for word in words) >= needed:
                    yield turn_id, call


def _likely_traces(
    reader: Reader, words: list[str], needed: float, projects: Sequence[str] | None
) -> list[tuple[str, ...]]:
    """The date, id and text of the latest that have enough of the words after the start of a command."""
    # SQLite folds only the case of ASCII.
    patterns = [f"%called shell: %{word if word.isascii() else ''}%" for word in words]
    # A match lacks few words, so it has one of the longest. That test alone rules most traces out.
    longest = sorted(patterns, key=len, reverse=True)[: int(len(words) - needed) + 1]
    held = " + ".join(["CASE WHEN lower(text) LIKE ? THEN 1 ELSE 0 END"] * len(words))
    is_match = f"({' OR '.join(['lower(text) LIKE ?'] * len(longest))}) AND {held} >= {needed}"
    found = []
    for latest, values in _latest_traces(reader, projects):
        sql = f"SELECT * FROM ({latest}) AS latest WHERE {is_match} ORDER BY created_at DESC LIMIT {_TURNS_READ}"
        found += reader.database.execute(sql, [*values, *longest, *patterns])
    return sorted(found, key=lambda row: row[0], reverse=True)[:_TURNS_READ]


def _latest_traces(reader: Reader, projects: Sequence[str] | None) -> Iterator[tuple[str, Sequence[object]]]:
    """Queries and their values. One for each project, since the index has only one project's traces in order."""
    select, in_order = "SELECT created_at, id, text FROM traces", f"ORDER BY created_at DESC LIMIT {_TURNS_SEARCHED}"
    if projects is None:  # These have to be sorted, which must not read their texts.
        where, values = reader.own(Selection())
        yield f"{select} WHERE seq IN (SELECT seq FROM traces WHERE {where} {in_order})", values
        return
    for project in names.one_at_a_time([name for name in projects if name != GENERAL]):
        where, values = reader.own(Selection(projects=project))
        yield f"{select} WHERE {where} {in_order}", values


def _is_form_of(found: str, wanted: str) -> bool:
    return found == wanted or ((len(wanted) > 3 or not wanted.isascii()) and wanted in found)


def _identity(error: str) -> str:
    return " ".join(sorted(errors.signature(error))) or error
