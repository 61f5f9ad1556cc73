"""Serves the memory pages to a signed-in member, who reaches memory as their agents do."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import ImmutableMultiDict

from setup_cli.memory.forgetting import erasure_flags
from setup_cli.memory.model import Selection
from setup_cli.memory.types import Episode, Kept, Memory, Revision
from setup_cli.server import access
from setup_cli.server.member_memory import MemberMemory
from setup_cli.server.pages import browser
from setup_cli.server.pages.guard import page_router
from setup_cli.server.pages.rendering import with_csrf_token
from setup_cli.server.pools import PooledDatabase
from setup_cli.server.state import AppState, Db, State
from setup_cli.web import rendering, routes
from setup_cli.web.visit import ALL_PROJECTS, Page, Visit


class InOrg:
    """One member's place on the server."""

    is_local = False
    project = ALL_PROJECTS

    def __init__(self, request: Request, state: State, db: PooledDatabase, org: str) -> None:
        person = browser.require_sign_in(request, db)
        self.member = access.admit(db, access.Caller(person.id, person.email), org)
        db.before_commit = partial(_require_live_session, request, db)
        self.state, self.db = state, db
        self.memory: Memory = MemberMemory(db, self.member, has_model=state.config.model is not None)
        self.base, self.title, self.email = f"/orgs/{org}", org, person.email
        self.authors: Sequence[str] = [person.id]
        self.is_admin = self.member.viewer.is_admin
        self.teams: dict[str, str] = {}

    def names_of(self, project: str) -> Sequence[str]:
        return [project]

    def can_publish(self, project: str) -> bool:
        return True

    def remember(self, statement: Episode) -> Kept:
        return self.memory.remember(statement)

    def revise(self, revision: Revision) -> Kept:
        return self.memory.revise(revision)

    def forget(self, memory_ids: Sequence[str]) -> None:
        try:
            with erasure_flags.putting_off(self.member.viewer.org):
                for each in memory_ids:
                    self.memory.forget(Selection(id=each))
        finally:
            erasure_flags.finish(self.db)

    def stale_ids(self, projects: Sequence[str] | None) -> list[str]:
        """Only a machine that has the files can tell."""
        return []

    def take_notices(self) -> list[str]:
        return []


def router(more: dict[tuple[str, str], Page]) -> APIRouter:
    found = page_router()
    for (method, name), page in (routes.PAGES | more).items():
        found.add_api_route(f"/orgs/{{org}}/{name}", _endpoint(name, page), methods=[method])
    for name in rendering.STATIC_TYPES:
        found.add_api_route(f"/orgs/{{org}}/{name}", _static(name))
    for path in ("/orgs/{org}", "/orgs/{org}/"):
        found.add_api_route(path, _first_page)
    return found


def _endpoint(name: str, page: Page) -> Callable[..., Awaitable[Response]]:
    async def endpoint(org: str, request: Request, state: AppState, db: Db) -> Response:
        given = await request.form() if request.method == "POST" else request.query_params
        fields = ImmutableMultiDict([(key, str(value)) for key, value in given.multi_items()])

        def answer(token: str) -> Response:
            return routes.answer(page, Visit(InOrg(request, state, db, org), name, fields, token))

        return await run_in_threadpool(with_csrf_token, request, answer)

    return endpoint


def _static(name: str) -> Callable[[], Response]:
    return lambda: rendering.static(name)


def _first_page(org: str) -> Response:
    return browser.redirect(f"/orgs/{org}/memories")


def _require_live_session(request: Request, db: PooledDatabase) -> None:
    """After a merge or a takeover, a write would be nobody's or a stranger's."""
    browser.require_sign_in(request, db)
