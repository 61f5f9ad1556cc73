"""The trip to the OpenID Connect provider and back."""

from functools import partial
from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool

from setup_cli.memory.database import Database
from setup_cli.server import pages
from setup_cli.server.accounts import takeover_pages
from setup_cli.server.identity import attempts, opaque, provider
from setup_cli.server.pages import browser, cookies, repeats
from setup_cli.server.state import AppState, Db, State

SECONDS = 15 * opaque.MINUTE

router = pages.page_router()


@router.get("/oidc/start")
def start(request: Request, state: AppState, db: Db, next_path: Annotated[str, Query(alias="next")] = "/") -> Response:
    if not state.config.oidc_issuer:
        return pages.redirect(browser.then("/sign-in", next_path))
    attempts.start(request, db, "oidc")
    opaque.clear_expired(db)
    attempt = provider.Attempt(opaque.new())
    response = RedirectResponse(provider.sign_in_url(state.config, attempt), 303, {"Cache-Control": "no-store"})
    db.execute(
        "INSERT INTO oidc_attempts (hash, next_path, expires_at) VALUES (?, ?, ?)",
        [opaque.digest(attempt.secret), pages.safe_path(next_path), opaque.now() + SECONDS],
    )
    cookies.write(request, response, "oidc", attempt.secret, SECONDS)
    return response


@router.get(provider.CALLBACK_PATH)
async def finish(request: Request, state: AppState, db: Db, code: str = "") -> Response:
    # Without the code, since a double click at the provider can bring two.
    sameness = [cookies.read(request, "oidc"), request.query_params.get("state")]
    return await repeats.once(request, sameness, partial(run_in_threadpool, _finish, request, state, db, code))


def _finish(request: Request, state: State, db: Database, code: str) -> Response:
    attempt = provider.Attempt(cookies.read(request, "oidc"))
    rows = []
    if request.query_params.get("state") == attempt.derived("state"):
        rows = db.execute(
            "DELETE FROM oidc_attempts WHERE hash = ? AND expires_at > ? RETURNING next_path",
            [opaque.digest(attempt.secret), opaque.now()],
        )
    next_path = rows[0][0] if rows else "/"
    if not rows or not code:
        text = "The sign-in was cancelled, took too long, or was started in another browser."
        link = ("Try again", browser.then("/sign-in", next_path))
        return pages.message(request, "You are not signed in", text, status_code=400, link=link)
    person, inheritance = provider.account(db, state.config, provider.identify(state.config, attempt, code))
    return pages.sign_in(request, db, person, takeover_pages.on_the_way(next_path, inheritance))
