"""The engine as one member may use it. The routes and /mcp reach memory only through here."""

from collections.abc import Iterator, Sequence

from setup_cli.memory import advice, episodes, marks, proposals
from setup_cli.memory.briefs import Briefs
from setup_cli.memory.database import Database
from setup_cli.memory.engine import Engine
from setup_cli.memory.learning.policy import Policy
from setup_cli.memory.model import CONVERSATION, ME, PROPOSED, STANDING_KINDS, STATED_KINDS, TEAM, Selection, own_kind
from setup_cli.memory.types import (
    Brief,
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
    Topic,
)
from setup_cli.server.access import Member
from setup_cli.server.errors import Refusal


class MemberMemory:
    def __init__(self, database: Database, member: Member, *, has_model: bool = False) -> None:
        self._has_model = has_model and not member.viewer.is_service
        self._engine = Engine(database, member.viewer)
        self._member = member

    @property
    def reader(self) -> Engine:
        if not self._member.may_read:
            raise Refusal(403, "forbidden", "This key may write but not read.")
        return self._engine

    def remember(self, statement: Episode) -> Kept:
        if statement["kind"] not in STATED_KINDS:
            raise Refusal(422, "invalid", f"A statement's kind is one of: {', '.join(STATED_KINDS)}.")
        source = statement["source"]
        if statement["audience"] == TEAM:  # Teammates are told who published it, whatever the client claims.
            source = f"{self._member.name} ({source[:200]})"
        # Made anew, since its id must follow from its words: a chosen one could shadow a teammate's memory.
        made = episodes.statement(
            statement["text"],
            statement["project"],
            source=source,
            kind=statement["kind"],
            audience=statement["audience"],
            origin=statement,
        )
        at, replaces = min(made["created_at"], statement["created_at"]), statement.get("replaces", "")
        session = statement["session"] if statement["audience"] == ME and not self._member.viewer.is_service else ""
        made |= {"created_at": at, "replaces": replaces, "session": session}
        if made["audience"] == TEAM and made["kind"] in STANDING_KINDS and self._needs_review():
            return proposals.propose(self._writer, made)
        return self._writer.remember(made)

    def revise(self, revision: Revision) -> Kept:
        before = self.reader.get(revision["id"])
        if before and before["audience"] == TEAM and before["author"] == self._member.viewer.person:
            is_rule = revision.get("pinned") or before.get("pinned")
            is_rule = is_rule or not {own_kind(before), revision.get("kind")}.isdisjoint(STANDING_KINDS)
            is_restored = revision.get("is_wrong") is False
            if (
                is_rule
                and (is_restored or revision.keys() & {"text", "kind", "project", "pinned"})
                and self._needs_review()
            ):
                message = "An admin reviews this team's rules, so share the new one as a memory of its own."
                raise Refusal(403, "forbidden", message)
        return self._writer.revise(revision)

    def browse(self, wanted: Filter, limit: int) -> Found:
        return self.reader.browse(wanted, limit)

    def facets(self) -> Facets:
        return self.reader.facets()

    def starting_with(self, start: str, field: str) -> list[str]:
        return self.reader.starting_with(start, field)

    def recalls(self, selection: Selection, limit: int) -> list[Recall]:
        return self.reader.recalls(selection, limit)

    def record_recalls(self, report: Report) -> None:
        self._refuse_a_service_key()
        self._writer.record_recalls(report)

    def put(self, imported: Sequence[Episode], *, even_if_forgotten: bool = False) -> dict[str, int]:
        if any(episode["kind"] == CONVERSATION or episode["session"] for episode in imported):
            self._refuse_a_service_key()
        return self._writer.put([_private(episode) for episode in imported], even_if_forgotten=even_if_forgotten)

    def move(self, move: Move) -> int:
        return self._writer.move(move)

    def capture(self, notes: Sequence[Episode], replacing: str | None = None) -> None:
        self._refuse_a_service_key()
        self._writer.capture([_private(note) for note in notes], replacing)

    def record(self, report: Report, turns: Sequence[Episode]) -> None:
        self._refuse_a_service_key()
        self._writer.record(report, [_private(turn) for turn in turns])

    def rate(self, rating: Rating) -> str | None:
        self._refuse_a_service_key()
        return self._writer.rate({**rating, "reason": episodes.clean(rating["reason"])})

    def sessions(self, selection: Selection, limit: int) -> list[Session]:
        self._refuse_a_service_key()
        return self._engine.sessions(selection, limit)

    def advice(self, query: str, projects: Sequence[str]) -> list[Episode]:
        return advice.candidates(self.reader, query, projects)

    def topics(self) -> list[Topic]:
        return self._briefs.topics()

    def brief(self, names: Sequence[str], *, refresh: bool) -> Brief:
        return self._briefs.brief(names, refresh=refresh)

    def get(self, episode_id: str) -> Episode | None:
        return self.reader.get(episode_id)

    def search(self, query: str, projects: Sequence[str] | None, limit: int) -> list[Episode]:
        return self.reader.search(query, projects, limit)

    def newest(self, selection: Selection, limit: int) -> list[Episode]:
        wrong = marks.wrong(self.reader) if selection.kinds else []
        return [each for each in self.reader.newest(selection, limit) if each["id"] not in wrong]

    def export(self, selection: Selection) -> Iterator[Episode]:
        return self.reader.export(selection)

    def count(self, selection: Selection) -> int:
        return self._engine.count(selection)

    def preview(self, selection: Selection, limit: int) -> Changes:
        return self._writer.preview(selection, limit if self._member.may_read else 0)

    def forget(self, selection: Selection) -> int:
        return self._writer.forget(selection)

    def cut(self, forgotten: ForgottenWords) -> None:
        self._refuse_a_service_key()
        self._writer.cut(forgotten)

    @property
    def _briefs(self) -> Briefs:
        reader = self.reader
        return Briefs(reader, Policy(reader.database, reader.viewer.org).schema, has_model=self._has_model)

    @property
    def _writer(self) -> Engine:
        if not self._member.may_write:
            raise Refusal(403, "forbidden", "This key may read but not write.")
        return self._engine

    def _needs_review(self) -> bool:
        viewer = self._member.viewer
        return not viewer.is_admin and Policy(self._engine.database, viewer.org).reviews_rules

    def _refuse_a_service_key(self) -> None:
        if self._member.viewer.is_service:
            raise Refusal(403, "forbidden", "A service key cannot keep sessions.")


def _private(episode: Episode) -> Episode:
    source = episodes.clean(episode["source"], "source", episodes.MAX_LABEL)
    cleaned: Episode = {**episode, "audience": ME, "text": episodes.clean(episode["text"]), "source": source}
    if cleaned.get("marked") == PROPOSED:  # Only `remember` lets an admin read a member's words.
        cleaned["marked"] = ""
    return episodes.with_origin(cleaned, cleaned)
