"""The token and revocation endpoints."""

import re
import time
from dataclasses import replace

from setup_cli.auth.sign_ins import SignIn
from setup_cli.base.errors import MemstoreError
from setup_cli.net import addresses
from setup_cli.net.errors import Unreachable
from setup_cli.net.transport import Transport, document, reason

_TOKEN = re.compile(r"[!-~]{1,8000}")
_YEAR_SECONDS = 365 * 86_400


class Refused(MemstoreError):
    """The authorization server refused, as opposed to an outage or a proxy's page."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def is_well_formed(token: object) -> bool:
    return isinstance(token, str) and bool(_TOKEN.fullmatch(token))


def request(transport: Transport, sign_in: SignIn, grant: dict[str, str]) -> SignIn:
    """Redeem a grant, and return the sign-in with new tokens."""
    form = {"client_id": sign_in.client_id, "resource": addresses.resource(sign_in.server), **grant}
    response = transport.send("POST", sign_in.token_endpoint, data=form)
    reply, server = document(response), addresses.shown(sign_in.server)
    if response.status_code in (400, 401) and isinstance(code := reply.get("error"), str):
        raise Refused(code, f"{server} refused the sign-in ({reason(response)}); try again, or tell its admin.")
    if response.status_code != 200 or not is_well_formed(reply.get("access_token")):
        raise Unreachable(f"{server} gave no token (HTTP {response.status_code}); try again later.")
    # Renewed a little early, so that a token seldom runs out on its way.
    lifetime = seconds(reply.get("expires_in"), default=0)
    return replace(
        sign_in,
        access_token=reply["access_token"],
        renew_at=lifetime and time.time() + lifetime - min(60, lifetime / 10),
        refresh_token=reply["refresh_token"] if is_well_formed(reply.get("refresh_token")) else sign_in.refresh_token,
    )


def revoke(transport: Transport, sign_in: SignIn, token: str, kind: str) -> None:
    server = addresses.shown(sign_in.server)
    if not sign_in.revocation_endpoint:
        raise Unreachable(f"{server} offers no way to revoke a sign-in.")
    form = {"client_id": sign_in.client_id, "token": token, "token_type_hint": kind}
    response = transport.send("POST", sign_in.revocation_endpoint, data=form, timeout=10)
    if response.status_code != 200 or b"<html" in response.content[:1000].lower():
        raise Unreachable(f"{server} did not confirm it ({reason(response)}).")


def seconds(value: object, *, default: float) -> float:
    """A duration that a server gave."""
    return float(value) if isinstance(value, int | float) and 0 < value < _YEAR_SECONDS else default
