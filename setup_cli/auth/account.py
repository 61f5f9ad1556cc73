"""Who the server says you are, and asking to join an org."""

import re
from dataclasses import dataclass, field

import httpx

from setup_cli.auth.session import Session
from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.net import addresses
from setup_cli.net.errors import unexpected
from setup_cli.net.transport import document, quoted, reason

ME = "/api/me"
# The server may have to wait for its mail server.
MAILING_SECONDS = 60

# It becomes part of request paths.
_ORG = re.compile(r"[a-z0-9][a-z0-9._-]{0,99}")


@dataclass(frozen=True)
class Account:
    id: str
    # A service key's name stands here too.
    email: str
    is_service: bool
    # By org.
    roles: dict[str, str]
    pending: list[str]
    # When the sign-in ends unless it is used, and what the server runs. Empty if it does not say.
    until: int = 0
    version: str = ""
    database: str = ""
    # The orgs that have removed them, and the accounts that were merged into this one.
    former_orgs: list[str] = field(default_factory=list)
    former_ids: list[str] = field(default_factory=list)


def read(response: httpx.Response, server: str) -> Account:
    """Parse the reply to a request for ME."""
    said = document(response)
    if response.is_server_error or response.status_code == 429 or not said:
        raise unexpected(addresses.shown(server), response.status_code)
    runs = said["server"] if isinstance(said.get("server"), dict) else {}
    try:
        return Account(
            id=re.findall(r"\A[!-~]+\Z", said["id"])[0],
            email=quoted(said["email"] or "a service key"),
            is_service=said.get("kind") == "service",
            roles={org["name"]: quoted(org["role"]) for org in said["orgs"] if _ORG.fullmatch(org["name"])},
            pending=[quoted(org) for org in said.get("pending", ())],
            until=until if isinstance(until := said.get("until"), int) and 0 < until < 2**33 else 0,
            version=quoted(runs.get("version", "")),
            database=quoted(runs.get("database", "")),
            former_orgs=[org for org in said.get("former_orgs", ()) if _ORG.fullmatch(org)],
            former_ids=[str(former_id) for former_id in said.get("former_ids", ())],
        )
    except (LookupError, TypeError):
        raise MemstoreError(
            f"{addresses.shown(server)} did not say who you are ({reason(response)}); check the address."
        ) from None


def org_named(given: str) -> str:
    if not _ORG.fullmatch(name := given.strip().lower()):
        raise UsageError(f"{given[:60]!r} is not an org's name, which is one word such as acme.")
    return name


def ask_to_join(session: Session, server: str, org: str) -> bool:
    """Send the request, and return whether the admins were emailed."""
    response = session.request("POST", f"/api/orgs/{org}/requests", timeout=MAILING_SECONDS)
    if document(response).get("error") == "no_such_org":
        raise MemstoreError(f"{addresses.shown(server)} has no org named {org}; check the name with its admin.")
    if not response.is_success:
        raise MemstoreError(f"Could not ask to join {org} ({reason(response)}).")
    return bool(document(response).get("emailed"))
