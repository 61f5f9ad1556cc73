"""The routes behind a teammate's hooks, bridge and commands. Each answers `{"result": ...}`."""

from typing import Annotated, Any, Literal, cast

from fastapi import APIRouter, Depends
from fastapi.responses import JSONResponse
from pydantic import AfterValidator, BaseModel, Field

from setup_cli.base import clock
from setup_cli.base.text import storable
from setup_cli.memory.episodes import ID_PATTERN, MAX_LABEL, MAX_TEXT, indexable
from setup_cli.memory.model import Selection
from setup_cli.memory.types import Episode, Filter, ForgottenWords, Move, Rating, Report, Revision
from setup_cli.server.access import InOrg
from setup_cli.server.errors import Refusal
from setup_cli.server.member_memory import MemberMemory
from setup_cli.server.removed_members import MineEvenIfRemoved
from setup_cli.server.state import AppState, Db

router = APIRouter(prefix="/api/orgs/{org}/memory")

_INDEXABLE = AfterValidator(lambda name: indexable(storable(name), "name of a project, session or kind"))
Label = Annotated[str, Field(max_length=MAX_LABEL), AfterValidator(storable)]
Name = Annotated[str, Field(min_length=1), _INDEXABLE]
Names = Annotated[list[Name], Field(min_length=1, max_length=100)]
Moment = Annotated[str, Field(max_length=40), AfterValidator(lambda text: text and clock.parse(text))]
Limit = Annotated[int, Field(ge=1, le=10_000)]
AnyId = Annotated[str, Field(pattern=f"^({ID_PATTERN.pattern})?$")]
Seq = Annotated[int, Field(ge=0, lt=2**63)]


class EpisodeIn(BaseModel):
    id: Annotated[str, Field(pattern=f"^{ID_PATTERN.pattern}$")]
    text: Annotated[str, Field(min_length=1, max_length=MAX_TEXT)]
    kind: Name
    source: Label
    session: Annotated[str, _INDEXABLE] = ""
    audience: Literal["me", "team"] = "me"
    project: Name
    created_at: Moment = ""
    changed_at: Moment = ""
    checkout: Label = ""
    worktree: Label = ""
    branch: Label = ""
    folder: Label = ""
    agent: Label = ""
    speaker: Literal["", "person", "agent", "script"] = ""
    turn: AnyId = ""
    said_in: Annotated[str, _INDEXABLE] = ""
    replaces: AnyId = ""
    replaced_by: AnyId = ""
    former_kind: Label = ""
    applies_in: Label = ""
    rated: Literal["", "bad"] = ""
    edited_at: Moment = ""
    version_of: AnyId = ""
    marked: Literal["", "wrong", "proposed"] = ""
    pinned: bool = False


class Episodes(BaseModel):
    episodes: Annotated[list[EpisodeIn], Field(max_length=500)]

    def each(self) -> "list[Episode]":
        return [cast("Episode", {**episode.model_dump(), "author": ""}) for episode in self.episodes]


class Imported(Episodes):
    even_if_forgotten: bool = False


class MoveIn(BaseModel):
    projects: Names
    into: Name
    checkout: Label = ""
    sessions: Annotated[list[Name], Field(max_length=10_000)] = []
    ids: Annotated[list[AnyId], Field(max_length=10_000)] = []


class Captured(Episodes):
    replacing: Name | None = None


class RecallIn(BaseModel):
    id: AnyId
    created_at: Moment
    event: Annotated[Label, Field(max_length=40)]
    reason: Annotated[Label, Field(max_length=40)]
    size: Annotated[int, Field(ge=0, le=1_000_000)]


class ReportIn(BaseModel):
    session: Name
    harness: Label
    project: Name
    at: Moment
    served: Annotated[list[Name], Field(max_length=100)] = []
    has_ended: bool = False
    checkout: Label = ""
    recalls: Annotated[list[RecallIn], Field(max_length=1_000)] = []


class Recorded(Episodes):
    report: ReportIn


class RatingIn(BaseModel):
    session: Name | None
    projects: Names
    reward: Annotated[float, Field(ge=-1, le=1)]
    reason: Label = ""
    at: Moment


# A misspelt condition must not widen what is forgotten.
class SelectionIn(BaseModel, extra="forbid"):
    id: Label | None = None
    session: Name | None = None
    projects: Names | None = None
    kinds: Names | None = None
    before: Moment | None = None


class Selected(BaseModel):
    selection: SelectionIn
    limit: Limit = 20
    after: Seq = 0

    def chosen(self) -> Selection:
        return Selection(**self.selection.model_dump())

    def to_forget(self) -> Selection:
        selection = self.chosen()
        if not selection.id and (selection.kinds or not (selection.session or selection.projects or selection.before)):
            raise Refusal(422, "invalid", "Say what to forget: an id, a session, projects or a date.")
        return selection


class WordsIn(BaseModel, extra="forbid"):
    words: Annotated[int, Field(ge=1, le=MAX_TEXT)]
    digest: Annotated[str, Field(pattern="^[0-9a-f]{34}$")]
    session: Annotated[str, _INDEXABLE]
    said_at: Moment
    until: Moment


class Query(BaseModel):
    query: Annotated[str, Field(max_length=MAX_TEXT), AfterValidator(storable)]
    projects: Names | None = None
    limit: Limit = 10


class RevisionIn(BaseModel, extra="forbid"):
    id: AnyId
    text: Annotated[str, Field(max_length=MAX_TEXT)] | None = None
    kind: Name | None = None
    project: Name | None = None
    checkout: Label | None = None
    pinned: bool | None = None
    is_wrong: bool | None = None
    is_confirmed: bool | None = None
    beside: AnyId | None = None
    has_left: bool | None = None


