"""The Memory protocol against a team server. When that cannot be reached, writes wait and reads use the copy."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar, cast

from setup_cli.backends.team import copy, status
from setup_cli.backends.team.api import NotAMember, Outdated, Refused
from setup_cli.backends.team.sending import Link, WaitPolicy
from setup_cli.backends.team.writer import TeamWriter
from setup_cli.base import contexts
from setup_cli.base.errors import MemstoreError
from setup_cli.base.locks import LockBusy
from setup_cli.base.paths import Folders
from setup_cli.memory.briefs import Briefs
from setup_cli.memory.engine import Engine
from setup_cli.memory.learning.schema import Schema
from setup_cli.memory.model import GENERAL, ME, PROPOSED, STANDING_KINDS, TEAM, TRACE, Selection
from setup_cli.memory.types import (
    Brief,
    Changes,
    Episode,
    Facets,
    Filter,
    Found,
    Kept,
    Move,
    Rating,
    Recall,
    Report,
    Revision,
    Session,
    Topic,
)
from setup_cli.net.errors import SignInNeeded, Unreachable

Answer = TypeVar("Answer")

_NOT_NOW = (Unreachable, SignInNeeded, LockBusy)
_QUEUED = "It is queued, and will be sent later."
_GOES_LATER = "It is gone from this machine, and goes from the server when that can be reached."


class TeamMemory:
    def __init__(
        self, folders: Folders, team: contexts.Team, policy: WaitPolicy, notify: Callable[[str], None]
    ) -> None:
        self._folders = folders
        self._team = team
        self._link = Link(folders, team, policy)
        self._queued = TeamWriter(folders, team)
        self._notify = notify

    def remember(self, statement: Episode) -> Kept:
        kept = self._queued.remember(statement)
        is_sent = self._send() is not None
        if is_sent and statement["audience"] == TEAM and statement["kind"] in STANDING_KINDS:
            stored = self.get(statement["id"])
            if stored and stored.get("marked") == PROPOSED:
                return {"statement": stored, "replaced": []}
        return kept

    def put(self, episodes: Sequence[Episode], *, even_if_forgotten: bool = False) -> dict[str, int]:
        self._queued.put(episodes, even_if_forgotten=even_if_forgotten)
        counts = self._send()
        return {"new": len(episodes)} if counts is None else counts

    def move(self, move: Move) -> int:
        count = self.count(Selection(projects=move["projects"]))
        self._queued.move(move)
        self._send()
        return count

    def capture(self, notes: Sequence[Episode], replacing: str | None = None) -> None:
        self._queued.capture(notes, replacing)
        self._send()

    def record(self, report: Report, turns: Sequence[Episode]) -> None:
        self._queued.record(report, turns)
        self._release_reports()
        self._send()

    def record_recalls(self, report: Report) -> None:
        self._queued.record_recalls(report)

    def revise(self, revision: Revision) -> Kept:
        """Only the server knows who may change what, so this does not wait in the outbox."""
        try:
            kept: Kept = self._link.ask("revise", dict(revision))
        except _NOT_NOW as error:
            raise MemstoreError(f"{error} Nothing was changed: try again when it can be reached.") from error
        # The next hook must have it as it is now, whether or not the rest can be fetched.
        if kept["statement"]["author"] == self._team.person:
            with suppress(MemstoreError), self._queued.open_copy() as local:
                local.revise(revision)
        elif revision.get("is_wrong"):
            copy.drop(self._folders, self._team, [revision["id"]])
        places = {kept["statement"]["project"], revision.get("project", GENERAL)}
        held = copy.held_projects(self._folders, self._team)
        with suppress(*_NOT_NOW):  # The worker refreshes it too.
            self._link.exchange([names for names in held if names[0] in places] or held[-1:])
        return kept

    def browse(self, wanted: Filter, limit: int) -> Found:
        return self._read("browse", {"filter": wanted, "limit": limit}, lambda local: local.browse(wanted, limit))

    def facets(self) -> Facets:
        return self._read("facets", {}, lambda local: local.facets())

    def starting_with(self, start: str, field: str) -> list[str]:
        return self._read("complete", {"start": start, "field": field}, lambda local: local.starting_with(start, field))

    def recalls(self, selection: Selection, limit: int) -> list[Recall]:
        """The copy has all that was told on this machine. The server has what it holds itself, from every machine."""
        with self._queued.open_copy() as local:
            found = local.recalls(selection, limit)
        known = {(each["session"], each["created_at"], each["id"]) for each in found}
        theirs: list[Recall] = self._read("recalls", {"selection": vars(selection), "limit": limit}, lambda _: [])
        return found + [each for each in theirs if (each["session"], each["created_at"], each["id"]) not in known]

    def rate(self, rating: Rating) -> str | None:
        """Send or queue the rating, and refresh the copy so that the next conversation finds the lesson."""
        self._release_reports()
        try:
            session: str | None = self._link.ask("rate", dict(rating))
        except _NOT_NOW as error:
            self._queued.outbox.add("rate", dict(rating))
            self._notify(f"{error} {_QUEUED}")
            return ""
        with suppress(*_NOT_NOW):  # The worker refreshes it too.
            self._link.exchange([rating["projects"]])
        return session

    def sessions(self, selection: Selection, limit: int) -> list[Session]:
        self._release_reports()

        def none_in_the_copy(_: Engine) -> list[Session]:
            self._notify(f"Only its server can list your sessions in {self._team.name}, so they are left out.")
            return []

        found: list[Any] = self._read("sessions", {"selection": vars(selection), "limit": limit}, none_in_the_copy)
        return [cast(Session, {"subject": "", "branch": "", "turns": 0} | each) for each in found]

    def advice(self, query: str, projects: Sequence[str]) -> list[Episode]:
        body = {"query": query[:4_000], "projects": projects}
        return self._read("advice", body, lambda local: local.advice(query, projects))

    def topics(self) -> list[Topic]:
        return self._read("topics", {}, lambda local: Briefs(local, Schema(), has_model=False).topics())

    def brief(self, names: Sequence[str], *, refresh: bool) -> Brief:
        body = {"names": names, "refresh": refresh}
        return self._read(
            "brief", body, lambda local: Briefs(local, Schema(), has_model=False).brief(names, refresh=False)
        )

    def get(self, episode_id: str) -> Episode | None:
        return next(iter(self.newest(Selection(id=episode_id), 1)), None)

    def search(self, query: str, projects: Sequence[str] | None, limit: int) -> list[Episode]:
        body = {"query": query[:4_000], "projects": projects, "limit": limit}
        return self._read("search", body, lambda local: local.search(query, projects, limit))

    def newest(self, selection: Selection, limit: int) -> list[Episode]:
        body = {"selection": vars(selection), "limit": limit}
        return self._read("newest", body, lambda local: local.newest(selection, limit))

    def export(self, selection: Selection) -> Iterator[Episode]:
        """Export from the server, never from the partial copy: a backup must be whole or fail."""
        self._link.exchange()
        after = 0
        with self._link.connected() as call:
            while (page := call("export", {"selection": vars(selection), "after": after}))["episodes"]:
                yield from page["episodes"]
                after = page["last"]
        # What was still queued when its author was removed is nowhere else.
        for episode in self._queued.outbox.episodes(wherever=True):
            if selection.covers(episode) and episode["audience"] == ME and episode["kind"] != TRACE:
                yield episode

    def count(self, selection: Selection) -> int:
        def own_here(_: object) -> int:
            # Whether someone is an admin, and may forget a teammate's, only the server can say.
            return sum(
                episode["audience"] == ME or episode["author"] == self._team.person or episode["id"] in unsent
                for episode in self._queued.held_here(selection)
            )

        self._release_reports()  # They say what an agent stored in which conversation.
        waiting = self._queued.outbox.episodes(wherever=True)
        unsent = {episode["id"] for episode in waiting if selection.covers(episode) and episode["kind"] != TRACE}
        return self._read("count", {"selection": vars(selection)}, own_here) or len(unsent)

    def preview(self, selection: Selection, limit: int) -> Changes:
        self._release_reports()
        body = {"selection": vars(selection), "limit": limit}
        with suppress(Refused):
            return self._read("preview", body, lambda local: local.preview(selection, limit))
        with self._queued.open_copy() as local:
            return local.preview(selection, limit)

    def forget(self, selection: Selection) -> int:
        # The copy obeys any order, so the server first says whether this person may forget an id.
        count = self.count(selection)
        if count or selection.id is None:
            # The copy may not know which statements the server has found to be a conversation's.
            derived = self.preview(selection, limit=200)["erased"] if selection.id or selection.session else []
            self._queued.forget(selection)
            copy.drop(self._folders, self._team, [each["id"] for each in derived if each.get("turn")])
            self._send(_GOES_LATER)
        return count

    def send_cuts(self) -> None:
        """The memory is forgotten by now, so a refusal is only reported."""
        try:
            self._send(_GOES_LATER)
        except Refused as refusal:
            self._notify(f"Your conversations on the server still quote it. {refusal}")

    def _release_reports(self) -> None:
        with suppress(LockBusy, OSError):  # They go with the next exchange.
            self._link.release_reports()

    def _send(self, if_not_now: str = _QUEUED) -> dict[str, int] | None:
        refused_before = len(self._queued.outbox.refused.paths())
        try:
            counts = self._link.exchange()
        except _NOT_NOW as error:
            self._notify(f"{error} {if_not_now}")
            return None
        if reasons := status.of(self._folders, self._team).refused[refused_before:]:
            raise Refused(f"{reasons[-1]} It was set aside: see `memstore flush --help`.")
        return counts

    def _read(self, operation: str, body: dict[str, Any], from_copy: Callable[[Engine], Answer]) -> Answer:
        try:
            answer: Answer = self._link.ask(operation, body)
            return answer
        except NotAMember as error:
            self._notify(str(error))
        except Outdated as error:
            self._notify(f"{error} This is from the local copy.")
        except _NOT_NOW as error:
            has_copy = contexts.is_signed_in(self._folders, self._team)
            self._notify(f"{error} This is from the local copy of {self._team.name}." if has_copy else str(error))
        except OSError as error:  # Sending and renewing a sign-in both take a lock.
            self._notify(
                f"Nothing can be written ({error.strerror}). This is from the local copy of {self._team.name}."
            )
        with self._queued.open_copy() as local:
            return from_copy(local)
