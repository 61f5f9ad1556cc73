"""The two ways to approve a sign-in: in a browser here (PKCE), or with a code on another device (RFC 8628)."""

import base64
import hashlib
import queue
import secrets
import time
from collections.abc import Callable

import httpx

from setup_cli.auth import discovery, tokens
from setup_cli.auth.discovery import Authority
from setup_cli.auth.listener import Listener
from setup_cli.auth.sign_ins import SignIn
from setup_cli.base.errors import MemstoreError
from setup_cli.net import addresses
from setup_cli.net.errors import Unreachable
from setup_cli.net.transport import Transport, document, quoted, reason

# Long enough to make an account and wait for its email.
APPROVAL_SECONDS = 15 * 60
SLOWER_SECONDS = 5

_DENIED = "The sign-in was denied in the browser, so nothing was changed."
_TIMED_OUT = "The sign-in was not approved in time; run the command again."


def in_browser(transport: Transport, authority: Authority, present: Callable[[str], None]) -> SignIn:
    """`present` gets the address to open."""
    verifier = secrets.token_urlsafe(48)
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=").decode()
    with Listener() as listener:
        client = discovery.register(transport, authority, listener.redirect_uri)
        asked = {
            "response_type": "code",
            "client_id": client.client_id,
            "redirect_uri": listener.redirect_uri,
            "state": listener.state,
            "code_challenge": challenge,
            "code_challenge_method": "S256",
        }
        present(str(httpx.URL(authority.authorization_endpoint).copy_merge_params(asked | authority.audience)))
        try:
            reply = listener.replies.get(timeout=APPROVAL_SECONDS)
        except queue.Empty:
            raise MemstoreError(_TIMED_OUT) from None
    if reply.get("iss", None if authority.requires_issuer else authority.issuer) != authority.issuer:
        raise MemstoreError(f"The browser's answer did not come from {authority.issuer}, so it was not used.")
    if reply.get("error") == "access_denied":
        raise MemstoreError(_DENIED)
    if "error" in reply:
        why = quoted(reply.get("error_description", reply["error"]))
        raise MemstoreError(f"{addresses.shown(authority.server)} refused the sign-in ({why}).")
    proof = {"code": reply["code"], "code_verifier": verifier, "redirect_uri": listener.redirect_uri}
    return tokens.request(transport, client, {"grant_type": "authorization_code", **proof})


def on_another_device(transport: Transport, authority: Authority, present: Callable[[str, str], None]) -> SignIn:
    """`present` gets the address to open and the code to show."""
    server = authority.server
    if not authority.device_endpoint:
        raise MemstoreError(f"{addresses.shown(server)} offers no sign-in by code; join from a machine with a browser.")
    client = discovery.register(transport, authority, None)
    asked = {"client_id": client.client_id, **authority.audience}
    response = transport.send("POST", authority.device_endpoint, data=asked)
    offer = document(response)
    if not (response.is_success and tokens.is_well_formed(offer.get("device_code")) and offer.get("user_code")):
        raise MemstoreError(f"{addresses.shown(server)} would not start a sign-in ({reason(response)}).")
    page = offer.get("verification_uri_complete") or offer.get("verification_uri")
    present(addresses.checked(page, server, "page for the code"), quoted(offer["user_code"]))

    grant = {"grant_type": discovery.DEVICE_GRANT, "device_code": offer["device_code"]}
    seconds = min(tokens.seconds(offer.get("expires_in"), default=APPROVAL_SECONDS), APPROVAL_SECONDS)
    return _poll(transport, client, grant, tokens.seconds(offer.get("interval"), default=5), seconds)


def _poll(transport: Transport, client: SignIn, grant: dict[str, str], interval: float, seconds: float) -> SignIn:
    deadline = time.monotonic() + seconds
    failure = MemstoreError(_TIMED_OUT)
    while time.monotonic() + interval < deadline:
        time.sleep(interval)
        try:
            return tokens.request(transport, client, grant)
        except Unreachable as error:  # The code still holds when the server is back.
            failure, interval = error, interval + SLOWER_SECONDS
        except tokens.Refused as refusal:
            failure = MemstoreError(_DENIED if refusal.code == "access_denied" else _TIMED_OUT)
            if refusal.code in ("access_denied", "expired_token"):
                break
            if refusal.code == "slow_down":
                interval += SLOWER_SECONDS
            elif refusal.code != "authorization_pending":
                raise
    raise failure
