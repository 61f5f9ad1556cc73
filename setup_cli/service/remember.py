"""Keeps a statement that a person or an agent has asked to keep."""

from __future__ import annotations

from typing import TYPE_CHECKING

from setup_cli.base.errors import MemstoreError
from setup_cli.memory import episodes
from setup_cli.memory.episodes import MAY_BE_AN_ID
from setup_cli.memory.model import AGENT, GENERAL, SUGGESTION, TEAM, is_corrected
from setup_cli.memory.statements import corrections, hearing
from setup_cli.memory.types import Episode, Kept, Memory
from setup_cli.service import ids

if TYPE_CHECKING:
    from setup_cli.service.agent_limits.limits import Limits

# Anything shorter could as well be a word, or a number to keep.


def remember(
    memory: Memory, statement: Episode, limits: Limits | None, *, general: bool | None, replaces: str
) -> tuple[Kept, list[str]]:
    """Store a statement, within an agent's limits if given. Also return remarks on what those changed."""
    remarks: list[str] = []
    replaces = ids.of_memory(memory, replaces)
    statement = _suggestion_named(memory, statement, limits) or statement
    if limits:
        from setup_cli.service.agent_limits import statements

        statement, remarks = statements.admitted(limits, memory, statement, general=general, replaces=replaces.strip())
    else:
        statement = corrections.placed(statement, was_asked_for=True) if general is None else statement
        statement["replaces"] = replaces.strip()
    kept = memory.remember({**statement, "session": ""} if statement["audience"] == TEAM else statement)
    if is_corrected(kept["statement"]):
        raise MemstoreError(
            "Nothing was stored: the user has corrected those words, or marked them wrong. "
            "If they do hold, the user can say so with `memstore remember` in a terminal of their own."
        )
    return kept, remarks


def _suggestion_named(memory: Memory, statement: Episode, limits: Limits | None) -> Episode | None:
    """If the text is only a suggestion's id, return the statement with that suggestion's words and place."""
    named = memory.get(ids.of_memory(memory, statement["text"])) if MAY_BE_AN_ID.fullmatch(statement["text"]) else None
    if not named or named["kind"] != SUGGESTION:
        return None
    if statement["project"] not in (named["project"], GENERAL) or (limits and not limits.shows(named)):
        raise MemstoreError("Nothing was stored: that suggestion is another project's. Accept it in that project.")
    accepted: Episode = {**statement, "text": named["text"]}
    if statement["kind"] == "note":
        accepted["kind"] = hearing.PREFERENCE
    if statement["project"] != GENERAL and (folder := named.get("applies_in")):
        accepted["applies_in"] = folder
    return {**accepted, "id": episodes.id_of_words(accepted)}


def attributed_to_agent(limits: Limits, memory: Memory, statement: Episode) -> Episode:
    from setup_cli.service import reported_sessions
    from setup_cli.service.agent_limits import statements

    name = limits.caller.name
    session = limits.caller.session or reported_sessions.only_one_in(memory, limits.project, name)
    source = episodes.clean(statements.source(limits, statement["source"]), "source", episodes.MAX_LABEL)
    return {**statement, "source": source, "session": session, "agent": name, "speaker": AGENT}
