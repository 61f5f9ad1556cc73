"""What every request passes through: the limits, the log, and one form for every refusal."""

import logging
import time
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from setup_cli.base import log
from setup_cli.server import limits, logs
from setup_cli.server.config import ServerConfig
from setup_cli.server.errors import Refusal, Unavailable
from setup_cli.server.pages.guard import wants_page
from setup_cli.server.pages.rendering import refusal_page

HEALTH_PATH = "/health"


class Middleware:
    def __init__(self, app: ASGIApp, config: ServerConfig) -> None:
        self._app = app
        self._config = config
        self._rate = limits.RequestRate(config.requests_per_minute)
        self._headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
        if config.is_https:
            self._headers["Strict-Transport-Security"] = "max-age=31536000"
        own = urlsplit(config.public_url)
        port = f":{own.port}" if own.port else ""
        self._own_hosts = {own.netloc, *(f"{name}{port}" for name in ("localhost", "127.0.0.1", "[::1]"))}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # Behind a TLS proxy the last hop is plain.
        scope["scheme"] = "https" if self._config.is_https else "http"
        started, status = time.perf_counter(), 0

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            self._check_origin_and_rate(scope)
            receive = await limits.bounded_body(scope, receive, self._config.max_body_bytes)
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            response = answer(error if isinstance(error, Refusal) else _fault(error))
            if not status:
                await response(scope, receive, send_with_headers)
        finally:
            _log_request(scope, status, time.perf_counter() - started)

    def _check_origin_and_rate(self, scope: Scope) -> None:
        if self._config.local:
            # With no sign-in, this is all that keeps a web page in the user's browser out.
            headers = Headers(scope=scope)
            is_own_origin = headers.get("origin") in (None, *(f"http://{host}" for host in self._own_hosts))
            if headers.get("host", "").lower() not in self._own_hosts or not is_own_origin:
                raise Refusal(
                    403, "forbidden", f"This server answers only programs that use {self._config.public_url}."
                )
        if scope["path"] != HEALTH_PATH:
            self._rate.count(scope)


def log_if_unavailable(refusal: Refusal) -> None:
    if isinstance(refusal, Unavailable):
        logs.event("database_failed", logging.ERROR, error=str(refusal))


class _Answer(JSONResponse):
    """JSON for a program, and a page for a person."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__({"error": refusal.code, "message": refusal.message}, refusal.status, refusal.headers)
        self._refusal = refusal

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        if wants_page(request):
            await refusal_page(request, self._refusal)(scope, receive, send)
        else:
            await super().__call__(scope, receive, send)


def answer(refusal: Refusal) -> JSONResponse:
    log_if_unavailable(refusal)
    return _Answer(refusal)


def _fault(error: Exception) -> Refusal:
    logs.event("fault", logging.ERROR, error=log.describe(error))
    return Refusal(500, "server_error", "The server failed. Try again, or tell whoever runs it.")


def _log_request(scope: Scope, status: int, seconds: float) -> None:
    if scope["path"] == HEALTH_PATH and status == 200:
        return
    # The route's pattern, since a path can hold a link's secret.
    route = "/mcp" if scope["path"] == "/mcp" else getattr(scope.get("route"), "path", "")
    logs.event(
        "request",
        method=scope["method"],
        route=route or None,
        status=status,
        ms=round(seconds * 1000, 1),
        client=scope["client"][0] if scope.get("client") else None,
        caller=scope.get("state", {}).get("caller"),
    )
