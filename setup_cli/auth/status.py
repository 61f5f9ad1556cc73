"""The state of the sign-in to a server, for whoami and doctor."""

import threading
from dataclasses import dataclass, field
from typing import Any

from setup_cli.auth import account, sign_ins
from setup_cli.auth.session import Session
from setup_cli.base.contexts import Contexts
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.net import addresses
from setup_cli.net.errors import KeyringUnavailable, late

DEADLINE_SECONDS = 5.0
PLACES = {"keyring": "in the system's keyring", "file": "in a file that only you can read"}


@dataclass
class SignInStatus:
    server: str
    # Both empty while nobody is signed in.
    email: str = ""
    kept_in: str = ""
    roles: dict[str, str] = field(default_factory=dict)
    pending: list[str] = field(default_factory=list)
    removed_from: list[str] = field(default_factory=list)
    until: int = 0
    version: str = ""
    database: str = ""
    # None if the server has just confirmed all this.
    problem: MemstoreError | None = None

    def as_json(self) -> dict[str, Any]:
        return {
            "server": self.server,
            "signed_in": bool(self.kept_in),
            "email": self.email or None,
            "token": self.kept_in or None,
            "orgs": [{"name": org, "role": role} for org, role in self.roles.items()],
            "pending": self.pending,
            "removed_from": self.removed_from,
            "problem": self.problem and str(self.problem),
        }


def known_servers(folders: Folders) -> list[str]:
    signed_in = [sign_in.server for sign_in in sign_ins.everywhere(folders)]
    return list(dict.fromkeys(signed_in + [team.server for team in Contexts(folders).teams]))


def of(folders: Folders, server: str) -> SignInStatus:
    # A request's own timeout covers neither a name lookup nor a reply that trickles in.
    answers: list[account.Account | MemstoreError] = []
    asking = threading.Thread(target=lambda: answers.append(_ask(folders, server)), daemon=True)
    asking.start()
    asking.join(DEADLINE_SECONDS)
    answer = answers[0] if answers else late(addresses.shown(server))

    status = SignInStatus(server)
    if sign_in := sign_ins.load(folders, server):
        status.email, status.kept_in = sign_in.email, "keyring" if sign_in.is_in_keyring else "file"
    if isinstance(answer, MemstoreError):
        status.problem = answer
    else:
        status.email, status.roles, status.pending = answer.email, answer.roles, answer.pending
        status.until, status.version, status.database = answer.until, answer.version, answer.database
        joined = [team.org for team in Contexts(folders).teams if team.server == server and team.person == answer.id]
        status.removed_from = sorted({*answer.former_orgs, *joined} - answer.roles.keys())
    return status


def keyring_error(folders: Folders, server: str) -> KeyringUnavailable | None:
    """Return the keyring error that the next renewal would meet, if any."""
    try:
        if sign_in := sign_ins.load(folders, server):
            sign_in.read_refresh_token(may_prompt=False)
    except KeyringUnavailable as error:
        return error
    return None


def _ask(folders: Folders, server: str) -> account.Account | MemstoreError:
    try:
        with Session(folders, server, started_by_host=False, may_prompt=False) as session:
            return account.read(session.request("GET", account.ME, timeout=DEADLINE_SECONDS), server)
    except MemstoreError as error:
        return error
