"""Requests to a team's server, as whoever is signed in there."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Self

import httpx

from setup_cli.auth import renewal, sign_ins, tokens
from setup_cli.auth.sign_ins import SignIn
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.net import addresses, environment
from setup_cli.net.errors import SignInNeeded, Unreachable, unexpected
from setup_cli.net.transport import TIMEOUT_SECONDS, Transport, document


class Session:
    def __init__(self, folders: Folders, server: str, *, started_by_host: bool, may_prompt: bool = True) -> None:
        self._folders = folders
        self._server = server
        self._transport = Transport()
        # Whether a locked keyring may open its dialog.
        self._may_prompt = may_prompt and not started_by_host and os.isatty(2)
        if started_by_host:
            environment.adopt(folders)
        elif sign_ins.load(folders, server):
            with suppress(OSError):  # Reading needs no write access.
                environment.record(folders)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def request(
        self,
        method: str,
        path: str,
        *,
        json: Any = None,
        headers: Mapping[str, str] | None = None,
        timeout: float = TIMEOUT_SECONDS,
    ) -> httpx.Response:
        """Send, renewing the sign-in as needed. Raises SignInNeeded on a 401, and Unreachable as `send` does."""

        def send_as(sign_in: SignIn) -> httpx.Response:
            return send(self._transport, sign_in, method, path, headers, json=json, timeout=timeout)

        sign_in = renewal.current(self._folders, self._server)
        failure = None
        if sign_in.is_due:
            started = time.monotonic()
            try:
                sign_in = self._renew(sign_in, timeout)
            except Unreachable as error:
                if time.monotonic() - started >= timeout:
                    raise
                failure = error  # The token may well still hold: it is renewed early, and clocks jump.
        response = send_as(sign_in)
        if response.status_code != 401:
            return response
        if failure:
            raise failure
        response = send_as(self._renew(sign_in, timeout))
        if response.status_code == 401:
            server = self._server
            raise SignInNeeded(f"{addresses.shown(server)} rejects your sign-in. Run `memstore login {server}`.")
        return response

    def _renew(self, stale: SignIn, timeout: float) -> SignIn:
        if stale.is_renewable:
            return renewal.renew(self._folders, stale, may_prompt=self._may_prompt, timeout=timeout)
        with sign_ins.locked(self._folders, self._server, lock_timeout=timeout):
            if sign_ins.load(self._folders, self._server) == stale:
                sign_ins.expire(self._folders, stale)
        return renewal.current(self._folders, self._server)


def send(
    transport: Transport, sign_in: SignIn, method: str, path: str, headers: Mapping[str, str] | None = None, **more: Any
) -> httpx.Response:
    """Send one request, with no renewal. Raises Unreachable if a captive portal or a gateway answers."""
    signed = {**(headers or {}), "Authorization": f"Bearer {sign_in.access_token}"}
    url = f"{sign_in.server}/{path.removeprefix('/')}"
    response = transport.send(method, url, headers=signed, **more)
    is_page = response.is_success and "html" in response.headers.get("Content-Type", "")
    is_foreign_401 = response.status_code == 401 and "error" not in document(response)
    if is_page or is_foreign_401 or 300 <= response.status_code < 400 or response.status_code in (407, 511):
        raise unexpected(addresses.shown(sign_in.server), response.status_code)
    return response


def fixed_sign_in(server: str, token: str) -> SignIn:
    if not tokens.is_well_formed(token.strip()):
        raise MemstoreError("MEMSTORE_TOKEN does not hold a token; set it to a key from `memstore keys`.")
    return SignIn(server, token.strip())
