"""Orgs and who is in them. Whoever calls these has already been admitted as an admin, or runs the server."""

import re
from dataclasses import dataclass

from setup_cli.base import clock
from setup_cli.memory.database import Database
from setup_cli.memory.statements import agreement
from setup_cli.server.errors import Refusal

ADMIN = "admin"
MEMBER = "member"
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,62}")


@dataclass(frozen=True)
class Membership:
    id: str
    email: str
    verified: bool
    role: str
    joined_at: str

    def matches(self, id_or_email: str) -> bool:
        return id_or_email.strip().lower() in (self.id, self.email)


def create_org(db: Database, name: str) -> None:
    if not _NAME.fullmatch(name):
        raise Refusal(422, "invalid", "An org's name is up to 63 lower-case letters, digits, - and _, such as acme.")
    db.execute("INSERT INTO orgs VALUES (?, ?) ON CONFLICT DO NOTHING", [name, clock.now()])


def org_names(db: Database) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM orgs ORDER BY name")]


def require_org(db: Database, org: str) -> None:
    if not db.execute("SELECT 1 FROM orgs WHERE name = ?", [org]):
        raise Refusal(404, "no_such_org", "This server has no org of that name. Check its spelling.")


def lock_org(db: Database, org: str) -> None:
    """Until this transaction ends, nobody else changes who is in the org."""
    db.lock(f"members:{org}")


def roles_of(db: Database, person_id: str) -> dict[str, str]:
    return dict(db.execute("SELECT org, role FROM members WHERE person_id = ? ORDER BY org", [person_id]))


def former_orgs(db: Database, person_id: str) -> list[str]:
    return [
        org for (org,) in db.execute("SELECT org FROM former_members WHERE person_id = ? ORDER BY org", [person_id])
    ]


def of(db: Database, org: str) -> list[Membership]:
    rows = db.execute(
        "SELECT id, email, verified, role, joined_at FROM members JOIN people ON id = person_id "
        "WHERE org = ? ORDER BY email, joined_at",
        [org],
    )
    return [Membership(person_id, email, bool(verified), *rest) for person_id, email, verified, *rest in rows]


def add(db: Database, org: str, person_id: str, role: str = MEMBER) -> None:
    """Add or promote a member. It never demotes an admin."""
    with db.transaction():
        db.execute(
            "INSERT INTO members VALUES (?, ?, ?, ?) "
            f"ON CONFLICT (person_id, org) DO UPDATE SET role = excluded.role WHERE excluded.role = '{ADMIN}'",
            [org, person_id, role, clock.now()],
        )
        for table in ("join_requests", "former_members"):
            db.execute(f"DELETE FROM {table} WHERE org = ? AND person_id = ?", [org, person_id])


def remove(db: Database, org: str, who: str) -> list[Membership]:
    """Takes out the account with this id, or every account with this address."""
    with db.transaction():
        lock_org(db, org)
        everyone = of(db, org)
        leaving = [member for member in everyone if member.matches(who)]
        if not leaving:
            raise Refusal(404, "no_such_member", f"That is not a member of {org}. `memstore org members` lists them.")
        admins = {member for member in everyone if member.role == ADMIN}
        if admins and admins <= set(leaving):
            message = f"The last admin of {org} cannot go. First add another, with `memstore invite --admin`."
            raise Refusal(409, "last_admin", message)
        for member in leaving:
            db.execute("DELETE FROM members WHERE org = ? AND person_id = ?", [org, member.id])
            db.execute("INSERT INTO former_members (org, person_id) VALUES (?, ?)", [org, member.id])
            # Either kind of link would let them back in.
            db.execute(
                "DELETE FROM invitations WHERE org = ? AND (invited_by = ? OR email = ?)",
                [org, member.id, member.email],
            )
            # They have seen these secrets.
            db.execute("DELETE FROM service_keys WHERE org = ? AND created_by = ?", [org, member.id])
            agreement.withdraw(db, org, member.id)
    return leaving


def disown(db: Database, org: str, person_id: str) -> None:
    """Remove a membership that someone else took in this person's name, with no right to export its notes."""
    with db.transaction():
        remove(db, org, person_id)
        db.execute("DELETE FROM former_members WHERE org = ? AND person_id = ?", [org, person_id])
