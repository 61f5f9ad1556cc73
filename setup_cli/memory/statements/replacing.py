"""Replaces a statement with a newer one, and restores it. The caller holds the transaction."""

from __future__ import annotations

from collections.abc import Iterable

from setup_cli.base import clock
from setup_cli.memory.model import (
    AGENT,
    BINDING_KINDS,
    CORRECTION,
    FILE_SESSION,
    GENERAL,
    STANDING_KINDS,
    SUPERSEDED,
    Selection,
    own_kind,
)
from setup_cli.memory.statements import agreement, contradictions
from setup_cli.memory.writing import Writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.types import Episode

# Two notes or facts can both be true.
_MAX_WEIGHED = 2_000


def contradicted_by(owner: Writer, statement: Episode) -> list[Episode]:
    """Find the owner's rules and decisions that it contradicts in its project."""
    if statement["kind"] not in BINDING_KINDS:
        return []
    projects = [statement["project"], *filter(None, [statement.get("said_in")])]
    others = owner.where(owner.own(Selection(projects=projects, kinds=BINDING_KINDS)), _MAX_WEIGHED)
    return [other for other in others if other["id"] != statement["id"] and _contradict(statement, other)]


def conflict(one: Episode, other: Episode) -> bool:
    """Whether both cannot hold. A folder's rule may be an exception to the project's, or to another folder's."""
    newer, older = (other, one) if other["created_at"] > one["created_at"] else (one, other)
    is_in_one_place = one.get("applies_in", "") == other.get("applies_in", "")
    return is_in_one_place and contradictions.are_certain(newer["text"], older["text"])


def prevailing(statement: Episode, contradicted: Iterable[Episode]) -> Episode | None:
    """Return the contradicted rule, if any, that wins over a captured statement."""
    now = clock.now()  # A date that is still to come was given by a clock that was ahead.
    for other in contradicted:
        is_newer = statement["created_at"] < other["created_at"] <= now
        if is_newer or (statement.get("speaker") == AGENT != other.get("speaker")):
            return other
    return None


def superseded(older: Episode, *, by: str) -> Episode:
    return {**older, "kind": SUPERSEDED, "former_kind": own_kind(older), "replaced_by": by, "marked": ""}


def replace(owner: Writer, older: Iterable[Episode], *, by: str) -> None:
    for each in older:
        agreement.write(owner, superseded(each, by=by))


def relink(owner: Writer, going: Iterable[Episode]) -> None:
    """Before these go, point what they replaced at their successors: what the user replaced stays so."""
    for middle in going:  # Newest first, and each is read again: its successor may be going too.
        successor = (owner.get(middle["id"]) or middle).get("replaced_by", "")
        where, values = owner.own(Selection())
        where += f" AND kind = '{SUPERSEDED}'"
        if heir := owner.get(successor):
            for older in owner.where(
                (f"{where} AND replaced_by = ? AND version_of || '' = ''", [*values, middle["id"]])
            ):
                if not (_contradict(middle, older) and _contradict(heir, middle)):
                    _set_successor(owner, older, successor)


def release(owner: Writer, before: Episode, after: Episode) -> None:
    """After a change to a statement, let `review` bring back what it no longer replaces."""
    for older in owner.of_rare_kind(SUPERSEDED):
        if older.get("replaced_by") == before["id"] and not older.get("version_of"):
            has_ceased = _contradict(before, older) and not _contradict(after, older)
            if has_ceased or after["kind"] == SUPERSEDED:
                _set_successor(owner, older, "")


def review(owner: Writer) -> None:
    """Bring back each statement whose replacement is gone, is elsewhere or was never certain. The newest go first."""
    for older in _all_superseded(owner):
        newer = owner.get(older["replaced_by"]) if older.get("replaced_by") else None
        if older.get("version_of") and not newer:  # An earlier text goes with its memory.
            owner.delete(owner.own(Selection(id=older["id"])))
        if (
            older.get("version_of")
            or older.get("marked")
            or (newer and newer["project"] in (older["project"], GENERAL))
        ):
            continue
        back: Episode = {**older, "kind": older.get("former_kind") or _kind_of(older), "former_kind": ""}
        rules = owner.where(owner.own(Selection(projects=[older["project"], GENERAL], kinds=BINDING_KINDS)))
        later = (rule for rule in reversed(rules) if rule["created_at"] >= older["created_at"])
        rival = next((rule for rule in later if _reaches(rule, older) and _contradict(rule, older)), None)
        if rival:
            _set_successor(owner, {**older, "former_kind": back["kind"]}, rival["id"])
        else:
            owner.write({**back, "replaced_by": ""})


def _set_successor(owner: Writer, older: Episode, successor: str) -> None:
    """Update the row in place: it stays replaced, so copies need not hear of a change."""
    where, values = owner.own(Selection(id=older["id"]))
    sql = f"UPDATE episodes SET replaced_by = ?, former_kind = ? WHERE {where}"
    owner.database.execute(sql, [successor, older.get("former_kind", ""), *values])


def _all_superseded(owner: Writer) -> list[Episode]:
    """Leave out memories read from a file: the file marks those as replaced, so we never restore them."""
    return [each for each in owner.of_rare_kind(SUPERSEDED) if not each["session"].startswith(FILE_SESSION)]


def _reaches(rule: Episode, older: Episode) -> bool:
    return older["project"] in (rule["project"], rule.get("said_in"))


def _contradict(statement: Episode, other: Episode) -> bool:
    is_ours_to_replace = other["audience"] == statement["audience"] and not other["session"].startswith(FILE_SESSION)
    return is_ours_to_replace and conflict(statement, other)


def _kind_of(older: Episode) -> str:
    """Guess the kind of a statement that was replaced before `former_kind` existed."""
    is_objection = older["text"].lower().startswith(("no,", "nope,", "wrong", "that's wrong", "correction"))
    return CORRECTION if is_objection else STANDING_KINDS[0]
