"""`/install.sh`, `/install.ps1` and the wheel that they install. None needs a sign-in."""

from collections.abc import Awaitable, Callable
from functools import cache

from fastapi import APIRouter, Response

from setup_cli.install.program import script, wheel
from setup_cli.server.errors import Refusal

_running_code = cache(wheel.pack)


def router(public_url: str) -> APIRouter:
    """Build the wheel and the scripts now, since the files on disk can change under a running server."""
    packed, routes = _running_code(), APIRouter()
    address = f"{public_url}/install/{packed.sha256}/{packed.name}#sha256={packed.sha256}"
    for name in script.NAMES:
        routes.add_api_route(f"/{name}", _text_route(script.served(public_url, address, name)))

    @routes.get("/install/{sha256}/{name}")
    async def install_wheel(sha256: str, name: str) -> Response:
        if (sha256, name) != (packed.sha256, packed.name):
            raise Refusal(404, "not_found", "This server runs another version now. Get its installer again.")
        return Response(packed.content, media_type="application/zip")

    return routes


def _text_route(text: str) -> Callable[[], Awaitable[Response]]:
    async def install_script() -> Response:
        return Response(text, media_type="text/plain")

    return install_script
