"""Serves the pages to this machine's user alone.

Every address starts with the secret. A cookie would also be sent to any other program that listens on this machine.
"""

import hmac
import secrets
import socket
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import ImmutableMultiDict
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from setup_cli.base import log, paths
from setup_cli.base.errors import MemstoreError
from setup_cli.web import agents, rendering, routes
from setup_cli.web.this_machine import ThisMachine
from setup_cli.web.visit import Page, Visit

IDLE_SECONDS = 30 * 60
_MAX_FORM_BYTES = 500_000
_PAGES = routes.PAGES | agents.PAGES


class LocalPages:
    def __init__(self, port: int, folder: str) -> None:
        self._folder = folder
        self._origin = f"http://127.0.0.1:{port}"
        self._hosts = {f"{name}:{port}" if port != 80 else name for name in ("127.0.0.1", "localhost")}
        self._secret = secrets.token_urlsafe(24)
        self._ticket = secrets.token_urlsafe(24)
        self._notices: list[str] = []
        # One change at a time, so that the second click of two finds the first one done.
        self._changing = threading.Lock()
        self.used_at = time.monotonic()
        self.app = Starlette(routes=[Route("/{path:path}", self._answer, methods=["GET", "POST"])])

    @property
    def link(self) -> str:
        return f"{self._origin}/{self._secret}/memories"

    @property
    def link_for_one_use(self) -> str:
        """For the browser's command line, which other users of the machine can read."""
        return f"{self._origin}/{self._ticket}"

    async def _answer(self, request: Request) -> Response:
        secret, _, name = request.path_params["path"].partition("/")
        if not self._is_from_our_page(request):
            return _refusal(403, "These pages answer only the link that `memstore ui` printed.")
        if self._ticket and _is_the_same(secret, self._ticket):
            self._ticket = ""
            return RedirectResponse(self.link, 303, rendering.HEADERS)
        if not _is_the_same(secret, self._secret):
            return _refusal(403, "Open the link that `memstore ui` printed. Each run has a new one.")
        self.used_at = time.monotonic()
        if name in rendering.STATIC_TYPES:
            return rendering.static(name)
        if not (page := _PAGES.get(("POST" if request.method == "POST" else "GET", name))):
            return (
                RedirectResponse(self.link, 303, rendering.HEADERS)
                if not name
                else _refusal(404, "There is no such page.")
            )
        fields = request.query_params.multi_items()
        if request.method == "POST":
            length = request.headers.get("content-length", "")
            if not (length.isdecimal() and int(length) <= _MAX_FORM_BYTES):
                return _refusal(413, "That is more than a memory can hold. Go back, and shorten it.")
            fields = [(key, str(value)) for key, value in (await request.form(max_files=0)).multi_items()]
        return await run_in_threadpool(self._run, page, name, fields, is_a_change=request.method == "POST")

    def _is_from_our_page(self, request: Request) -> bool:
        """A site can point its own name at 127.0.0.1, or post a form there."""
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        return host in self._hosts and origin in (None, f"http://{host}")

    def _run(self, page: Page, name: str, fields: list[tuple[str, str]], *, is_a_change: bool) -> Response:
        try:
            with self._changing if is_a_change else nullcontext():
                place = ThisMachine(f"/{self._secret}", self._folder, self._notices, is_a_change=is_a_change)
                return routes.answer(page, Visit(place, name, ImmutableMultiDict(fields)))
        except (MemstoreError, OSError) as error:
            return _refusal(500, f"{error} `memstore doctor` may say more.")
        except Exception as error:
            log.write(paths.locate(), "ui", log.describe(error))
            return _refusal(500, f"This is a bug in memstore: {log.describe(error)}.")
        finally:
            self.used_at = time.monotonic()


def serve(pages: LocalPages, listener: socket.socket, on_ready: Callable[[], None]) -> bool:
    """Serve until Ctrl-C, or until nobody has asked for anything for a while. Returns whether it was the latter."""
    # Uvicorn's log would hold the secret.
    config = uvicorn.Config(
        pages.app, log_config=None, log_level="critical", access_log=False, server_header=False, ws="none",
        lifespan="off", proxy_headers=False, timeout_graceful_shutdown=10,
    )  # fmt: skip
    server, is_idle = uvicorn.Server(config), threading.Event()

    def end_when_idle() -> None:
        while (left := pages.used_at + IDLE_SECONDS - time.monotonic()) > 0:
            time.sleep(left)
        is_idle.set()
        server.should_exit = True

    threading.Thread(target=end_when_idle, daemon=True).start()
    with suppress(KeyboardInterrupt):  # Once it has stopped, uvicorn raises the signal again.
        on_ready()
        server.run([listener])
    return is_idle.is_set()


def _is_the_same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def _refusal(status: int, message: str) -> Response:
    return rendering.page("refusal.html", status, problem=message)
