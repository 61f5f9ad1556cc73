"""Takes "actually, let's go with Postgres instead" as replacing the choice that the prompt before it made."""

from __future__ import annotations

import re

from setup_cli.memory import notes
from setup_cli.memory.model import BINDING_KINDS, CONVERSATION, Selection
from setup_cli.memory.statements import claims, contradictions, hearing, replacing, switches
from setup_cli.memory.writing import Writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.types import Episode


def resolved(owner: Writer, reversal: Episode) -> Episode | None:
    """Return the statement that it makes, with the one that it `replaces`. None if it reverses nothing that is kept."""
    if switch := as_a_switch(owner, reversal):
        return switch
    if not (choice := claims.choice_in(reversal["text"])):
        return None
    if choice.purpose:  # It needs no turn before it. Said in passing, it overrules no rule.
        decision: Episode = {**reversal, "kind": hearing.DECISION}
        kinds = {older["kind"] for older in replacing.contradicted_by(owner, decision)}
        return decision if kinds == {hearing.DECISION} else None
    older = _just_chosen(owner, reversal)
    if not (older and (earlier := claims.choice_in(older["text"])) and _stands_in_for(reversal, choice, earlier)):
        return None
    # In a later conversation, "Postgres instead" would not say for what.
    borrowed = f" [{earlier.purpose_as_said}]"
    text = reversal["text"] + (borrowed if re.match(claims.BORROWED, borrowed) else "")
    folder = older.get("applies_in", "")
    return {**reversal, "text": text, "kind": older["kind"], "replaces": older["id"], "applies_in": folder}


def as_a_switch(owner: Writer, statement: Episode) -> Episode | None:
    """Make a decision of it, if it gives up by name what was chosen. An order in passing overrules no rule."""
    switch = switches.switch_in(statement["text"])
    if not (switch and (switch.purpose or switch.is_settled)):
        return None
    decision: Episode = {**statement, "kind": hearing.DECISION}
    kinds = {older["kind"] for older in replacing.contradicted_by(owner, decision)}
    return decision if kinds == {hearing.DECISION} or (kinds and switch.is_settled) else None


def in_own_words(statement: Episode) -> Episode:
    """Without the purpose that it took from the statement which it replaced."""
    is_overheard = statement.get("turn") and statement["kind"] != CONVERSATION
    return {**statement, "text": re.sub(claims.BORROWED, "", statement["text"])} if is_overheard else statement


def take_back_words(owner: Writer, going: list[Episode]) -> None:
    """Before these replaced statements are forgotten, cut what their successors borrowed from them."""
    for older in going:
        for newer in owner.where(owner.own(Selection(id=older.get("replaced_by", "")))):
            owner.write(in_own_words(newer))


def _stands_in_for(reversal: Episode, choice: claims.Choice, earlier: claims.Choice) -> bool:
    claim = claims.claim_of(reversal["text"])
    if claim.rejected:
        return " ".join(claim.rejected).lower() == earlier.name
    return contradictions.are_alternatives(choice.name, earlier.name, if_unknown=claim.is_a_change)


def _just_chosen(owner: Writer, reversal: Episode) -> Episode | None:
    """The statement of the turn before, if that turn said little else which could be meant."""
    earlier = Selection(session=reversal["session"], projects=[reversal["project"]], before=reversal["created_at"])
    for turn in owner.where(owner.own(earlier.but(kinds=[CONVERSATION])), 1):
        where, values = owner.own(earlier.but(kinds=BINDING_KINDS, before=None))
        made = owner.where((f"{where} AND turn <> '' AND turn = ?", [*values, turn["id"]]))
        if len(made) == 1 and 2 * len(made[0]["text"]) >= len(notes.asked(turn["text"])):
            return made[0]
    return None
