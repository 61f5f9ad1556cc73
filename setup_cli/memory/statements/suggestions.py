"""A suggestion waits until it is repeated, accepted or contradicted. The caller holds the transaction."""

from __future__ import annotations

import re
from collections.abc import Sequence

from setup_cli.memory import notes
from setup_cli.memory.model import BINDING_KINDS, GENERAL, ME, SUGGESTION, Selection
from setup_cli.memory.statements import claims, hearing, replacing, reversals
from setup_cli.memory.writing import Writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.types import Episode

_CHOICES = (SUGGESTION, *BINDING_KINDS)
_MOST_COMPARED = 500
_IDENTIFIER = re.compile(r"\d|[_/.]\w|^-")


def weighed(owner: Writer, suggestion: Episode) -> Episode | None:
    """Return it as it is to be stored: a rule if another conversation said the same, and None if it adds nothing."""
    if decision := reversals.as_a_switch(owner, suggestion):
        return decision
    for other in _beside(owner, suggestion, _CHOICES):
        if are_alike(suggestion["text"], other["text"]):
            is_repeat = other["kind"] == SUGGESTION and _is_said_anew(owner, suggestion, other)
            return {**suggestion, "kind": hearing.PREFERENCE} if is_repeat else None
        if other["created_at"] > suggestion["created_at"] and replacing.conflict(other, suggestion):
            return None
    return suggestion


def accepting(owner: Writer, statement: Episode, known: Episode | None) -> Episode:
    """Make a rule of a note that has a suggestion's words, or is to replace one. Its wording gave it no kind."""
    named = owner.get(statement.get("replaces", ""))
    is_accepted = statement["kind"] == "note" and any(each and each["kind"] == SUGGESTION for each in (known, named))
    return {**statement, "kind": hearing.PREFERENCE} if is_accepted else statement


def drop_settled(owner: Writer, statement: Episode) -> None:
    """Delete the suggestions that a statement names, repeats or contradicts. Their turns still hold the words."""
    is_a_choice = statement["kind"] in _CHOICES
    settled = [
        other["id"]
        for other in (_beside(owner, statement, [SUGGESTION]) if is_a_choice else ())
        if are_alike(statement["text"], other["text"])
        or (other["created_at"] <= statement["created_at"] and replacing.conflict(statement, other))
    ]
    for key in {*settled, statement.get("replaces", "")} - {statement["id"], ""}:
        owner.delete(owner.own(Selection(id=key, kinds=[SUGGESTION])))


def are_alike(one: str, other: str) -> bool:
    """Whether two statements ask for the same, in nearly the same words."""
    first, second = claims.claim_of(one), claims.claim_of(other)
    if first.forbids != second.forbids:
        return False
    mine, theirs = _stems(first), _stems(second)
    if first.rejected and second.rejected and _stem(first.rejected[0]) != _stem(second.rejected[0]):
        return False
    shorter, longer = sorted((mine, theirs), key=len)
    # A word may be added, and none changed or moved: "tabs" for "spaces" is another rule.
    remaining = iter(longer)
    added = [word for word in longer if word not in shorter]
    is_contained = all(word in remaining for word in shorter) and not any(map(_IDENTIFIER.search, added))
    return len(shorter) > 1 and is_contained and len(shorter) >= 0.6 * len(longer)


def _stems(claim: claims.Claim) -> list[str]:
    """After a prohibition and a comma comes what to do in its place, which people leave out the second time."""
    pauses = (count for count, word in enumerate(claim.words, start=1) if claim.forbids and word.endswith(","))
    return [_stem(word) for word in claim.words[: next(pauses, None)]]


def _stem(word: str) -> str:
    """Let "stop adding emojis" be "don't add an emoji"."""
    word = word.lower().strip(",;")
    return word if _IDENTIFIER.search(word) else re.sub(r"(.)\1$", r"\1", re.sub(r"(?<=\w\w)(?:ing|es|s|e)$", "", word))


def _beside(owner: Writer, statement: Episode, kinds: Sequence[str]) -> list[Episode]:
    projects = list({statement["project"], statement.get("said_in") or GENERAL})
    where, values = owner.own(Selection(projects=projects, kinds=kinds))
    condition = (f"{where} AND audience = ? AND applies_in = ?", [*values, ME, statement.get("applies_in", "")])
    return owner.where(condition, _MOST_COMPARED)


def _is_said_anew(owner: Writer, one: Episode, other: Episode) -> bool:
    """False in one conversation, in a fork of it, and when a whole task is given again, as to a second agent."""
    if one["session"] == other["session"] or one["created_at"] == other["created_at"]:
        return False
    turns = (owner.get(each.get("turn", "")) for each in (one, other))
    first, second = (notes.asked(turn["text"]) if turn else "" for turn in turns)
    return first != second or len(first) < 1.5 * len(one["text"])
