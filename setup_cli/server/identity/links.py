"""One-time links for choosing a password, which serve both sign-up and reset.

Signing up stores only a link. The account and its password are made by whoever opens it, so there is nothing to
gain by registering somebody else's address first.
"""

from dataclasses import dataclass

from setup_cli.memory.database import Database
from setup_cli.server.identity import opaque, people, sessions, tokens

MAILED_SECONDS = opaque.HOUR
PRINTED_SECONDS = opaque.DAY


@dataclass(frozen=True)
class Link:
    email: str
    # Set on a link that the operator printed. A mailed one belongs to whoever owns the address.
    person_id: str | None
    next_path: str


def create(db: Database, public_url: str, link: Link) -> str:
    secret = opaque.new()
    seconds = PRINTED_SECONDS if link.person_id else MAILED_SECONDS
    db.execute(
        "INSERT INTO password_links (hash, email, person_id, next_path, expires_at) VALUES (?, ?, ?, ?, ?)",
        [opaque.digest(secret), link.email, link.person_id, link.next_path, opaque.now() + seconds],
    )
    return f"{public_url}/password?token={secret}"


def find(db: Database, secret: str) -> Link | None:
    rows = db.execute(
        "SELECT email, person_id, next_path FROM password_links WHERE hash = ? AND expires_at > ?",
        [opaque.digest(secret), opaque.now()],
    )
    return Link(*rows[0]) if rows else None


def account(db: Database, link: Link) -> people.Person | None:
    return people.by_id(db, link.person_id) if link.person_id else people.owner_of(db, link.email)


def use(db: Database, secret: str, link: Link, password: str) -> people.Person | None:
    """Sets the password and ends everything that the account had open. None if the link was used meanwhile."""
    with db.transaction():
        db.lock(f"address:{link.email}")
        if not find(db, secret):
            return None
        person = account(db, link) or _first_proof(db, link.email, password)
        people.set_password(db, person, password)
        sessions.end_all(db, person.id)
        tokens.revoke_all(db, person.id)
        db.execute("DELETE FROM password_links WHERE person_id = ?", [person.id])
        if person.verified:
            db.execute("DELETE FROM password_links WHERE email = ? AND person_id IS NULL", [person.email])
    return person


def _first_proof(db: Database, email: str, password: str) -> people.Person:
    """An unverified account becomes the owner's only if the owner knows its password."""
    invited = people.with_password(db, email, password)
    return people.mark_verified(db, invited) if invited else people.create_verified(db, email)
