"""A form's token comes from the browser's own cookies, so any replica can check it.

The session is part of it: a page that names one person cannot be submitted as another.
"""

import hmac

from fastapi import Request

from setup_cli.server.identity import opaque
from setup_cli.server.pages import cookies


def token(request: Request, secret: str) -> str:
    return opaque.digest(f"{secret}:{cookies.read(request, 'session')}")


def is_genuine(request: Request, submitted: str) -> bool:
    secret = cookies.read(request, "csrf")
    return (
        bool(secret)
        # Another port of this host shares our cookies, but the browser says that it is not our origin.
        and request.headers.get("sec-fetch-site", "same-origin") in ("same-origin", "none")
        and hmac.compare_digest(submitted.encode(), token(request, secret).encode())
    )
