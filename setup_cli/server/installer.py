"""`/install.sh` and the wheel that it installs. Neither needs a sign-in."""

from functools import cache

from fastapi import APIRouter, Response

from setup_cli.program import script, wheel
from setup_cli.server.errors import Refusal

_running_code = cache(wheel.pack)


def router(public_url: str) -> APIRouter:
    """Both are made now, since the files on disk can change under a running server."""
    packed, routes = _running_code(), APIRouter()
    text = script.served(public_url, f"{public_url}/install/{packed.sha256}/{packed.name}#sha256={packed.sha256}")

    @routes.get(script.PATH)
    async def install_script() -> Response:
        return Response(text, media_type="text/plain")

    @routes.get("/install/{sha256}/{name}")
    async def install_wheel(sha256: str, name: str) -> Response:
        if (sha256, name) != (packed.sha256, packed.name):
            raise Refusal(404, "not_found", f"This server runs another version now. Get {public_url}{script.PATH}.")
        return Response(packed.content, media_type="application/zip")

    return routes
