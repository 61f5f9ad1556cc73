"""Templates as pages, with the headers that every page needs."""

import base64
import hashlib
from collections.abc import Callable
from importlib.resources import files
from urllib.parse import urlsplit

import jinja2
from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from setup_cli.server.errors import Refusal
from setup_cli.server.identity import passwords
from setup_cli.server.identity.hashed_secrets import new_secret
from setup_cli.server.pages import browser, cookies, csrf

_STYLE = files(__package__).joinpath("style.css").read_text(encoding="utf-8")
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
_POLICY = (
    f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
)

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True, auto_reload=False
)
_TEMPLATES.globals.update(style=Markup(_STYLE), with_next=browser.with_next, shortest_password=passwords.SHORTEST)


def render(
    request: Request, template: str, *, status_code: int = 200, form_leaves_site: bool = False, **values: object
) -> Response:
    """Templates also get `csrf_token`, `here` (this page's path and query) and `site` (the server's host).

    Browsers hold every redirect after a form to `form-action`, a client's own onward redirects included, and it
    cannot name [::1]. So a page whose form ends at a client says `form_leaves_site`.
    """
    headers = {
        "Cache-Control": "no-store",
        "Content-Security-Policy": _POLICY if form_leaves_site else f"{_POLICY}; form-action 'self'",
        "Referrer-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
        "X-Frame-Options": "DENY",
    }

    def answer(token: str) -> Response:
        site = urlsplit(cookies.config_of(request).public_url).netloc
        page = _TEMPLATES.get_template(template).render(values, csrf_token=token, here=browser.here(request), site=site)
        return HTMLResponse(page, 400 if values.get("error") else status_code, headers)

    return with_csrf_token(request, answer)


def with_csrf_token(request: Request, answer: Callable[[str], Response]) -> Response:
    """Give `answer` a token for its forms, and the browser the cookie that it goes with."""
    secret = cookies.read(request, "csrf") or new_secret()
    response = answer(csrf.token(request, secret))
    if not cookies.read(request, "csrf"):
        cookies.write(request, response, "csrf", secret)
    return response


def message_page(
    request: Request, title: str, text: str, *, status_code: int = 200, link: tuple[str, str] | None = None
) -> Response:
    """A page that only says something. `link` is a label and an address."""
    return render(request, "message.html", status_code=status_code, title=title, text=text, link=link)


def refusal_page(request: Request, refused: Refusal) -> Response:
    title = "Too many attempts" if refused.status == 429 else "That did not work"
    link = None if cookies.config_of(request).local else ("Go to the start page", "/")
    page = message_page(request, title, refused.message, status_code=refused.status, link=link)
    page.headers.update(refused.headers)
    return page
