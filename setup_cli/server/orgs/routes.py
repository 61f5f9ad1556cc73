"""The API of orgs."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, Header

from setup_cli import __version__
from setup_cli.server import access, limits
from setup_cli.server.access import AsAdmin, SignedIn
from setup_cli.server.accounts import merging
from setup_cli.server.errors import Refusal
from setup_cli.server.identity import expiry, people, tokens
from setup_cli.server.orgs import mail_queue, members, requests
from setup_cli.server.orgs.admin import Json, OrgAdmin
from setup_cli.server.state import AppState, Db

_REQUESTS_AN_HOUR = 30

router = APIRouter()


async def _admin(member: AsAdmin, state: AppState, db: Db) -> OrgAdmin:
    return OrgAdmin(state, member.viewer.org, member.viewer.person, db)


Admin = Annotated[OrgAdmin, Depends(_admin)]
Text = Annotated[str, Body(embed=True, max_length=320)]


@router.get("/api/me")
def me(caller: SignedIn, state: AppState, db: Db, authorization: Annotated[str, Header()]) -> Json:
    past = {"former_orgs": members.former_orgs(db, caller.id), "former_ids": merging.former_ids(db, caller.id)}
    return {
        "id": caller.id,
        "email": caller.email,
        "kind": "service" if caller.is_service else "person",
        "orgs": [{"name": org, "role": role} for org, role in access.roles_of(db, caller).items()],
        "pending": [request.org for request in requests.by_person(db, caller.id)],
        "until": tokens.sign_in_end(db, authorization.partition(" ")[2].strip()),
        "server": {"version": __version__, "database": state.storage.kind},
        **{name: values for name, values in past.items() if values},
    }


@router.post("/api/orgs/{org}/requests", status_code=202)
def ask_to_join(org: str, caller: SignedIn, state: AppState, db: Db) -> Json:
    if not (person := people.by_id(db, caller.id)):
        raise Refusal(403, "forbidden", "A service key belongs to one org, and cannot ask to join another.")
    limits.throttle(db, f"join:{person.id}", _REQUESTS_AN_HOUR, expiry.HOUR)
    request = requests.ask(db, org, person)
    return {"emailed": mail_queue.tell_admins(state, request)}


@router.get("/api/orgs/{org}/requests")
def list_requests(admin: Admin) -> Json:
    return admin.list_requests()


@router.post("/api/orgs/{org}/requests/decide")
def decide_request(admin: Admin, who: Text, approve: Annotated[bool, Body()]) -> Json:
    return admin.decide_request(who, approve)


@router.post("/api/orgs/{org}/invitations", status_code=201)
def invite(admin: Admin, email: Text, role: Annotated[Literal["member", "admin"], Body()] = "member") -> Json:
    return admin.invite(email, role)


@router.get("/api/orgs/{org}/members")
def list_members(admin: Admin) -> Json:
    return admin.list_members()


@router.post("/api/orgs/{org}/members/remove")
def remove_member(admin: Admin, who: Text) -> Json:
    return admin.remove_member(who)


@router.post("/api/orgs/{org}/keys", status_code=201)
def create_key(admin: Admin, name: Text, access: Annotated[Literal["read", "write", "read-write"], Body()]) -> Json:
    return admin.create_key(name, access)


@router.get("/api/orgs/{org}/keys")
def list_keys(admin: Admin) -> Json:
    return admin.list_keys()


@router.post("/api/orgs/{org}/keys/revoke")
def revoke_key(admin: Admin, name: Text) -> Json:
    return admin.revoke_key(name)


@router.post("/api/orgs/{org}/policies")
def set_policy(admin: Admin, name: Text, value: Annotated[str, Body()]) -> Json:
    return admin.set_policy(name, value)
