"""Puts the server together."""

import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from setup_cli import __version__
from setup_cli.base.errors import MemstoreError
from setup_cli.server import installer, memory_routes, model_loop
from setup_cli.server.accounts import takeover_pages
from setup_cli.server.config import ServerConfig
from setup_cli.server.errors import Refusal
from setup_cli.server.identity import account_pages, consent_pages, oauth_routes, provider_pages
from setup_cli.server.mail import Mailer
from setup_cli.server.mcp_endpoint import McpEndpoint
from setup_cli.server.middleware import HEALTH_PATH, Middleware, answer
from setup_cli.server.orgs import admin_pages, link_pages, mail_queue
from setup_cli.server.orgs import routes as org_routes
from setup_cli.server.pages import memory_pages
from setup_cli.server.state import Db, State
from setup_cli.server.storage import Storage


def open_state(config: ServerConfig) -> State:
    """Connects and migrates. The caller closes `.storage`."""
    storage = Storage(config.database, connections=config.database_connections)
    try:
        if not config.local:
            storage.migrate()
    except BaseException:
        storage.close()
        raise
    return State(config, storage, Mailer(config))


def create_app(config: ServerConfig) -> FastAPI:
    """Open and migrate the database, and build the app. Its lifespan closes the database."""
    state = open_state(config)
    mcp = McpEndpoint(state)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(state.storage), _background_work(state):
            async with mcp.running():
                yield

    app = FastAPI(lifespan=lifespan, openapi_url=None, redirect_slashes=False)
    app.state.memstore = state
    app.add_middleware(Middleware, config=config)
    for kind in (MemstoreError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refuse)
    app.get(HEALTH_PATH)(_health)
    if not config.local:
        state.storage.remember_public_url(config.public_url)
        signing_in = (oauth_routes, consent_pages, account_pages, provider_pages, takeover_pages)
        for module in (memory_routes, org_routes, link_pages, *signing_in):
            app.include_router(module.router)
        app.include_router(memory_pages.router(admin_pages.PAGES))
        app.include_router(installer.router(config.public_url))
    app.mount("/", mcp.app)
    return app


@contextmanager
def _background_work(state: State) -> Iterator[None]:
    """Run the model's jobs and the mail queue. Neither is waited for: what is cut short is done again."""
    stop = threading.Event()
    if state.config.model:
        threading.Thread(target=model_loop.work_until, args=(stop, state, state.config.model), daemon=True).start()
    if state.mailer.is_configured and not state.config.local:
        threading.Thread(target=mail_queue.retry_until, args=(stop, state), daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def _health(db: Db) -> dict[str, str]:
    db.execute("SELECT 1")
    return {"status": "ok", "version": __version__}


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        phrase = HTTPStatus(error.status_code).phrase.lower()
        message = f"The server cannot answer that: {phrase}."
        return answer(Refusal(error.status_code, phrase.replace(" ", "_"), message, dict(error.headers or {})))
    if isinstance(error, RequestValidationError):
        return answer(Refusal(422, "invalid", _what_is_invalid(error)))
    return answer(error if isinstance(error, Refusal) else Refusal(422, "invalid", str(error)))


def _what_is_invalid(error: RequestValidationError) -> str:
    """Name the bad field without quoting input, which pydantic's messages and unknown field names do."""
    problem = error.errors()[0]
    place = problem["loc"][: 1 if problem["type"] in ("extra_forbidden", "json_invalid") else 2]
    return f"The request's {place[-1]} is not valid ({problem['type'].replace('_', ' ')})."
