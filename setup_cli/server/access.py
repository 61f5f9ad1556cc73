"""Who is calling, and what they may do in an org. Decided only here, and anew on every request."""

from dataclasses import dataclass, field
from functools import partial
from typing import Annotated

from fastapi import Depends, Request

from setup_cli.memory.database import Database
from setup_cli.memory.model import Viewer
from setup_cli.server.config import ServerConfig
from setup_cli.server.errors import Refusal
from setup_cli.server.identity import tokens
from setup_cli.server.orgs import keys, members
from setup_cli.server.pools import PooledDatabase
from setup_cli.server.state import AppState, Db

PERSON_HEADER = "Memstore-Person"


@dataclass(frozen=True)
class Caller:
    id: str
    # For a service key, its name.
    email: str
    is_service: bool = False
    # A person's access token, if they came with one.
    token: str = field(default="", repr=False)


@dataclass(frozen=True)
class Member:
    viewer: Viewer
    # An email address, or a key's name.
    name: str
    may_read: bool = True
    may_write: bool = True
    is_removed: bool = False


def authenticate(db: Database, config: ServerConfig, bearer: str) -> Caller | None:
    if bearer.startswith(keys.PREFIX):
        key = keys.for_secret(db, bearer)
        return Caller(key.id, key.name, is_service=True) if key else None
    person = tokens.person_for_token(db, config, bearer)
    return Caller(person.id, person.email, token=bearer) if person else None


def roles_of(db: Database, caller: Caller) -> dict[str, str]:
    """Each org that holds the caller, with a person's role or a key's access."""
    if caller.is_service:
        key = keys.with_id(db, caller.id)
        return {key.org: key.access} if key else {}
    return members.roles_of(db, caller.id)


def admit(db: PooledDatabase, caller: Caller, org: str) -> Member:
    role = roles_of(db, caller).get(org)
    if role is None:
        _require_live_token(db, caller)  # If a merge took the role just now, the client must keep its queue.
        raise Refusal(403, "not_a_member", "You are not a member of that org. Ask one of its admins to let you in.")
    db.before_commit = partial(_require_live_token, db, caller)
    viewer = Viewer(org, caller.id, is_admin=role == members.ADMIN, is_service=caller.is_service)
    return Member(viewer, caller.email, may_read=role != keys.WRITE, may_write=role != keys.READ)


def admit_admin(db: PooledDatabase, caller: Caller, org: str) -> Member:
    return require_admin(admit(db, caller, org))


def require_admin(member: Member) -> Member:
    if not member.viewer.is_admin:
        raise Refusal(403, "forbidden", f"Only an admin of {member.viewer.org} can do that.")
    return member


def _require_live_token(db: Database, caller: Caller) -> None:
    """Refuse if the sign-in has ended. After a merge or takeover, a write would be nobody's or a stranger's."""
    if caller.token and tokens.sign_in_end(db, caller.token) is None:
        raise Refusal(401, "sign_in", "Your sign-in has ended. Sign in again, with `memstore login`.")


def signed_in(request: Request, state: AppState, db: Db) -> Caller:
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    caller = authenticate(db, state.config, bearer.strip()) if scheme.lower() == "bearer" else None
    if caller is None:
        challenge = f'Bearer resource_metadata="{state.config.public_url}/.well-known/oauth-protected-resource/mcp"'
        raise Refusal(401, "sign_in", "Sign in first, with `memstore login`.", {"WWW-Authenticate": challenge})
    request.state.caller = caller.id
    if request.headers.get(PERSON_HEADER, caller.id) != caller.id:
        raise Refusal(409, "other_person", "Someone else is signed in now. Sign in again with `memstore login`.")
    return caller


def _in_org(org: str, request: Request, state: AppState, db: Db) -> Member:
    return admit(db, signed_in(request, state, db), org)


def _in_org_or_removed(org: str, request: Request, state: AppState, db: Db) -> Member:
    caller = signed_in(request, state, db)
    if org not in members.former_orgs(db, caller.id):
        return admit(db, caller, org)
    db.before_commit = partial(_require_live_token, db, caller)
    return Member(Viewer(org, caller.id), caller.email, is_removed=True)


def _as_admin(org: str, request: Request, state: AppState, db: Db) -> Member:
    return admit_admin(db, signed_in(request, state, db), org)


SignedIn = Annotated[Caller, Depends(signed_in)]
InOrg = Annotated[Member, Depends(_in_org)]
InOrgOrRemoved = Annotated[Member, Depends(_in_org_or_removed)]
AsAdmin = Annotated[Member, Depends(_as_admin)]
