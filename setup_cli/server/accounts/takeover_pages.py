"""Tells whoever has taken over an account which orgs came with it, since someone else may have joined them."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import Form, Query, Request, Response

from setup_cli.server.accounts.takeover import Inheritance
from setup_cli.server.orgs import members
from setup_cli.server.pages import browser
from setup_cli.server.pages.browser import Next
from setup_cli.server.pages.guard import page_router
from setup_cli.server.pages.rendering import render
from setup_cli.server.state import Db

_PATH = "/taken-over"

router = page_router()


def next_page(next_path: str, inheritance: Inheritance | None, chosen_org: str = "") -> str:
    """Where to send the new owner: to this page first, unless they know all that it would say."""
    orgs = [org for org in inheritance.orgs if org != chosen_org] if inheritance else []
    keys = inheritance.ended_keys if inheritance else []
    if not (orgs or keys):
        return next_path
    return f"{_PATH}?{urlencode({'org': orgs, 'keys': len(keys), 'next': next_path}, doseq=True)}"


@router.get(_PATH)
def show(request: Request, db: Db, org: Annotated[list[str] | None, Query()] = None, keys: int = 0) -> Response:
    person = browser.require_sign_in(request, db)
    orgs = [name for name in members.roles_of(db, person.id) if name in (org or ())]
    return render(request, "taken_over.html", person=person, orgs=orgs, ended_keys=keys)


@router.post(_PATH)
def leave_orgs(
    request: Request, db: Db, leave: Annotated[list[str] | None, Form()] = None, next_path: Next = "/"
) -> Response:
    with browser.transaction(request, db) as person:
        for org in sorted(members.roles_of(db, person.id).keys() & set(leave or ())):
            members.disown(db, org, person.id)
    return browser.redirect(next_path)
