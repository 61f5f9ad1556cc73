"""Who is signed in to the server's own pages."""

from setup_cli.memory.database import Database
from setup_cli.server.identity import expiry, people
from setup_cli.server.identity.hashed_secrets import digest, new_secret

SECONDS = 12 * expiry.HOUR


def start(db: Database, person_id: str) -> str:
    secret = new_secret()
    db.execute(
        "INSERT INTO browser_sessions (hash, person_id, expires_at) VALUES (?, ?, ?)",
        [digest(secret), person_id, expiry.now() + SECONDS],
    )
    return secret


def person(db: Database, secret: str) -> people.Person | None:
    clauses = "JOIN browser_sessions s ON s.person_id = people.id WHERE s.hash = ? AND s.expires_at > ?"
    return people.find(db, clauses, digest(secret), expiry.now())


def end(db: Database, secret: str) -> None:
    db.execute("DELETE FROM browser_sessions WHERE hash = ?", [digest(secret)])


def end_all(db: Database, person_id: str) -> None:
    db.execute("DELETE FROM browser_sessions WHERE person_id = ?", [person_id])
