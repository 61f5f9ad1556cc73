"""Trades a refresh token for new tokens.

The old one is spent as soon as the server sees it, so the answer must be saved whatever happens to the caller. The
trade therefore runs in a detached process, which finishes even if the caller times out or is killed.
"""

import json
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

from setup_cli.auth import sign_ins, tokens
from setup_cli.auth.sign_ins import SignIn
from setup_cli.base import log, processes
from setup_cli.base.paths import Folders
from setup_cli.net import addresses
from setup_cli.net.errors import KeyringUnavailable, SignInNeeded, Unreachable
from setup_cli.net.transport import Transport

_FINAL_REFUSALS = ("invalid_grant", "invalid_client")


def renew(folders: Folders, stale: SignIn, *, may_prompt: bool, timeout: float) -> SignIn:
    """Return a sign-in newer than `stale`, renewing it unless another process has."""
    # Callers queue here, so that twenty of them start one process between them.
    with sign_ins.locked(folders, stale.server, "queue", lock_timeout=timeout):
        if current(folders, stale.server).access_token == stale.access_token:
            _run_detached([folders.config, folders.data, stale.server, stale.access_token, may_prompt], timeout)
        return current(folders, stale.server)


def current(folders: Folders, server: str) -> SignIn:
    if found := sign_ins.load(folders, server):
        return found
    if sign_ins.has_expired(folders, server):
        raise SignInNeeded(f"Your sign-in to {addresses.shown(server)} has expired. Run `memstore login {server}`.")
    raise SignInNeeded(f"You are not signed in to {addresses.shown(server)}. Run `memstore login {server}`.")


def _run_detached(order: list[object], timeout: float) -> None:
    process = processes.start_detached(processes.python_running(__name__), with_pipes=True)
    try:
        failure = json.loads(process.communicate(json.dumps(order).encode(), timeout)[0])
    except (subprocess.TimeoutExpired, ValueError):
        raise Unreachable("Your sign-in was not renewed in time; try again in a moment.") from None
    if failure:
        raise (KeyringUnavailable if failure["is_the_keyrings"] else Unreachable)(failure["message"])


def _exchange(folders: Folders, server: str, stale_token: str, may_prompt: bool) -> None:
    with sign_ins.locked(folders, server), Transport() as transport:
        old = sign_ins.load(folders, server)
        if not old or old.access_token != stale_token:
            return
        spent = old.read_refresh_token(may_prompt=may_prompt)
        sign_ins.save(folders, old)  # On a full disk, fail before the token is spent.
        try:
            new = _request(transport, replace(old, refresh_token=spent))
        except tokens.Refused as refusal:
            if refusal.code not in _FINAL_REFUSALS:
                raise Unreachable(str(refusal)) from None
            sign_ins.expire(folders, old)
            return
        with suppress(KeyringUnavailable):  # The file holds it until the next renewal.
            sign_ins.keep(folders, new, may_prompt=False)


def _request(transport: Transport, old: SignIn) -> SignIn:
    grant = {"grant_type": "refresh_token", "refresh_token": old.refresh_token}
    try:
        return tokens.request(transport, old, grant)
    except Unreachable:
        # If only the reply was lost, some issuers honour the spent token for just a moment longer.
        return tokens.request(transport, old, grant)


def _main() -> None:
    config, data, server, stale_token, may_prompt = json.load(sys.stdin)
    failure = None
    try:
        _exchange(Folders(config, data), server, stale_token, may_prompt)
    except Unreachable as error:
        failure = {"message": str(error), "is_the_keyrings": isinstance(error, KeyringUnavailable)}
    except Exception as error:
        failure = {"message": f"Your sign-in could not be renewed: {log.describe(error)}.", "is_the_keyrings": False}
    sys.stdout.write(json.dumps(failure))


if __name__ == "__main__":
    _main()
