"""A form's token comes from the browser's own cookies, so any replica can check it.

The session is part of it: a page that names one person cannot be submitted as another. Each showing of
a page has a token of its own, which tells a double click from the same form filled in again.
"""

import hmac
import secrets

from fastapi import Request

from setup_cli.server.identity.hashed_secrets import digest
from setup_cli.server.pages import cookies


def token(request: Request, secret: str) -> str:
    return _token(request, secret, showing=secrets.token_hex(8))


def is_genuine(request: Request, submitted: str) -> bool:
    secret = cookies.read(request, "csrf")
    return (
        bool(secret)
        # Another port of this host shares our cookies, but the browser says that it is not our origin.
        and request.headers.get("sec-fetch-site", "same-origin") in ("same-origin", "none")
        and hmac.compare_digest(submitted.encode(), _token(request, secret, submitted.partition("_")[0]).encode())
    )


def _token(request: Request, secret: str, showing: str) -> str:
    return f"{showing}_" + digest(f"{secret}:{cookies.read(request, 'session')}:{showing}")
