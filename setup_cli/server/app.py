"""Puts the server together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from http import HTTPStatus
from importlib.util import find_spec

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from setup_cli import __version__
from setup_cli.errors import MemstoreError
from setup_cli.server.config import ServerConfig
from setup_cli.server.errors import Refusal
from setup_cli.server.front_door import HEALTH_PATH, FrontDoor, answer
from setup_cli.server.identity import routes as identity_routes
from setup_cli.server.mail import Mailer
from setup_cli.server.orgs import routes as org_routes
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
    """The database is open and up to date when this returns, and is closed when the app's lifespan ends."""
    state = open_state(config)
    mcp = None
    if find_spec("setup_cli.server.mcp_endpoint"):
        from setup_cli.server.mcp_endpoint import McpEndpoint

        mcp = McpEndpoint(state)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(state.storage):
            if not mcp:
                yield
                return
            async with mcp.running():
                yield

    app = FastAPI(lifespan=lifespan, openapi_url=None, redirect_slashes=False)
    app.state.memstore = state
    app.add_middleware(FrontDoor, config=config)
    for kind in (MemstoreError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refuse)
    app.get(HEALTH_PATH)(_health)
    if not config.local:
        state.storage.remember_public_url(config.public_url)
        for router in _team_routers():
            app.include_router(router)
    if mcp:
        app.mount("/", mcp.app)
    return app


def _team_routers() -> list[APIRouter]:
    routers = [org_routes.router, *identity_routes.routers]
    if find_spec("setup_cli.server.memory_routes"):
        from setup_cli.server import memory_routes

        routers.insert(0, memory_routes.router)
    return routers


def _health(db: Db) -> dict[str, str]:
    db.execute("SELECT 1")
    return {"status": "ok", "version": __version__}


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        return answer(error)
    if isinstance(error, HTTPException):
        phrase = HTTPStatus(error.status_code).phrase.lower()
        message = f"The server cannot answer that: {phrase}."
        return answer(Refusal(error.status_code, phrase.replace(" ", "_"), message, dict(error.headers or {})))
    if isinstance(error, RequestValidationError):
        # A place can be a key that the client chose, and some of pydantic's messages quote the value.
        problem = error.errors()[0]
        return answer(Refusal(422, "invalid", f"The request's {problem['loc'][0]} is not valid ({problem['type']})."))
    return answer(Refusal(422, "invalid", str(error)))
