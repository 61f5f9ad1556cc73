"""The page of what waits for a person's judgement."""

from starlette.responses import Response

from setup_cli.memory.model import GENERAL
from setup_cli.service import review
from setup_cli.web.memories import project_choices
from setup_cli.web.visit import Visit


def show(visit: Visit) -> Response:
    place, own = visit.place, visit.projects
    found = review.of(place.memory, own and [*own, GENERAL], place.stale_ids(own))
    return visit.show("review.html", **found, projects=project_choices(visit, place.memory.facets()))
