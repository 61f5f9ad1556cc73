"""Begins and ends the sign-in to a server."""

import secrets
from contextlib import suppress
from dataclasses import dataclass, replace

from setup_cli.auth import account, keychain, session, sign_ins, tokens
from setup_cli.auth.account import Account
from setup_cli.auth.sign_ins import SignIn
from setup_cli.base import paths
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.net import addresses, environment
from setup_cli.net.errors import KeyringUnavailable, Unreachable
from setup_cli.net.transport import Transport


@dataclass
class Ending:
    """What could not be done in signing out. This machine is signed out regardless."""

    # The reason, if the server still honours the token.
    not_revoked: str = ""
    left_in_keyring: bool = False


def identify(transport: Transport, sign_in: SignIn) -> Account:
    """Ask the server who this is. Do so before storing it, so that a bad token never replaces a good one."""
    response = session.send(transport, sign_in, "GET", account.ME)
    if response.status_code == 401:
        what = "the token in MEMSTORE_TOKEN" if sign_in.is_fixed else "the token that its sign-in service gave"
        raise MemstoreError(f"{addresses.shown(sign_in.server)} does not accept {what}; ask its admin.")
    return account.read(response, sign_in.server)


def begin(folders: Folders, fresh: SignIn, who: Account, *, may_prompt: bool) -> SignIn:
    """Store a sign-in in place of any earlier one. The result tells where its token went."""
    # A name of its own, because two MEMSTORE_HOMEs share one keyring.
    entry = f"{addresses.shown(fresh.server)} {secrets.token_hex(6)}" if fresh.refresh_token else ""
    new = replace(fresh, person=who.id, email=who.email, keyring_entry=entry)
    paths.prepare(folders)
    with sign_ins.locked(folders, new.server):
        earlier = sign_ins.load(folders, new.server)
        try:
            sign_ins.keep(folders, new, may_prompt=may_prompt)
        except keychain.NoKeyring:
            new.keyring_entry = ""
            sign_ins.save(folders, new)
        except KeyringUnavailable:
            pass  # A renewal moves it there once it is unlocked.
    environment.record(folders)
    if earlier:
        _withdraw(earlier, may_prompt=False)
    return new


def end(folders: Folders, server: str, *, may_prompt: bool) -> Ending:
    with sign_ins.locked(folders, server):
        sign_in = sign_ins.load(folders, server)
        ending = _withdraw(sign_in, may_prompt=may_prompt) if sign_in else Ending()
        sign_ins.remove(folders, server)
    return ending


def _withdraw(sign_in: SignIn, *, may_prompt: bool) -> Ending:
    if sign_in.is_fixed:
        return Ending("It is a fixed key, which an admin revokes with `memstore keys`.")
    ending = Ending(left_in_keyring=bool(sign_in.keyring_entry))
    held = {"refresh_token": "", "access_token": sign_in.access_token}
    try:
        held["refresh_token"] = sign_in.read_refresh_token(may_prompt=may_prompt)
    except KeyringUnavailable:
        ending.not_revoked = "The keyring would not give up its token."
    try:
        with Transport() as transport:
            for kind in filter(held.get, held):
                tokens.revoke(transport, sign_in, held[kind], kind)
    except Unreachable as error:
        ending.not_revoked = str(error)
    if sign_in.keyring_entry and held["refresh_token"]:
        with suppress(KeyringUnavailable):
            keychain.delete(sign_in.keyring_entry)
            ending.left_in_keyring = False
    return ending
