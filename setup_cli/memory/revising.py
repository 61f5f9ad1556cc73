"""Applies a person's change to one memory. Its id stays. The caller holds the transaction."""

from setup_cli.base import clock
from setup_cli.base.errors import MemstoreError
from setup_cli.memory import episodes, marks, project_moves
from setup_cli.memory.forgetting import erasure_flags
from setup_cli.memory.learning import known_fixes
from setup_cli.memory.model import (
    ADVICE_KINDS,
    AGENT,
    CONVERSATION,
    FILE_SESSION,
    FIX,
    GENERAL,
    PERSON,
    PROPOSED,
    STATED_KINDS,
    SUGGESTION,
    SUMMARY,
    SUPERSEDED,
    TASK,
    WRONG,
    Selection,
    own_kind,
)
from setup_cli.memory.statements import agreement, replacing, suggestions
from setup_cli.memory.tasks import summaries
from setup_cli.memory.types import Episode, Kept, Revision
from setup_cli.memory.writing import Writer

_OF_WHAT_IT_SAYS = ("text", "kind", "project", "pinned")


def revise(owner: Writer, revision: Revision) -> Kept:
    if not (before := owner.get(revision["id"])):
        raise MemstoreError(f"No memory has the id {revision['id']}. It may just have been forgotten.")
    if revision.keys() & _OF_WHAT_IT_SAYS and (reason := why_fixed(before, owner.viewer.person)):
        raise MemstoreError(reason)
    if "is_wrong" in revision and (reason := _why_not_marked(before)):
        raise MemstoreError(reason)
    if other := revision.get("beside"):
        marks.add(owner, before["id"], marks.BESIDE, other)
    if before["author"] != owner.viewer.person:
        return {"statement": _mark_a_teammates(owner, before, revision), "replaced": []}
    if revision.get("has_left"):
        _delete_with_versions(owner, before)
        return {"statement": before, "replaced": []}
    after = _revised(before, revision)
    replaced = _store(owner, before, after) if after != before else []
    return {"statement": owner.get(before["id"]) or after, "replaced": replaced}


def why_fixed(memory: Episode, person: str | None = None) -> str:
    """Why its words, kind and place cannot be changed, with what to do instead. Empty if they can."""
    if person is not None and memory["author"] != person:
        return "That memory is the team's. Only its author can change it, but you can mark it wrong for yourself."
    if memory["session"].startswith(FILE_SESSION):
        return f"That memory is read from {memory['source']}. Change it there, and the next conversation has it."
    if own_kind(memory) in (TASK, SUMMARY):
        return "That memory belongs to a task. `memstore task --help` shows how to change one."
    if memory["kind"] == SUPERSEDED and memory.get("marked") != WRONG:
        return f"That memory has been replaced by {memory.get('replaced_by') or 'a newer one'}. Change that one."
    return ""


def is_a_statement(memory: Episode) -> bool:
    """Only a statement can have another kind, place or a pin. The rest belongs to the conversation that left it."""
    return own_kind(memory) not in (CONVERSATION, *ADVICE_KINDS)


def _why_not_marked(memory: Episode) -> str:
    if memory["kind"] == TASK:
        return "A task cannot be marked wrong. Close it with `memstore task`, or forget it."
    if memory.get("marked") == PROPOSED:
        return "That rule waits for an admin. To withdraw it, forget it."
    if memory["kind"] == SUPERSEDED and (memory.get("version_of") or not memory.get("marked")):
        return f"No agent is told that memory: it has been replaced by {memory.get('replaced_by') or 'a newer one'}."
    return ""


def _revised(before: Episode, revision: Revision) -> Episode:
    after = before.copy()
    if "text" in revision and (text := _checked_text(before, revision["text"])) != before["text"]:
        after |= {"text": text, "edited_at": clock.now()}
        if before.get("speaker") == AGENT and is_a_statement(before):
            after["speaker"] = PERSON
    is_wrong = revision.get("is_wrong", before.get("marked") == WRONG and after["text"] == before["text"])
    if before.get("marked") == WRONG:
        after |= {"kind": own_kind(before), "former_kind": "", "marked": ""}
    after = _placed(after, revision)
    if revision.get("is_confirmed"):
        after["edited_at"] = clock.now()
    if is_wrong and after["kind"] != SUPERSEDED:
        after = {**replacing.superseded(after, by=""), "marked": WRONG}
    return {name: value for name, value in after.items() if value or name in before}  # type: ignore[return-value]


def _checked_text(before: Episode, given: str) -> str:
    if not (text := episodes.clean(given.replace("\r\n", "\n"))):
        raise MemstoreError("The text is empty, or all private, so nothing was changed. To be rid of it, forget it.")
    if own_kind(before) == FIX and not (known_fixes.error_of(text) and known_fixes.steps_of({**before, "text": text})):
        raise MemstoreError('A fix needs its "failed with: " and its line "Fixed by: ". Nothing was changed.')
    return text


