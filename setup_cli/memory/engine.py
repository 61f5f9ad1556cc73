"""The engine: the Memory protocol over a SQL database. `Reader` is its reading half.

A worker starts for each turn and mostly needs only `capture` and `record`, so the rest import what they use.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from setup_cli.base.errors import CannotWrite
from setup_cli.base.text import shorten
from setup_cli.memory import advice, recalls
from setup_cli.memory.episodes import id_of_words
from setup_cli.memory.forgetting import derivations
from setup_cli.memory.forgetting.tombstones import GAP, Tombstones
from setup_cli.memory.learning.sessions import Sessions
from setup_cli.memory.model import (
    AGENT,
    BINDING_KINDS,
    CONVERSATION,
    FILE_SESSION,
    ME,
    PERSON,
    STATED_KINDS,
    SUGGESTION,
    SUPERSEDED,
    TEAM,
    Selection,
    is_corrected,
)
from setup_cli.memory.notes import Note
from setup_cli.memory.reading import UNLIMITED
from setup_cli.memory.statements import agreement
from setup_cli.memory.writing import Writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.types import (
        Changes,
        Episode,
        Facets,
        Filter,
        ForgottenWords,
        Found,
        Kept,
        Move,
        Rating,
        Recall,
        Report,
        Revision,
        Session,
    )

_MAX_CHECKOUTS = 20
_MAX_FOUND_TURN = 6_000


class Engine(Writer):
    def remember(self, statement: Episode) -> Kept:
        with self.transaction():
            kept = self.keep(statement)
            stored = kept["statement"]
            if self.viewer.org and stored["audience"] == ME and not (self.viewer.is_service or is_corrected(stored)):
                agreement.vote(self.database, self.viewer, self.write(stored), stored)
        return kept

    def keep(self, statement: Episode) -> Kept:
        """`remember` with no vote and no transaction, as the local copy of a team needs it."""
        from setup_cli.memory.statements import replacing, suggestions

        self.tombstones().lift(statement["id"])
        published = self.get(statement["id"]) if statement["audience"] == TEAM else None
        # A teammate may have published these very words.
        if published and published["kind"] != SUPERSEDED and id_of_words(published) == statement["id"]:
            return {"statement": published, "replaced": []}
        known = self.find_duplicate(statement)
        if known and is_corrected(known) and statement.get("speaker") == AGENT:  # It may have been told these words.
            return {"statement": known, "replaced": []}
        named = self.where(self.own(Selection(id=statement.get("replaces", ""), kinds=STATED_KINDS)))
        is_standing = known and known["kind"] not in (SUPERSEDED, SUGGESTION)
        if known and is_standing and statement.get("speaker") == AGENT != known.get("speaker"):
            statement = {**known, "checkout": statement.get("checkout", "")}  # The user's stays the user's.
        statement = self._merged_with(known, suggestions.accepting(self, statement, known))
        suggestions.drop_settled(self, statement)
        found = {each["id"]: each for each in (*named, *replacing.contradicted_by(self, statement))}
        replaced = [each for each in found.values() if each["id"] != statement["id"]]
        replacing.replace(self, replaced, by=statement["id"])
        agreement.write(self, statement)
        return {"statement": self.where(self.own(Selection(id=statement["id"])))[0], "replaced": replaced}

    def put(self, episodes: Sequence[Episode], *, even_if_forgotten: bool = False) -> dict[str, int]:
        counts = {"new": 0, "forgotten": 0}
        with self.transaction():
            tombstones = self.tombstones()
            tombstones.correct_for_the_clock()
            for episode in episodes:
                known = self.get(episode["id"])
                # Words that are here already are not cut: their tombstone may have come with an import.
                is_spared = even_if_forgotten or (known and known["text"] == episode["text"])
                kept = episode if is_spared else unforgotten(episode, tombstones, is_here=bool(known))
                if not kept:
                    counts["forgotten"] += 1
                    continue
                tombstones.lift(kept["id"])
                counts["new"] += not known
                if not (known and _is_newer_than_import(known, kept)):
                    agreement.write(self, kept)
        return counts

    def capture(self, notes: Sequence[Episode], replacing: str | None = None) -> None:
        with self.transaction():
            tombstones = self.tombstones()
            tombstones.correct_for_the_clock()
            for note in notes:
                if kept := unforgotten(note, tombstones):
                    if note["kind"] != CONVERSATION and replacing is None:
                        self._capture_heard(kept)
                    else:
                        agreement.write(self, kept)
            if replacing:
                self.drop_all_but(Selection(session=replacing), {note["id"] for note in notes})

    def record(self, report: Report, turns: Sequence[Episode]) -> None:
        with self.transaction():
            Sessions(self).record(report, turns)
            recalls.add(self, report)

    def record_recalls(self, report: Report) -> None:
        with self.transaction():
            recalls.add(self, report)

    def recalls(self, selection: Selection, limit: int) -> list[Recall]:
        return recalls.newest(self, selection, limit)

    def browse(self, wanted: Filter, limit: int) -> Found:
        from setup_cli.memory import browsing

        return browsing.browse(self, wanted, limit)

    def facets(self) -> Facets:
        from setup_cli.memory import browsing

        return browsing.facets(self)

    def starting_with(self, start: str, field: str) -> list[str]:
        from setup_cli.memory import browsing

        return browsing.starting_with(self, start, field)

    def revise(self, revision: Revision) -> Kept:
        from setup_cli.memory import revising

        with self.transaction():
            kept = revising.revise(self, revision)
        self._wipe_deleted_text()
        return kept

    def rate(self, rating: Rating) -> str | None:
        with self.transaction():
            return Sessions(self).rate(rating)

    def sessions(self, selection: Selection, limit: int) -> list[Session]:
        with suppress(CannotWrite), self.transaction():
            Sessions(self).end_idle()
        return Sessions(self).newest(selection, limit)

    def search(self, query: str, projects: Sequence[str] | None, limit: int) -> list[Episode]:
        from setup_cli.memory import marks
        from setup_cli.memory.follow_ups import FollowUps
        from setup_cli.memory.learning import call_search

        wrong, follow_ups = marks.wrong(self), FollowUps(self)
        found = [
            follow_ups.added_to(each) for each in super().search(query, projects, limit) if each["id"] not in wrong
        ]
        # Some hosts give the agent every field of every result. `get` has the whole plan.
        found = [
            {**each, "text": shorten(each["text"], _MAX_FOUND_TURN)}
            if each["kind"] == CONVERSATION and Note(each["text"]).plan
            else each
            for each in found
        ]
        return call_search.added_to(found, self, query, projects, limit)

    def advice(self, query: str, projects: Sequence[str]) -> list[Episode]:
        return advice.candidates(self, query, projects)

    def count(self, selection: Selection) -> int:
        from setup_cli.memory.forgetting import erasing

        return erasing.count(self, selection)

    def preview(self, selection: Selection, limit: int) -> Changes:
        from setup_cli.memory.forgetting import previews

        return previews.preview(self, selection, limit)

    def forget(self, selection: Selection) -> int:
        from setup_cli.memory.forgetting import erasing

        with self.transaction():
            count = erasing.erase(self, selection)
        self._wipe_deleted_text()
        return count

    def cut(self, forgotten: ForgottenWords, text: str = "") -> None:
        from setup_cli.memory.forgetting import erasing

        erasing.cut(self, forgotten, text, self.transaction)
        self._wipe_deleted_text()

    def move(self, move: Move, most: int = UNLIMITED) -> int:
        from setup_cli.memory import project_moves

        with self.transaction():
            return project_moves.move(self, move, most)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.database.transaction():
            # A retry can reach another replica while the first try is still running.
            self.lock()
            yield
            derivations.sweep(self)

    def is_outdated(self, statement: Episode) -> bool:
        from setup_cli.memory.statements import replacing

        return replacing.prevailing(statement, replacing.contradicted_by(self, statement)) is not None

    def _wipe_deleted_text(self) -> None:
        from setup_cli.memory.forgetting import erasure_flags

        if not erasure_flags.is_put_off(self.viewer.org):
            erasure_flags.finish(self.database)

    def _merged_with(self, known: Episode | None, statement: Episode) -> Episode:
        if not known or known.get("version_of"):  # An earlier text stays in its memory's history.
            return {**statement, "id": self.free_id(statement["id"])}
        checkouts = dict.fromkeys(f"{known.get('checkout', '')} {statement.get('checkout', '')}".split())
        return {**statement, "id": known["id"], "checkout": " ".join(list(checkouts)[-_MAX_CHECKOUTS:])}

    def _capture_heard(self, heard: Episode) -> None:
        """A suggestion and a reversal mean more or less, by what was said before them."""
        from setup_cli.memory.statements import hearing, reversals, suggestions

        statement: Episode | None = heard
        if heard["kind"] == SUGGESTION:
            statement = suggestions.weighed(self, heard)
        elif heard["kind"] == hearing.REVERSAL:
            statement = None if self.get(heard["id"]) else reversals.resolved(self, heard)
        if statement:
            self._capture_statement(statement)

    def _capture_statement(self, statement: Episode) -> None:
        """Store a statement from a conversation. It may be known, or older than one that contradicts it."""
        from setup_cli.memory.statements import replacing, suggestions

        same = self.get(statement["id"])  # A memory read from a file has an id of its own.
        is_same = same and (same["project"], same["text"]) == (statement["project"], statement["text"])
        known = same if is_same else self.find_duplicate(statement)
        if GAP in statement["text"] or (known and known["session"].startswith(FILE_SESSION)):
            return
        if known and not _is_raised_by(known, statement):
            if not is_corrected(known):
                self._merge_repeat(known, statement)
            return
        self.tombstones().lift(statement["id"])
        statement = self._merged_with(known, statement)
        suggestions.drop_settled(self, statement)
        named = self.where(self.own(Selection(id=statement.get("replaces", ""), kinds=BINDING_KINDS)))
        contradicted = [*named, *replacing.contradicted_by(self, statement)]
        if stronger := replacing.prevailing(statement, contradicted):
            statement = replacing.superseded(statement, by=stronger["id"])
        else:
            replacing.replace(self, contradicted, by=statement["id"])
        agreement.write(self, statement)

    def _merge_repeat(self, known: Episode, statement: Episode) -> None:
        """Add the checkout to a known statement, and make it the user's if the user has now said it."""
        from setup_cli.memory import project_moves

        changed = self._merged_with(known, {**known, "checkout": statement.get("checkout", "")})
        if statement.get("speaker") == PERSON:
            changed["speaker"] = PERSON
        project_moves.rewrite(self, changed)


