"""Wraps every page's route in the CSRF check, the double-click guard and the redirect to sign in."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute

from setup_cli.server.pages import browser, cookies, csrf, double_clicks
from setup_cli.server.pages.rendering import message_page


class _PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def submit(request: Request) -> Response:
            form = await request.form(max_files=0, max_fields=50)

            async def act() -> Response:
                if csrf.is_genuine(request, str(form.get("csrf_token", ""))):
                    return await handle(request)
                text = "Nothing was changed. Load the page again, and allow cookies for this site."
                link = ("Load it again", browser.here(request))
                return message_page(request, "This form has expired", text, status_code=403, link=link)

            # Not the session: the first click may have changed it.
            fingerprint = [cookies.read(request, "csrf"), browser.here(request), form.multi_items()]
            return await double_clicks.once(request, fingerprint, act)

        async def guarded(request: Request) -> Response:
            request.state.is_page = True
            try:
                return await (submit if request.method == "POST" else handle)(request)
            except browser.SignInFirst:
                return browser.redirect(browser.with_next("/sign-in", browser.here(request)))
            except RequestValidationError:
                text = "Part of the link or form is missing. Check that you copied all of it."
                return message_page(request, "That did not work", text, status_code=400)

        return guarded


def wants_page(request: Request) -> bool:
    """Whether a person, and not a program, will read the answer."""
    accepted = request.headers.get("accept", "")
    return getattr(request.state, "is_page", False) or ("text/html" in accepted and "json" not in accepted)


def page_router() -> APIRouter:
    return APIRouter(route_class=_PageRoute, include_in_schema=False)
