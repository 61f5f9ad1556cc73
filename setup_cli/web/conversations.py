"""The list of conversations, and each one as a timeline."""

from starlette.responses import Response

from setup_cli.base import clock
from setup_cli.base.text import one_line
from setup_cli.memory import episodes
from setup_cli.memory.model import Selection
from setup_cli.memory.types import Session
from setup_cli.service import timeline
from setup_cli.web.memories import PAGE_SIZE, paged, project_choices
from setup_cli.web.one_memory import NotFound
from setup_cli.web.visit import Visit

_MOST_PAGES = 40


def listing(visit: Visit) -> Response:
    number, memory = visit.number("page", _MOST_PAGES), visit.place.memory
    found = memory.sessions(Selection(projects=visit.projects), number * PAGE_SIZE + 1)
    listed = paged(found, min(len(found), _MOST_PAGES * PAGE_SIZE), number)
    listed["listed"] = [each for each in listed["listed"] if each["turns"] or not each["has_ended"]]
    return visit.show("conversations.html", **listed, projects=project_choices(visit, memory.facets()))


def show(visit: Visit) -> Response:
    session = _session(visit)
    steps = timeline.of(visit.place.memory, _name(visit))
    if not (session or steps):
        raise NotFound("There is no such conversation. It may have been forgotten.")
    size = sum(step["size"] for step in steps)
    return visit.show(
        "conversation.html",
        session=session,
        size=size,
        why_none_told=timeline.why_none_told,
        **paged(steps, len(steps), visit.number("page", 200)),
    )


def rate(visit: Visit) -> Response:
    if not (session := _session(visit)) or visit["verdict"] not in ("good", "bad"):
        raise NotFound("There is no such conversation. It may have been forgotten.")
    visit.place.memory.rate(
        {
            "session": session["session"],
            "projects": [session["project"]],
            "reward": 1.0 if visit["verdict"] == "good" else -1.0,
            "reason": one_line(episodes.clean(visit["reason"], "reason", episodes.MAX_LABEL)),
            "at": clock.now(),
        }
    )
    return visit.go(visit.address("conversation", session=session["session"]), "rated")


def _name(visit: Visit) -> str:
    if not visit["session"]:
        raise NotFound("The link names no conversation.")
    return episodes.indexable(visit["session"], "conversation's id")


def _session(visit: Visit) -> Session | None:
    return next(iter(visit.place.memory.sessions(Selection(session=_name(visit)), 1)), None)