class FilterIn(BaseModel, extra="forbid"):
    projects: Annotated[list[Name], Field(max_length=100)] | None = None
    kinds: Names | None = None
    audience: Literal["me", "team"] | None = None
    agents: Names | None = None
    session: Name | None = None
    since: Moment | None = None
    before: Moment | None = None
    words: Label | None = None
    are_rules: bool | None = None
    marked: Literal["wrong", "proposed"] | None = None
    ids: Annotated[list[AnyId], Field(max_length=500)] | None = None
    replaced_by: AnyId | None = None
    for_an_agent: bool | None = None


class Filtered(BaseModel):
    filter: FilterIn
    limit: Limit = 20


class Start(BaseModel):
    start: Label
    field: Literal["id", "session"]


class Projects(BaseModel):
    projects: Names


class BriefIn(BaseModel):
    names: Names
    refresh: bool = False


class Seqs(BaseModel):
    seqs: Annotated[list[Seq], Field(max_length=500)]


async def _memory(member: InOrg, db: Db, state: AppState) -> MemberMemory:
    return MemberMemory(db, member, has_model=state.config.model is not None)


Mine = Annotated[MemberMemory, Depends(_memory)]


@router.post("/remember")
def remember(body: Episodes, memory: Mine) -> JSONResponse:
    for statement in body.each():
        memory.remember(statement)
    return _answer(len(body.episodes))


@router.post("/put")
def put(body: Imported, memory: Mine) -> JSONResponse:
    return _answer(memory.put(body.each(), even_if_forgotten=body.even_if_forgotten))


@router.post("/move")
def move(body: MoveIn, memory: Mine) -> JSONResponse:
    return _answer(memory.move(cast("Move", body.model_dump())))


@router.post("/capture")
def capture(body: Captured, memory: Mine) -> JSONResponse:
    memory.capture(body.each(), body.replacing)
    return _answer(None)


@router.post("/record")
def record(body: Recorded, memory: Mine) -> JSONResponse:
    memory.record(cast("Report", body.report.model_dump()), body.each())
    return _answer(None)


@router.post("/rate")
def rate(body: RatingIn, memory: Mine) -> JSONResponse:
    return _answer(memory.rate(cast("Rating", body.model_dump())))


@router.post("/sessions")
def sessions(body: Selected, memory: Mine) -> JSONResponse:
    return _answer(
        memory.sessions(Selection(session=body.selection.session, projects=body.selection.projects), body.limit)
    )


@router.post("/advice")
def advice(body: Query, memory: Mine) -> JSONResponse:
    return _answer(memory.advice(body.query, body.projects or []))


@router.post("/topics")
def topics(memory: Mine) -> JSONResponse:
    return _answer(memory.topics())


@router.post("/brief")
def brief(body: BriefIn, memory: Mine) -> JSONResponse:
    return _answer(memory.brief(body.names, refresh=body.refresh))


@router.post("/search")
def search(body: Query, memory: Mine) -> JSONResponse:
    return _answer(memory.search(body.query, body.projects, body.limit))


@router.post("/newest")
def newest(body: Selected, memory: Mine) -> JSONResponse:
    return _answer(memory.newest(body.chosen(), body.limit))


@router.post("/browse")
def browse(body: Filtered, memory: Mine) -> JSONResponse:
    return _answer(memory.browse(cast("Filter", body.filter.model_dump(exclude_none=True)), body.limit))


@router.post("/facets")
def facets(memory: Mine) -> JSONResponse:
    return _answer(memory.facets())


@router.post("/complete")
def complete(body: Start, memory: Mine) -> JSONResponse:
    return _answer(memory.starting_with(body.start, body.field))


@router.post("/revise")
def revise(body: RevisionIn, memory: Mine) -> JSONResponse:
    return _answer(memory.revise(cast("Revision", body.model_dump(exclude_none=True))))


@router.post("/recalls")
def recalls(body: Selected, memory: Mine) -> JSONResponse:
    return _answer(memory.recalls(Selection(id=body.selection.id, session=body.selection.session), body.limit))


@router.post("/export")
def export(body: Selected, memory: MineEvenIfRemoved) -> JSONResponse:
    episodes, last = memory.reader.page(body.chosen(), after=body.after)
    return _answer({"episodes": episodes, "last": last})


@router.post("/count")
def count(body: Selected, memory: MineEvenIfRemoved) -> JSONResponse:
    return _answer(memory.count(body.chosen()))


@router.post("/preview")
def preview(body: Selected, memory: MineEvenIfRemoved) -> JSONResponse:
    return _answer(memory.preview(body.to_forget(), body.limit))


@router.post("/forget")
def forget(body: Selected, memory: MineEvenIfRemoved) -> JSONResponse:
    return _answer(memory.forget(body.to_forget()))


@router.post("/cut")
def cut(body: WordsIn, memory: MineEvenIfRemoved) -> JSONResponse:
    memory.cut(cast("ForgottenWords", body.model_dump()))
    return _answer(None)


@router.post("/manifest")
def manifest(body: Projects, memory: Mine) -> JSONResponse:
    return _answer(memory.reader.manifest(body.projects))


@router.post("/fetch")
def fetch(body: Seqs, memory: Mine) -> JSONResponse:
    return _answer(memory.reader.at(body.seqs))


def _answer(result: Any) -> JSONResponse:
    return JSONResponse({"result": result})
