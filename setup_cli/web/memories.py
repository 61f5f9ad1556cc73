"""The lists of memories, and forgetting some of them."""

from collections.abc import Sequence
from typing import Any, cast

from starlette.responses import Response

from setup_cli import hosts
from setup_cli.base import dates
from setup_cli.base.errors import MemstoreError
from setup_cli.base.settings.options import OPTIONS
from setup_cli.memory import rules
from setup_cli.memory.episodes import ID_PATTERN, MAX_LABEL
from setup_cli.memory.model import GENERAL, TEAM, WRONG, Selection
from setup_cli.memory.types import Episode, Facets, Filter
from setup_cli.service import forget as forgetting
from setup_cli.web.visit import ALL_PROJECTS, Visit

PAGE_SIZE = 50
_MOST_PAGES = 200
_RULES_AT_FIRST = 8
_MOST_RULES = 500
# In the place of a kind.
_RULES = "rules"
_MOST_AT_ONCE = 100
_USUAL_OPENING = cast(int, OPTIONS["context_max_chars"].default)


def listing(visit: Visit) -> Response:
    memory, facets = visit.place.memory, visit.place.memory.facets()
    wanted, number = _filter(visit, facets), visit.number("page", _MOST_PAGES)
    is_filtered, first = bool(wanted.keys() - {"projects"}), {}
    if visit["kind"] == _RULES and wanted.keys() == {"projects", "are_rules"}:
        found = _rules(visit, wanted, _MOST_RULES)
        listed = paged(found["rules"], min(found["rule_count"], _MOST_RULES), number) | {"left_out": found["left_out"]}
    else:
        if not is_filtered:
            first = _rules(visit, {**wanted, "are_rules": True}, _RULES_AT_FIRST) if number == 1 else {}
            wanted["are_rules"] = False
        rest = memory.browse(wanted, number * PAGE_SIZE)
        listed = paged(rest["results"], rest["total"], number)
    agents = sorted({hosts.title_of(agent) for agent in facets["agents"]})
    return visit.show(
        "memories.html", **first | listed, is_filtered=is_filtered, kinds=facets["kinds"], agents=agents,
        projects=project_choices(visit, facets),
    )  # fmt: skip


def shared(visit: Visit) -> Response:
    number = visit.number("page", _MOST_PAGES)
    wanted: Filter = {"projects": None, "audience": TEAM, "words": visit["q"][:MAX_LABEL]}
    found = visit.place.memory.browse(wanted, number * PAGE_SIZE)
    return visit.show("team.html", **paged(found["results"], found["total"], number))


def paged(found: Sequence[object], total: int, number: int) -> dict[str, Any]:
    pages = min(-(-total // PAGE_SIZE), _MOST_PAGES)
    number = max(min(number, pages), 1)
    return {
        "listed": found[(number - 1) * PAGE_SIZE : number * PAGE_SIZE],
        "total": total,
        "number": number,
        "pages": pages,
    }


def project_choices(visit: Visit, facets: Facets) -> list[str]:
    return sorted({*facets["projects"], visit.project, visit.place.project} - {ALL_PROJECTS, GENERAL})


def forget_preview(visit: Visit) -> Response:
    memory = visit.place.memory
    if not (named := _still_there(visit)):
        problem = "Those are forgotten already." if visit["id"] else "Tick the memories to forget first."
        return visit.show("problem.html", 404, title="Nothing to forget", problem=problem)
    changes = forgetting.preview(memory, [Selection(id=each["id"]) for each in named], _MOST_AT_ONCE)
    return visit.show("forget.html", named=named, changes=changes)


def forget(visit: Visit) -> Response:
    """What a first click has forgotten already is passed over."""
    named = _still_there(visit)
    for each in named:
        forgetting.require_forgettable(visit.place.memory, Selection(id=each["id"]))
    visit.place.forget([each["id"] for each in named])
    return visit.go(visit.back or visit.address("memories"), "forgotten")


def _still_there(visit: Visit) -> list[Episode]:
    wanted = [key for each in visit.fields.getlist("id") for key in each.split() if ID_PATTERN.fullmatch(key)]
    if len(wanted) > _MOST_AT_ONCE:
        raise MemstoreError(f"Forget at most {_MOST_AT_ONCE} at once. `memstore forget` can take a whole project.")
    return visit.place.memory.browse({"ids": wanted}, _MOST_AT_ONCE)["results"] if wanted else []


def _filter(visit: Visit, facets: Facets) -> Filter:
    own = visit.projects
    wanted: Filter = {"projects": own and list(dict.fromkeys([*own, GENERAL]))}
    if words := visit["q"].strip()[:MAX_LABEL]:
        wanted["words"] = words
    if visit["kind"] == _RULES:
        wanted["are_rules"] = True
    elif visit["kind"]:
        wanted["kinds"] = [visit["kind"][:100]]
    if title := visit["agent"][:100]:
        wanted["agents"] = [agent for agent in facets["agents"] if hosts.title_of(agent) == title][:100] or [title]
    try:
        if visit["since"]:
            wanted["since"] = dates.start_of_day(visit["since"])
        if visit["until"]:
            wanted["before"] = dates.start_of_day(visit["until"], days_later=1)
    except ValueError as error:
        raise MemstoreError("A date has to look like 2026-03-01.") from error
    return wanted


def _rules(visit: Visit, wanted: Filter, most: int) -> dict[str, Any]:
    """In the order of an opening, with those that it has no room for last."""
    found = visit.place.memory.browse(wanted, _MOST_RULES)
    wrong = [rule for rule in found["results"] if rule.get("marked") == WRONG]
    told = [rule for rule in found["results"] if rule.get("marked") != WRONG]
    # Across projects there is no one opening.
    given, left_out = rules.weighed(told if wanted["projects"] else []).in_order(_USUAL_OPENING * rules.SHARE)
    placed = {rule["id"] for rule in (*given, *left_out)}
    ordered = [*given, *left_out, *(rule for rule in told if rule["id"] not in placed), *wrong]
    return {"rules": ordered[:most], "rule_count": found["total"], "left_out": {rule["id"] for rule in left_out}}
