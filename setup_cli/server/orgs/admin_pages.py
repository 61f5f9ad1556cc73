"""The admins' part of the Team page. `OrgAdmin` does the work, as it does for the command line."""

from collections.abc import Callable
from typing import cast

from fastapi import Response

from setup_cli.base.errors import MemstoreError
from setup_cli.memory import proposals
from setup_cli.memory.engine import Engine
from setup_cli.memory.episodes import id_of_words
from setup_cli.memory.learning.policy import Policy
from setup_cli.memory.model import PROPOSED
from setup_cli.server import access
from setup_cli.server.errors import Refusal, Unavailable
from setup_cli.server.orgs import keys, members
from setup_cli.server.orgs.admin import Json, OrgAdmin
from setup_cli.server.pages import browser
from setup_cli.server.pages.memory_pages import InOrg
from setup_cli.web.visit import Page, Visit

_MOST_PROPOSALS = 2_000
_KEY_ACCESS = (keys.READ, keys.WRITE, "read-write")


def show(visit: Visit, problem: str = "", made: Json | None = None) -> Response:
    """`made` is an invitation or a key, whose secret is shown this once."""
    place, admin = _admin(visit)
    people = admin.list_members()
    waiting = place.memory.browse({"marked": PROPOSED}, _MOST_PROPOSALS)["results"]
    current = _authors(place)
    return visit.show(
        "admin.html",
        400 if problem else 200,
        **people,
        **admin.list_requests(),
        **admin.list_keys(),
        proposals=[(rule, id_of_words(rule)) for rule in waiting if rule["author"] in current],
        reviews_rules=Policy(place.db, place.title).reviews_rules,
        key_access=_KEY_ACCESS,
        problem=problem,
        made=made,
    )


def act(visit: Visit) -> Response:
    place, admin = _admin(visit)
    who, is_yes = visit["who"][:320], visit["answer"] == "yes"
    actions: dict[str, Callable[[], Json | None]] = {
        "invite": lambda: admin.invite(who, members.ADMIN if visit["role"] == members.ADMIN else members.MEMBER),
        "remove": lambda: admin.remove_member(who),
        "request": lambda: admin.decide_request(who, is_yes),
        "key": lambda: admin.create_key(who, visit["access"] if visit["access"] in _KEY_ACCESS else keys.READ),
        "revoke": lambda: admin.revoke_key(who),
        "review": lambda: admin.set_policy("review", "on" if is_yes else "off"),
        "proposal": lambda: _decide(place, visit, approve=is_yes),
    }
    try:
        if visit["do"] not in actions:
            raise MemstoreError("Part of the form is missing. Load the page again.")
        answer = actions[visit["do"]]()
    except Unavailable:
        raise
    except MemstoreError as error:
        return show(visit, str(error))
    if visit["do"] in ("invite", "key"):
        return show(visit, made=answer)
    # An admin who has just left has no page here any more.
    return (
        visit.go("admin", "changed")
        if place.title in members.roles_of(place.db, place.authors[0])
        else browser.redirect("/")
    )


def _decide(place: InOrg, visit: Visit, *, approve: bool) -> None:
    if visit["who"] not in _authors(place):
        raise Refusal(404, "no_such_member", "Its author is no longer a member.")
    proposals.decide(
        Engine(place.db, place.member.viewer), visit["who"], visit["id"], visit["wording"], approve=approve
    )


def _authors(place: InOrg) -> set[str]:
    return {each.id for each in members.of(place.db, place.title)} | {
        each.id for each in keys.of(place.db, place.title)
    }


def _admin(visit: Visit) -> tuple[InOrg, OrgAdmin]:
    place = cast(InOrg, visit.place)
    viewer = access.require_admin(place.member).viewer
    return place, OrgAdmin(place.state, viewer.org, viewer.person, place.db)


PAGES: dict[tuple[str, str], Page] = {("GET", "admin"): show, ("POST", "admin"): act}
