"""Requests to join an org."""

import secrets
import time
from dataclasses import dataclass

from setup_cli.base import clock
from setup_cli.memory.database import Database
from setup_cli.server.errors import Refusal
from setup_cli.server.identity import expiry
from setup_cli.server.identity.people import Person
from setup_cli.server.orgs import members

# After a denial, so that asking again cannot be used to pester the admins.
_QUIET_DAYS = 7


@dataclass(frozen=True)
class JoinRequest:
    id: str
    org: str
    person_id: str
    email: str
    created_at: str


def ask(db: Database, org: str, person: Person) -> JoinRequest:
    """Store a request to join, or return the one that is waiting."""
    if not person.verified:
        message = "Your address is not verified. Ask an admin of that org to invite you, or verify it at /reset."
        raise Refusal(403, "forbidden", message)
    members.require_org(db, org)
    with db.transaction():
        members.lock_org(db, org)
        if org in members.roles_of(db, person.id):
            raise Refusal(409, "already_a_member", f"You are in {org} already. Run `memstore login`.")
        long_ago = clock.stamp(time.time() - _QUIET_DAYS * expiry.DAY)
        db.execute("DELETE FROM join_requests WHERE org = ? AND denied = 1 AND created_at < ?", [org, long_ago])
        db.execute(
            "INSERT INTO join_requests (id, org, person_id, denied, emailed, created_at) VALUES (?, ?, ?, 0, 0, ?) "
            "ON CONFLICT DO NOTHING",
            [f"r_{secrets.token_hex(10)}", org, person.id, clock.now()],
        )
        for request in _pending(db, "org = ? AND person_id = ?", org, person.id):
            return request
    raise Refusal(403, "forbidden", f"An admin of {org} declined your request. Ask them for an invitation.")


def claim_mailing(db: Database, request: JoinRequest) -> bool:
    """Mark the request as mailed. True for the first caller only."""
    return bool(
        db.execute("UPDATE join_requests SET emailed = 1 WHERE id = ? AND emailed = 0 RETURNING 1", [request.id])
    )


def unmailed(db: Database) -> list[JoinRequest]:
    return _pending(db, "emailed = 0")


def to_org(db: Database, org: str) -> list[JoinRequest]:
    return _pending(db, "org = ?", org)


def by_person(db: Database, person_id: str) -> list[JoinRequest]:
    return _pending(db, "person_id = ?", person_id)


def find(db: Database, org: str, id_or_email: str) -> JoinRequest:
    for request in _pending(db, "org = ? AND ? IN (join_requests.id, email)", org, id_or_email.strip().lower()):
        return request
    raise Refusal(404, "no_such_request", "No such request is waiting. Another admin may have answered it.")


def decide(db: Database, org: str, id_or_email: str, *, approve: bool) -> JoinRequest:
    with db.transaction():
        members.lock_org(db, org)
        request = find(db, org, id_or_email)
        if approve:
            members.add(db, org, request.person_id)
        else:
            db.execute("UPDATE join_requests SET denied = 1, created_at = ? WHERE id = ?", [clock.now(), request.id])
    return request


def _pending(db: Database, condition: str, *values: str) -> list[JoinRequest]:
    rows = db.execute(
        "SELECT join_requests.id, org, person_id, email, join_requests.created_at "
        f"FROM join_requests JOIN people ON people.id = person_id WHERE denied = 0 AND {condition} "
        "ORDER BY join_requests.created_at",
        values,
    )
    return [JoinRequest(*row) for row in rows]
