"""Forgetting in one database: the memories themselves, what was drawn from them, and where they are quoted."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from setup_cli.base.projects import names
from setup_cli.base.text import one_line
from setup_cli.memory import marks, notes, recalls
from setup_cli.memory.database import Index
from setup_cli.memory.episodes import id_of_words, stable_id
from setup_cli.memory.forgetting import derivations, erasure_flags, fix_traces, quoting_traces
from setup_cli.memory.forgetting.tombstones import Passage, Tombstones, passage, passage_of, quotes
from setup_cli.memory.learning.sessions import Sessions
from setup_cli.memory.model import (
    BY_A_MODEL,
    CONVERSATION,
    FIX,
    GENERAL,
    ME,
    PERSON,
    STANDING_KINDS,
    STATED_KINDS,
    SUGGESTION,
    SUMMARY,
    SUPERSEDED,
    WRONG,
    Selection,
    Viewer,
    is_corrected,
    own_kind,
)
from setup_cli.memory.reading import UNLIMITED, Reader
from setup_cli.memory.retractions import Retraction
from setup_cli.memory.search import terms
from setup_cli.memory.statements import agreement, replacing, reversals, stated
from setup_cli.memory.tasks import record, summaries
from setup_cli.memory.types import Episode, ForgottenWords
from setup_cli.memory.writing import Writer

Transaction = Callable[[], AbstractContextManager[None]]
_MOST_REPEATS = 200
_RARE = 200


def count(owner: Writer, selection: Selection) -> int:
    """How many memories would go. Their earlier texts do not count, unless one is named."""
    where, values = owner.removable(selection)
    return owner.count_where((f"{where} AND (version_of || '' = '' OR id = ?)", [*values, selection.id or ""]))


def erase(owner: Writer, selection: Selection, *, is_preview: bool = False) -> int:
    """Forget the selected memories, and return their number. The caller holds the transaction."""
    database, removable = owner.database, owner.removable(selection)
    with summaries.following(owner, selection) as cut_summaries:
        _spare_what_was_said_again(owner, selection)
        erased = count(owner, selection)
        named = named_by(owner, selection)
        had_recalls = recalls.forget(owner, selection, removable, named)
        marks.forget(owner, removable)
        for each in filter(is_corrected, owner.where(removable) if selection.id else ()):
            _cut_repeats(owner, each)
        replaced = owner.where((f"{removable[0]} AND kind = '{SUPERSEDED}'", removable[1]))
        reversals.take_back_words(owner, replaced)
        replacing.relink(owner, replaced)
        if selection.id is None:
            owner.tombstones().bury_all(selection, removable)
        with agreement.recounting(owner, removable):
            owner.delete(removable)
        for each in named:
            Tombstones(database, Viewer(owner.viewer.org, each["author"])).bury(each)
            derivations.drop_citing(owner, each["id"])
        for fix in [each for each in named if (each["id"], each["kind"]) == (selection.id, FIX)]:
            named += fix_traces.erase(owner, fix)
        for text in dict.fromkeys(each["text"] for each in named):
            _cut_quotations(owner, _may_hold(owner, text), passage(text))
        had_traces = Sessions(owner).forget(selection, named, is_preview=is_preview)
        _remove_from_tasks(owner, selection)
        derivations.sweep(owner)  # Now, so that summaries lose what it takes.
        replacing.review(owner)
    if erased or had_traces or cut_summaries or had_recalls:
        erasure_flags.owe(database)
    if not owner.viewer.org:
        erasure_flags.note(database)
    return erased


def named_by(owner: Writer, selection: Selection) -> list[Episode]:
    """The memory that an id names and its earlier texts, whose words go from other memories too."""
    named = owner.where(owner.removable(selection)) if selection.id else []
    return [reversals.in_own_words(_unmarked(each)) for each in named]


def quoting(owner: Writer, forgotten: ForgottenWords, text: str = "") -> list[Episode]:
    """The owner's memories that quote it. A hash is in no index, so without the `text` this reads them all."""
    candidates = _may_hold(owner, text) if text else owner.export(Selection())
    return [note for note in candidates if may_quote(note) and quotes(note, forgotten)]


def cut(owner: Writer, forgotten: ForgottenWords, text: str, transaction: Transaction) -> None:
    """Cut a general memory of another store from all memories and traces. If it fails, the caller tries again."""
    key = stable_id(forgotten["digest"], forgotten["session"])
    with transaction():
        owner.tombstones().bury_words(key, forgotten)
    # The search can be slow, so no writer waits for it. The tombstone cuts what they store meanwhile.
    ids = [each["id"] for each in quoting(owner, forgotten, text)]
    traces = quoting_traces.find(owner, {passage_of(forgotten): text})
    with transaction():
        with summaries.following(owner, Selection(id=key)):
            _cut_quotations(owner, [note for each in ids for note in owner.where(owner.own(Selection(id=each)))])
            had_traces = Sessions(owner).cut(traces)
        if ids or had_traces:
            erasure_flags.owe(owner.database)
            if not owner.viewer.org:
                erasure_flags.note(owner.database)


