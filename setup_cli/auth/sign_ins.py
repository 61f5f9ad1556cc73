"""The owner-only record of each sign-in, and where its refresh token is kept."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields

from setup_cli.auth import keychain
from setup_cli.base import contexts, files, locks
from setup_cli.base.paths import Folders
from setup_cli.net.errors import KeyringUnavailable, Unreachable

# Longer than a renewal can take.
LOCK_SECONDS = 180.0


@dataclass
class SignIn:
    server: str
    access_token: str = field(repr=False)
    # By this machine's clock, so only a hint: the server's 401 has the last word. 0 is never.
    renew_at: float = 0
    # Empty while the keyring holds the current one.
    refresh_token: str = field(default="", repr=False)
    # Empty where there is no keyring.
    keyring_entry: str = ""
    # These three are empty for a fixed token.
    client_id: str = ""
    token_endpoint: str = ""
    revocation_endpoint: str = ""
    person: str = ""
    email: str = ""

    @property
    def is_fixed(self) -> bool:
        return not self.client_id

    @property
    def is_in_keyring(self) -> bool:
        return bool(self.keyring_entry) and not self.refresh_token

    @property
    def is_renewable(self) -> bool:
        return bool(self.keyring_entry or self.refresh_token)

    @property
    def is_due(self) -> bool:
        return self.is_renewable and 0 < self.renew_at <= time.time()

    def read_refresh_token(self, *, may_prompt: bool) -> str:
        return keychain.read(self.keyring_entry, may_prompt=may_prompt) if self.is_in_keyring else self.refresh_token


def load(folders: Folders, server: str) -> SignIn | None:
    return _read(contexts.sign_in_path(folders, server))


def everywhere(folders: Folders) -> list[SignIn]:
    return [found for path in files.list_files(folders.in_data("sign-ins"), ".json") if (found := _read(path))]


def save(folders: Folders, sign_in: SignIn) -> None:
    files.write_json(contexts.sign_in_path(folders, sign_in.server), vars(sign_in), durable=True)
    files.remove(_expiry_mark(folders, sign_in.server))


def keep(folders: Folders, sign_in: SignIn, *, may_prompt: bool) -> None:
    """Save a new refresh token. It goes to the file first, and leaves it only once the keyring has it."""
    save(folders, sign_in)
    if sign_in.keyring_entry and sign_in.refresh_token:
        keychain.write(sign_in.keyring_entry, sign_in.refresh_token, may_prompt=may_prompt)
        sign_in.refresh_token = ""
        save(folders, sign_in)


def expire(folders: Folders, sign_in: SignIn) -> None:
    """Delete a sign-in that the server has ended, and leave a mark that it expired."""
    files.remove(contexts.sign_in_path(folders, sign_in.server))
    files.write_private(_expiry_mark(folders, sign_in.server), b"")
    if sign_in.keyring_entry:
        with suppress(KeyringUnavailable):  # The token in it is worthless.
            keychain.delete(sign_in.keyring_entry)


def has_expired(folders: Folders, server: str) -> bool:
    return os.path.exists(_expiry_mark(folders, server))


def remove(folders: Folders, server: str) -> None:
    files.remove(contexts.sign_in_path(folders, server))
    files.remove(_expiry_mark(folders, server))


@contextmanager
def locked(folders: Folders, server: str, name: str = "lock", lock_timeout: float = LOCK_SECONDS) -> Iterator[None]:
    """Lock the sign-in. Every change to it needs this."""
    try:
        with locks.held(f"{contexts.sign_in_path(folders, server)}.{name}", lock_timeout):
            yield
    except locks.LockBusy:
        raise Unreachable("Another memstore process is still renewing your sign-in; try again in a moment.") from None


def _read(path: str) -> SignIn | None:
    stored = files.read_json(path)
    if "server" not in stored or "access_token" not in stored:
        return None
    return SignIn(**{known.name: stored[known.name] for known in fields(SignIn) if known.name in stored})


def _expiry_mark(folders: Folders, server: str) -> str:
    return f"{contexts.sign_in_path(folders, server)}.expired"