def unforgotten(note: Episode, tombstones: Tombstones, *, is_here: bool = False) -> Episode | None:
    """Cut out forgotten passages; None if all is forgotten. A note that `is_here` skips the check of the whole."""
    may_quote = note["kind"] not in STATED_KINDS or note["session"].startswith(FILE_SESSION) or not is_here
    text = tombstones.cut(note) if may_quote else note["text"]
    if (not is_here and tombstones.cover(note)) or (GAP in text and not text.replace(GAP, "").strip(" .?!")):
        return None
    return {**note, "text": text}


def _is_raised_by(known: Episode, statement: Episode) -> bool:
    """Whether saying it again makes a rule of a suggestion, or brings back what was replaced."""
    if is_corrected(known):
        return statement["created_at"] > known["changed_at"] and statement.get("speaker") != AGENT
    if known["kind"] == SUPERSEDED:
        return statement["created_at"] > known["created_at"]
    return known["kind"] == SUGGESTION != statement["kind"]


def _is_newer_than_import(known: Episode, imported: Episode) -> bool:
    """Whether to keep `known`: an old export must not undo a later publishing, replacement, move or edit."""
    has_changed_since = known.get("changed_at", "") > (imported.get("changed_at") or imported["created_at"] or "9")
    is_same = known["text"] == imported["text"] or known.get("edited_at", "") > imported.get("edited_at", "")
    return known["audience"] != imported["audience"] or (has_changed_since and is_same)
