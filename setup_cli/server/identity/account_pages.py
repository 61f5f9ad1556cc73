"""Signing in and out, signing up, and resetting a password."""

from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Form, Request, Response

from setup_cli.base.errors import MemstoreError
from setup_cli.server.accounts import takeover, takeover_pages
from setup_cli.server.identity import attempts, expiry, links, passwords, people
from setup_cli.server.identity.people import Person
from setup_cli.server.mail import MailFailed
from setup_cli.server.orgs import members
from setup_cli.server.pages import browser
from setup_cli.server.pages.browser import Next
from setup_cli.server.pages.guard import page_router
from setup_cli.server.pages.rendering import message_page, render
from setup_cli.server.state import AppState, Db, State

router = page_router()

Field = Annotated[str, Form()]

_MAIL = """\
{opening}

{url}

The link works once, for an hour. If you did not ask for it, ignore this mail: nothing has changed.
"""


@router.get("/")
def home(request: Request, state: AppState, db: Db) -> Response:
    person = browser.browser_person(request, db)
    orgs = members.roles_of(db, person.id) if person else {}
    return render(
        request, "home.html", person=person, orgs=orgs, url=state.config.public_url, resource=state.config.resource
    )


@router.get("/sign-in")
def show_sign_in(request: Request, state: AppState, db: Db, next_path: Next = "/") -> Response:
    return _sign_in_page(request, state, next_path, person=browser.browser_person(request, db))


@router.post("/sign-in")
def sign_in(
    request: Request, state: AppState, db: Db, email: Field = "", password: Field = "", next_path: Next = "/"
) -> Response:
    try:
        address = people.address(email)
    except MemstoreError as error:
        return _sign_in_page(request, state, next_path, email, str(error))
    attempts.count_password(request, db, address)
    expiry.delete_expired(db)
    if len(password) <= passwords.LONGEST:
        attempt = people.hashed(db, address, password)  # Slow, so not in the transaction.
        with db.transaction():
            people.lock_address(db, address)
            if person := people.with_hash(db, address, attempt):
                attempts.password_was_right(request, db, address)
                return browser.sign_in(request, db, person, next_path)
    return _sign_in_page(request, state, next_path, email, "The email or the password is wrong.")


@router.get("/sign-out")
def stay_signed_in(next_path: Next = "/") -> Response:
    """Where an expired sign-out form is loaded again from. A link alone signs nobody out."""
    return browser.redirect(next_path)


@router.post("/sign-out")
def sign_out(request: Request, db: Db, next_path: Next = "/") -> Response:
    return browser.sign_out(request, db, next_path)


@router.api_route("/sign-up", methods=["GET", "POST"])
@router.api_route("/reset", methods=["GET", "POST"])
def ask_for_link(request: Request, state: AppState, db: Db, email: Field = "", next_path: Next = "/") -> Response:
    """Mail a link. Every address gets the same page, so only its owner learns whether it has an account."""

    def form(error: str = "") -> Response:
        return render(
            request,
            "ask_for_link.html",
            is_new=request.scope["path"] == "/sign-up",
            can_mail=state.mailer.is_configured,
            next=next_path,
            email=email,
            error=error,
        )

    if request.method == "GET" or not state.mailer.is_configured:
        return form()
    try:
        address = people.address(email)
    except MemstoreError as error:
        return form(str(error))
    attempts.count_mail(request, db, address)
    expiry.delete_expired(db)
    site = urlsplit(state.config.public_url).netloc
    url = links.create(db, state.config.public_url, links.Link(address, None, browser.safe_path(next_path)))
    if people.with_address(db, address):
        subject, opening = "Reset your memstore password", f"You have an account at {site}. To choose a new password:"
    else:
        subject, opening = "Confirm your address for memstore", f"To create your account at {site}, choose a password:"
    try:
        state.mailer.send(address, subject, _MAIL.format(opening=opening, url=url))
    except MailFailed:
        attempts.mail_failed(db, address)
        raise
    text = f"We sent a link to {address}. Open it on this computer within an hour to carry on from here."
    return message_page(request, "Check your email", text)


@router.api_route("/password", methods=["GET", "POST"])
def choose_password(request: Request, db: Db, token: str = "", password: Field = "") -> Response:
    link = links.find(db, token)
    if link and (request.method == "GET" or passwords.problem(password)):
        error = passwords.problem(password) if request.method == "POST" else None
        return render(
            request,
            "choose_password.html",
            email=link.email,
            is_new=not people.with_address(db, link.email),
            inheritance=None if link.person_id else takeover.preview(db, link.email),
            error=error,
        )
    if link:
        with db.transaction():
            if used := links.use(db, token, link, password):
                person, inheritance = used
                attempts.end_lockout(request, db, link.email)
                return browser.sign_in(request, db, person, takeover_pages.next_page(link.next_path, inheritance))
    text = "It has been used, has expired, or was not copied whole."
    return message_page(request, "This link no longer works", text, status_code=400, link=("Get a new link", "/reset"))


def _sign_in_page(
    request: Request, state: State, next_path: str, email: str = "", error: str = "", person: Person | None = None
) -> Response:
    return render(
        request,
        "sign_in.html",
        provider=state.config.oidc_issuer and state.config.oidc_name,
        person=person,
        next=browser.safe_path(next_path),
        email=email,
        error=error,
    )
