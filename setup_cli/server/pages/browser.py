"""The person behind a browser, and where to send them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Query, Request, Response
from fastapi.responses import RedirectResponse

from setup_cli.memory.database import Database
from setup_cli.server.identity import people, sessions
from setup_cli.server.identity.people import Person
from setup_cli.server.pages import cookies

# Browsers read "//host" and "/\host" as another site, and drop tabs and line breaks before they look.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]{0,4000}")


Next = Annotated[str, Query(alias="next")]


class SignInFirst(Exception):
    """Sends the browser to sign in, and back to the same address afterwards."""


def browser_person(request: Request, db: Database) -> Person | None:
    return sessions.person(db, cookies.read(request, "session"))


def require_sign_in(request: Request, db: Database) -> Person:
    person = browser_person(request, db)
    if person is None:
        raise SignInFirst
    return person


@contextmanager
def transaction(request: Request, db: Database) -> Iterator[Person]:
    """Yield the signed-in person, locked against a reset or takeover, so that no grant outlives the session."""
    email = require_sign_in(request, db).email
    with db.transaction():
        people.lock_address(db, email)
        yield require_sign_in(request, db)


def sign_in(request: Request, db: Database, person: Person, next_path: str) -> Response:
    """Starts a new session for this browser, and sends it on."""
    sessions.end(db, cookies.read(request, "session"))
    response = redirect(next_path)
    cookies.write(request, response, "session", sessions.start(db, person.id), sessions.SECONDS)
    return response


def sign_out(request: Request, db: Database, next_path: str) -> Response:
    sessions.end(db, cookies.read(request, "session"))
    response = redirect(next_path)
    cookies.write(request, response, "session", "", seconds=0)
    return response


def safe_path(path: str) -> str:
    return path if _OWN_PATH.fullmatch(path) else "/"


def redirect(path: str) -> Response:
    """Redirect within this server, whatever `path` holds."""
    return RedirectResponse(safe_path(path), 303, headers={"Cache-Control": "no-store"})


def here(request: Request) -> str:
    query = request.scope["query_string"].decode("latin-1")
    return safe_path(f"{request.scope['path']}?{query}" if query else request.scope["path"])


def with_next(path: str, next_path: str) -> str:
    """The address of a page that will lead on to `next_path`."""
    return path if safe_path(next_path) == "/" else f"{path}?{urlencode({'next': next_path})}"