def _placed(memory: Episode, revision: Revision) -> Episode:
    """With the revision's kind, project and pin."""
    kind, project = revision.get("kind", memory["kind"]), revision.get("project", memory["project"])
    is_pinned = revision.get("pinned", bool(memory.get("pinned")))
    if (kind, project, is_pinned) == (memory["kind"], memory["project"], bool(memory.get("pinned"))):
        return memory
    if not is_a_statement(memory):
        raise MemstoreError(
            f"A {memory['kind']} belongs to its session, so only its text can change. "
            "To keep what it says in another way, use `memstore remember`."
        )
    if kind not in STATED_KINDS and (kind != memory["kind"] or is_pinned):
        raise MemstoreError(f"Give it one of these kinds: {', '.join(STATED_KINDS)}. Nothing was changed.")
    placed: Episode = {**memory, "kind": kind, "project": project, "pinned": is_pinned}
    if project != memory["project"]:
        checkout = "" if project == GENERAL else revision.get("checkout", "")
        placed |= {"said_in": "", "applies_in": "", "checkout": checkout}
    if memory["kind"] == SUGGESTION != kind:
        placed["edited_at"] = clock.now()
    return placed


def _store(owner: Writer, before: Episode, after: Episode) -> list[Episode]:
    """Write it, keep its earlier text, and return the statements that it now replaces."""
    if after["kind"] != SUPERSEDED and (after["text"], after["project"]) != (before["text"], before["project"]):
        _refuse_a_duplicate(owner, after)
    if all(before[name] == after[name] for name in ("text", "kind", "project")):
        project_moves.rewrite(owner, after, is_revision=True)
        return []
    # A summary that quotes what is wrong loses that line.
    is_withdrawn = after["text"] != before["text"] or after["kind"] == SUPERSEDED
    with summaries.following(owner, Selection(id=before["id"] if is_withdrawn else "")):
        if after["text"] != before["text"]:
            marks.clear_wrong(owner, owner.own(Selection(id=before["id"])))
        with agreement.recounting(owner, owner.own(Selection(id=before["id"]))):
            owner.write(after, is_revision=True)
        _keep_versions(owner, before, after)
    suggestions.drop_settled(owner, after)
    replaced = replacing.contradicted_by(owner, after) if after.get("marked") != PROPOSED else []
    replacing.replace(owner, replaced, by=after["id"])
    replacing.release(owner, before, after)
    replacing.review(owner)
    if not owner.viewer.org:
        erasure_flags.note(owner.database)
    return replaced


def _refuse_a_duplicate(owner: Writer, after: Episode) -> None:
    known = owner.find_duplicate(after)
    if known and known["id"] != after["id"] and known["kind"] in STATED_KINDS:
        raise MemstoreError(f"{known['id']} says that already, so nothing was changed. Forget one of the two.")


def _keep_versions(owner: Writer, before: Episode, after: Episode) -> None:
    """An earlier text counts as replaced, so that the turns which said it are not recalled in its place."""
    for version in _versions(owner, before):
        if version["text"] == after["text"]:  # The edit is undone.
            owner.delete(owner.own(Selection(id=version["id"])))
        elif version["project"] != after["project"]:
            owner.write({**version, "project": after["project"], "checkout": after.get("checkout", "")})
    if after["text"] != before["text"]:
        version = replacing.superseded(before, by=before["id"])
        version |= {"id": episodes.stable_id(before["id"], before["text"]), "version_of": before["id"], "pinned": False}
        version |= {"project": after["project"], "checkout": after.get("checkout", ""), "changed_at": clock.now()}
        owner.write(version, is_revision=True)


def _versions(owner: Writer, memory: Episode) -> list[Episode]:
    where, values = owner.own(Selection())
    return owner.where((f"{where} AND version_of <> '' AND version_of = ?", [*values, memory["id"]]))


def _delete_with_versions(owner: Writer, memory: Episode) -> None:
    with agreement.recounting(owner, owner.own(Selection(id=memory["id"]))):
        for each in (*_versions(owner, memory), memory):
            owner.delete(owner.own(Selection(id=each["id"])))
    erasure_flags.owe(owner.database)


def _mark_a_teammates(owner: Writer, memory: Episode, revision: Revision) -> Episode:
    if revision.get("is_confirmed") or revision.get("has_left"):
        raise MemstoreError(why_fixed(memory, owner.viewer.person))
    if "is_wrong" in revision and memory["kind"] == SUPERSEDED:
        raise MemstoreError("Its author has withdrawn that memory, so no agent is told it.")
    if "is_wrong" in revision:
        marks.set_wrong(owner, memory, is_wrong=revision["is_wrong"])
    return marks.added_to(owner, [memory])[0]
