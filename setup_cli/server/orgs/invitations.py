"""Invitations: single-use, expiring links, each for one address.

A link proves its address only if no org's admin has seen it: it went by mail, or whoever runs the server printed
it. Such a link takes over an unverified account. Any other can only make one (see `identity.people`), and never opens
or changes an existing account.
"""

import time
from dataclasses import dataclass

from setup_cli.base import clock
from setup_cli.memory.database import Database
from setup_cli.server.accounts import takeover
from setup_cli.server.errors import Refusal
from setup_cli.server.identity import expiry, people
from setup_cli.server.identity.hashed_secrets import digest
from setup_cli.server.orgs import members

DAYS = 7
PREFIX = "msi_"


@dataclass(frozen=True)
class Invitation:
    org: str
    email: str
    role: str
    proves_address: bool

    def is_for(self, person: people.Person) -> bool:
        # A link that proves nothing makes unverified accounts, so it accepts one too.
        return person.email == self.email and (person.verified or not self.proves_address)


def create(db: Database, secret: str, invitation: Invitation, invited_by: str) -> None:
    """Store an invitation, in place of any earlier one of that address to that org."""
    expires_at = clock.stamp(time.time() + DAYS * expiry.DAY)
    org, email = invitation.org, invitation.email
    with db.transaction():
        members.lock_org(db, org)
        db.execute(
            "DELETE FROM invitations WHERE org = ? AND (email = ? OR expires_at <= ?)", [org, email, clock.now()]
        )
        db.execute(
            "INSERT INTO invitations (hash, org, email, role, proves_address, invited_by, expires_at) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            [digest(secret), org, email, invitation.role, int(invitation.proves_address), invited_by, expires_at],
        )


def find(db: Database, secret: str) -> Invitation:
    sql = "SELECT org, email, role, proves_address FROM invitations WHERE hash = ? AND expires_at > ?"
    for org, email, role, proves_address in db.execute(sql, [digest(secret), clock.now()]):
        return Invitation(org, email, role, bool(proves_address))
    raise Refusal(404, "no_such_invitation", "This invitation was used, replaced or has expired. Ask for a new one.")


def takes_a_password(db: Database, invitation: Invitation) -> bool:
    """Whether the link may set a password. If not, the address's owner has to sign in."""
    accounts = people.with_address(db, invitation.email)
    return not any(account.verified or not invitation.proves_address for account in accounts)


def accept(db: Database, secret: str, person: people.Person) -> takeover.Inheritance | None:
    with db.transaction():
        invitation = find(db, secret)
        if not invitation.is_for(person):
            raise Refusal(403, "forbidden", f"This invitation is for {invitation.email}. Sign in with that address.")
        _spend(db, secret)
        inheritance = takeover.claim_address(db, invitation.email)[1] if invitation.proves_address else None
        members.add(db, invitation.org, person.id, invitation.role)
    return inheritance


def accept_with_password(db: Database, secret: str, password: str) -> tuple[people.Person, takeover.Inheritance | None]:
    with db.transaction():
        people.lock_address(db, find(db, secret).email)
        invitation = _spend(db, secret)
        if not takes_a_password(db, invitation):
            raise Refusal(403, "forbidden", f"{invitation.email} has an account. Sign in to it, then open the link.")
        if invitation.proves_address:
            person, inheritance = takeover.claim_address(db, invitation.email)
            people.set_password(db, person, password)
        else:
            person, inheritance = people.create_unverified(db, invitation.email, password), None
        members.add(db, invitation.org, person.id, invitation.role)
    return person, inheritance


def _spend(db: Database, secret: str) -> Invitation:
    members.lock_org(db, find(db, secret).org)
    invitation = find(db, secret)  # Again, now that nobody else can spend it.
    db.execute("DELETE FROM invitations WHERE hash = ?", [digest(secret)])
    return invitation


def withdraw(db: Database, org: str, email: str) -> bool:
    sql = "DELETE FROM invitations WHERE org = ? AND email = ? RETURNING 1"
    return bool(db.execute(sql, [org, email.strip().lower()]))


def open_in(db: Database, org: str) -> list[dict[str, str]]:
    sql = "SELECT email, role, expires_at FROM invitations WHERE org = ? AND expires_at > ? ORDER BY email"
    return [dict(zip(("email", "role", "expires_at"), row, strict=True)) for row in db.execute(sql, [org, clock.now()])]
