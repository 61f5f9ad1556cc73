"""One-time links for choosing a password, which serve both sign-up and reset.

Signing up stores only a link. The account and its password are made by whoever opens it, so there is nothing to
gain by registering somebody else's address first.
"""

from dataclasses import dataclass

from setup_cli.memory.database import Database
from setup_cli.server.accounts import merging, takeover
from setup_cli.server.accounts.takeover import Inheritance
from setup_cli.server.identity import expiry, people
from setup_cli.server.identity.hashed_secrets import digest, new_secret

MAILED_SECONDS = expiry.HOUR
PRINTED_SECONDS = expiry.DAY


@dataclass(frozen=True)
class Link:
    email: str
    # Set on a link that the operator printed. A mailed one belongs to whoever owns the address.
    person_id: str | None
    next_path: str


def create(db: Database, public_url: str, link: Link) -> str:
    secret = new_secret()
    seconds = PRINTED_SECONDS if link.person_id else MAILED_SECONDS
    db.execute(
        "INSERT INTO password_links (hash, email, person_id, next_path, expires_at) VALUES (?, ?, ?, ?, ?)",
        [digest(secret), link.email, link.person_id, link.next_path, expiry.now() + seconds],
    )
    return f"{public_url}/password?token={secret}"


def find(db: Database, secret: str) -> Link | None:
    rows = db.execute(
        "SELECT email, person_id, next_path FROM password_links WHERE hash = ? AND expires_at > ?",
        [digest(secret), expiry.now()],
    )
    return Link(*rows[0]) if rows else None


def use(db: Database, secret: str, link: Link, password: str) -> tuple[people.Person, Inheritance | None] | None:
    """Sets the password and ends everything that the account had open. None if the link was used meanwhile."""
    with db.transaction():
        people.lock_address(db, link.email)
        if not find(db, secret):
            return None
        printed_for = people.by_id(db, link.person_id) if link.person_id else None
        if link.person_id and not printed_for:
            return None
        person, inheritance = (printed_for, None) if printed_for else takeover.claim_address(db, link.email)
        people.set_password(db, person, password)
        merging.end_sign_ins(db, person)
        if person.verified:
            db.execute("DELETE FROM password_links WHERE email = ? AND person_id IS NULL", [person.email])
    return person, inheritance