def _unmarked(memory: Episode) -> Episode:
    """A fix that was marked wrong has to be forgotten as a fix."""
    return {**memory, "kind": own_kind(memory)} if memory.get("marked") == WRONG else memory


def _spare_what_was_said_again(owner: Writer, selection: Selection) -> None:
    """Refile each statement under a surviving turn that repeats it: it goes only with the last such turn."""
    where, values = owner.removable(selection)
    if _is_of_whole_projects(selection):  # Only a general one can have been made outside them.
        where += f" AND project = '{GENERAL}'"
    for statement in owner.where((f"{where} AND turn <> '' AND speaker = '{PERSON}'", values)):
        is_named = selection.id in (statement["id"], statement.get("version_of", statement["id"]))
        turns = [] if is_named else _memories_holding(owner, statement["text"])
        again = [(each, kind) for each in turns if not selection.covers(each) and (kind := _heard_as(each, statement))]
        if again:
            turn = again[0][0]
            moved: Episode = {
                **statement,
                "turn": turn["id"],
                "session": turn["session"],
                "created_at": turn["created_at"],
            }
            if statement.get("said_in"):
                moved |= {"said_in": turn["project"], "checkout": turn.get("checkout", "")}
            is_unsure = {(each["session"], kind) for each, kind in again} == {(turn["session"], SUGGESTION)}
            if is_unsure and statement["kind"] in STANDING_KINDS:  # Only its repetition had made it a rule.
                moved["kind"] = SUGGESTION
            owner.write(moved)


def _heard_as(turn: Episode, statement: Episode) -> str | None:
    """The kind with which the turn makes this very statement, if it does."""
    if turn["kind"] != CONVERSATION or turn.get("speaker", PERSON) != PERSON:
        return None
    asked, folder = notes.asked(turn["text"]), turn.get("folder", "")
    made = stated.statements(asked, turn["project"], source="", session="", at="", folder=folder)
    return next((each["kind"] for each in made if id_of_words(each) == id_of_words(statement)), None)


def _is_of_whole_projects(selection: Selection) -> bool:
    return selection.projects is not None and selection.session is None and selection.before is None


def _cut_repeats(owner: Writer, older: Episode) -> None:
    """Only this row has kept its wrong words out of the turns that repeat them, so now they go from those for good."""
    retraction = Retraction(older, owner)
    projects = None if older["project"] == GENERAL else [older["project"]]
    for found in Reader.search(owner, older["text"], projects, _MOST_REPEATS):
        is_earlier = found["author"] == owner.viewer.person and found["created_at"] <= older["changed_at"]
        is_a_turn = found["kind"] == CONVERSATION and found["id"] != older.get("version_of")
        if is_earlier and is_a_turn and one_line(older["text"]) not in found["text"] and retraction.is_said_in(found):
            owner.write({**found, "text": retraction.taken_out_of(found["text"])})


def _cut_quotations(owner: Writer, candidates: Sequence[Episode], just_buried: Passage | None = None) -> None:
    """Cut the texts that are buried already from those of these memories that may quote them."""
    tombstones = owner.tombstones()
    for note in filter(may_quote, candidates):
        owner.write({**note, "text": tombstones.cut(note, just_buried)})


def _may_hold(owner: Writer, text: str) -> list[Episode]:
    # A turn that was marked wrong, or its text from before an edit, is in no index.
    return [*_memories_holding(owner, text), *owner.of_rare_kind(SUPERSEDED)]


def may_quote(note: Episode) -> bool:
    is_edited_advice = bool(note.get("edited_at")) and own_kind(note) not in STATED_KINDS
    return own_kind(note) in (CONVERSATION, SUMMARY) or BY_A_MODEL in note["source"] or is_edited_advice


def _memories_holding(owner: Writer, text: str) -> list[Episode]:
    """The owner's memories that may hold these words, oldest first."""
    scopes = owner.scopes([ME], [None])
    longest_words = sorted(terms.of_any_quotation(text), key=lambda forms: len(forms[0]))[-6:]
    found = owner.at(_holding_all(owner.database, longest_words, scopes)) if longest_words else []
    own = [each for each in found if each["author"] == owner.viewer.person]
    return sorted(own, key=lambda each: each["created_at"])


def _holding_all(index: Index, words: Sequence[tuple[str, ...]], scopes: Sequence[str]) -> list[int]:
    """The episodes that hold each word in one of its forms. A common word is looked up only in a rare one's holders."""

    def holders(forms: tuple[str, ...], limit: int) -> set[int]:
        return {seq for form in forms for seq in index.newest_holding(form, scopes, limit)}

    seqs = min((holders(forms, _RARE) for forms in words), key=len)
    if len(seqs) >= _RARE:
        return sorted(set.intersection(*(holders(forms, UNLIMITED) for forms in words)))
    for forms in words:
        seqs = {seq for form in forms for seq in index.which_hold(form, sorted(seqs))}
    return sorted(seqs)


def _remove_from_tasks(owner: Writer, selection: Selection) -> None:
    """Remove a forgotten project's name from the tasks that remain."""
    if selection.projects and _is_of_whole_projects(selection):
        for task in record.stored_in(owner):
            task.projects = [name for name in task.projects if not names.hold(selection.projects, name, task.checkout)]
            owner.write(task.episode())
