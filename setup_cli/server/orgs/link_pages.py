"""The pages behind invitation and approval links. Opening one changes nothing."""

from functools import partial
from typing import Annotated, Literal

from fastapi import Form, Request, Response

from setup_cli.memory.database import Database
from setup_cli.server import access
from setup_cli.server.accounts import takeover, takeover_pages
from setup_cli.server.identity import attempts, passwords
from setup_cli.server.orgs import invitations, members, requests
from setup_cli.server.orgs.admin import OrgAdmin
from setup_cli.server.orgs.invitations import Invitation
from setup_cli.server.pages import browser
from setup_cli.server.pages.guard import page_router
from setup_cli.server.pages.rendering import message_page, render
from setup_cli.server.state import AppState, Db, State

router = page_router()

Answer = Annotated[Literal["approve", "deny"], Form()]


@router.get("/invitations/{secret}")
def show_invitation(secret: str, request: Request, state: AppState, db: Db) -> Response:
    return _invitation_page(request, state, db, invitations.find(db, secret))


@router.post("/invitations/{secret}")
def accept_invitation(
    secret: str, request: Request, state: AppState, db: Db, password: Annotated[str, Form()] = ""
) -> Response:
    invitation = invitations.find(db, secret)
    onward = partial(takeover_pages.next_page, f"/orgs/{invitation.org}", chosen_org=invitation.org)
    if _step(request, db, invitation) != "sign_up":
        invitations.find(db, secret)  # Again: the account may be one that this link has made meanwhile.
        with browser.transaction(request, db) as person:
            return browser.redirect(onward(invitations.accept(db, secret, person)))
    if problem := passwords.problem(password):
        return _invitation_page(request, state, db, invitation, problem)
    with db.transaction():
        person, inheritance = invitations.accept_with_password(db, secret, password)
        attempts.end_lockout(request, db, person.email)
        return browser.sign_in(request, db, person, onward(inheritance))


@router.get("/orgs/{org}")
def show_membership(org: str, request: Request, state: AppState, db: Db) -> Response:
    person = browser.require_sign_in(request, db)
    access.admit(db, access.Caller(person.id, person.email), org)
    return render(request, "joined.html", org=org, person=person, url=state.config.public_url)


@router.get("/orgs/{org}/requests/{request_id}")
def show_request(org: str, request_id: str, request: Request, db: Db) -> Response:
    person = browser.require_sign_in(request, db)
    is_admin = members.roles_of(db, person.id).get(org) == members.ADMIN
    asked = requests.find(db, org, request_id) if is_admin else None
    return render(request, "approval.html", status_code=200 if asked else 403, asked=asked, person=person)


@router.post("/orgs/{org}/requests/{request_id}")
def answer_request(org: str, request_id: str, request: Request, state: AppState, db: Db, answer: Answer) -> Response:
    person = browser.require_sign_in(request, db)
    access.admit_admin(db, access.Caller(person.id, person.email), org)
    email = OrgAdmin(state, org, person.id).decide_request(request_id, answer == "approve")["email"]
    if answer == "approve":
        return message_page(request, "Approved", f"{email} is now a member of {org}.")
    return message_page(request, "Denied", f"{email} stays out of {org}.")


def _step(request: Request, db: Database, invitation: Invitation) -> str:
    """What this browser has to do next."""
    person = browser.browser_person(request, db)
    if person and invitation.is_for(person):
        return "accept"
    if person and person.email != invitation.email:
        return "sign_out"
    return "sign_up" if invitations.takes_a_password(db, invitation) else "sign_in"


def _invitation_page(request: Request, state: State, db: Database, invitation: Invitation, error: str = "") -> Response:
    return render(
        request,
        "invitation.html",
        invitation=invitation,
        step=_step(request, db, invitation),
        inheritance=takeover.preview(db, invitation.email) if invitation.proves_address else None,
        person=browser.browser_person(request, db),
        provider=state.config.oidc_issuer and state.config.oidc_name,
        error=error,
    )
