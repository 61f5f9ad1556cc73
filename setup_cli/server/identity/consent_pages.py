"""Where a person lets a client in: by redirect, or by a device's code."""

from typing import Annotated
from urllib.parse import parse_qs, urlsplit

from authlib.oauth2 import OAuth2Error
from fastapi import Form, Request, Response

from setup_cli.memory.database import Database
from setup_cli.server.identity import attempts, devices, redirects, tokens
from setup_cli.server.identity.oauth_server import OAuthRequest, OAuthServer
from setup_cli.server.pages import browser, double_clicks
from setup_cli.server.pages.guard import page_router
from setup_cli.server.pages.rendering import message_page, render
from setup_cli.server.state import AppState, Db

router = page_router()


@router.api_route("/oauth/authorize", methods=["GET", "POST"])
def authorize(request: Request, state: AppState, db: Db, answer: Annotated[str, Form()] = "") -> Response:
    """Ask for consent, every time: any program on the computer can claim a loopback client's id."""
    if browser.here(request) == "/":
        return _cannot_start(request, "The link is too long.")
    server = OAuthServer(db, state.config)
    asked = OAuthRequest(state.config, request, request.query_params)
    try:
        grant = server.get_consent_grant(asked)
    except OAuth2Error as error:
        # Anyone can register any site, so sending errors there would make this an open redirect.
        if error.redirect_uri and redirects.is_loopback(error.redirect_uri):
            return server.handle_error_response(asked, error)
        return _cannot_start(request, error.description or error.error or "")
    person = browser.require_sign_in(request, db)
    if request.method == "GET":
        destination = redirects.describe(grant.redirect_uri or "")
        return render(
            request, "consent.html", form_leaves_site=True, client=asked.client, person=person, destination=destination
        )
    if _has_been_delivered(db, double_clicks.sent_earlier(request)):
        return message_page(request, "Approved", "The app is signed in. You can close this tab and go back to it.")
    with browser.transaction(request, db):
        return server.create_authorization_response(asked, person if answer == "allow" else None, grant)


@router.api_route("/device", methods=["GET", "POST"])
def device(
    request: Request, state: AppState, db: Db, user_code: str = "", answer: Annotated[str, Form()] = ""
) -> Response:
    person = browser.require_sign_in(request, db)
    if not user_code:
        return render(request, "device.html", person=person)
    attempts.count_user_code(request, db, person.id)
    code = devices.normalise_code(user_code)
    client = devices.waiting_client(db, code)
    if client and request.method == "GET":
        return render(request, "consent.html", client=client, person=person, user_code=code)
    with browser.transaction(request, db):
        is_answered = client and devices.answer(db, state.config, code, person.id if answer == "allow" else None)
    if not is_answered:
        error = "That code is wrong, used or expired. Check it, or start again in your terminal."
        return render(request, "device.html", person=person, user_code=user_code, error=error)
    if answer == "allow":
        return message_page(request, "Your device is signed in", "Close this tab and go back to your terminal.")
    return message_page(request, "Access denied", "The device was given nothing. You can close this tab.")


def _has_been_delivered(db: Database, address: str) -> bool:
    """Whether the app used the code in `address`, and may have stopped listening. If not, it gets a new one."""
    return any(tokens.is_spent(db, code) for code in parse_qs(urlsplit(address).query).get("code", ()))


def _cannot_start(request: Request, reason: str) -> Response:
    text = f"{reason.rstrip('.')}. Go back to the app and start signing in again."
    return message_page(request, "This sign-in link does not work", text, status_code=400)
