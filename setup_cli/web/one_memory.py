"""The page of one memory, and the changes that a person can make to it."""

from starlette.responses import Response

from setup_cli.base.errors import MemstoreError
from setup_cli.memory import episodes, revising
from setup_cli.memory.episodes import ID_PATTERN
from setup_cli.memory.model import GENERAL, ME, PERSON, PROPOSED, STATED_KINDS, TEAM, own_kind
from setup_cli.memory.types import Episode, Revision
from setup_cli.service import details
from setup_cli.web.memories import project_choices
from setup_cli.web.visit import ALL_PROJECTS, Visit

# By the value of a button: the change, and what is said after it.
_MARKS: dict[str, tuple[dict[str, object], str]] = {
    "pin": ({"pinned": True}, "pinned"),
    "unpin": ({"pinned": False}, "unpinned"),
    "wrong": ({"is_wrong": True}, "wrong"),
    "right": ({"is_wrong": False}, "right"),
    "accept": ({"kind": "preference"}, "accepted"),
    "confirm": ({"is_confirmed": True}, "confirmed"),
    "beside": ({}, "settled"),
}


class NotFound(MemstoreError):
    status = 404


def show(visit: Visit, problem: str = "") -> Response:
    memory = _named(visit)
    is_own = visit.owns(memory)
    return visit.show(
        "memory.html",
        400 if problem else 200,
        **details.of(visit.place.memory, memory),
        problem=problem,
        text_was=episodes.stable_id(memory["text"].replace("\r\n", "\n").strip()),
        why_fixed=revising.why_fixed(memory, memory["author"] if is_own else "another"),
        may_forget=is_own or visit.place.is_admin or visit.place.is_local,
        projects=project_choices(visit, visit.place.memory.facets()),
    )


def save(visit: Visit) -> Response:
    """Only what the form changed is sent, so that an old tab does not undo what was done in another."""
    memory = _named(visit)
    revision: Revision = {"id": memory["id"]}
    if episodes.stable_id(visit["text"].replace("\r\n", "\n").strip()) != visit["text_was"]:
        revision["text"] = visit["text"]
    if visit["kind"] not in ("", visit["kind_was"], own_kind(memory)):
        revision["kind"] = visit["kind"]
    if visit["scope"] not in ("", visit["scope_was"]):
        revision["project"] = _scope(visit)
    try:
        kept = visit.place.revise(revision)
    except MemstoreError as error:
        return show(visit, getattr(error, "message", str(error)))
    done = "changed" if kept["statement"].get("marked") else "replacing" if kept["replaced"] else "saved"
    return visit.go(visit.address("memory", id=memory["id"], back=visit.back), done)


def mark(visit: Visit) -> Response:
    memory = _named(visit)
    if visit["as"] not in _MARKS or (visit["as"] == "beside" and not ID_PATTERN.fullmatch(visit["other"])):
        raise MemstoreError("Part of the form is missing. Load the page again.")
    change, done = _MARKS[visit["as"]]
    visit.place.revise({"id": memory["id"], **(change or {"beside": visit["other"]})})  # type: ignore[typeddict-item]
    if done == "wrong" and memory["audience"] == TEAM and visit.owns(memory):
        done = "withdrawn"
    return visit.go(visit.back or visit.address("memory", id=memory["id"]), done)


def add_form(visit: Visit, problem: str = "") -> Response:
    scope = visit["scope"] or (GENERAL if visit.project == ALL_PROJECTS else visit.project)
    projects = project_choices(visit, visit.place.memory.facets())
    can_publish = visit.place.can_publish(GENERAL)
    return visit.show(
        "add.html", 400 if problem else 200, problem=problem, scope=scope, projects=projects, can_publish=can_publish
    )


def add(visit: Visit) -> Response:
    try:
        audience, project = TEAM if visit["team"] else ME, _scope(visit)
        if audience == TEAM and not visit.place.can_publish(project):
            raise MemstoreError("To share it with that project's team, run `memstore ui` in that project.")
        kind = visit["kind"] if visit["kind"] in STATED_KINDS else None
        text, origin = visit["text"].replace("\r\n", "\n"), {"speaker": PERSON}
        made = episodes.statement(text, project, source="browser", kind=kind, audience=audience, origin=origin)
        kept = visit.place.remember(made)
    except MemstoreError as error:
        return add_form(visit, getattr(error, "message", str(error)))
    stored = kept["statement"]
    done = "proposed" if stored.get("marked") == PROPOSED else "replacing" if kept["replaced"] else "added"
    return visit.go(visit.address("memory", id=stored["id"]), done)


def _scope(visit: Visit) -> str:
    if not visit["scope"].strip():
        raise MemstoreError("Choose where it applies.")
    return episodes.indexable(visit["scope"], "project's name")


def _named(visit: Visit) -> Episode:
    if not (ID_PATTERN.fullmatch(visit["id"]) and (found := visit.place.memory.get(visit["id"]))):
        raise NotFound("There is no such memory. It may have been forgotten.")
    return found
