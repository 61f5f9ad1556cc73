"""Accounts.

An address has one account. It is verified if its holder read mail sent there or was vouched for by the OpenID
provider. A printed invitation link makes an unverified one. Whoever printed the link could have used it, so that
address is only a label: it is never shown to another org, and the address's owner takes the account over (see
`accounts.takeover`). Earlier releases could give an address several accounts, at most one of them verified.
"""

import hmac
import secrets
from dataclasses import dataclass
from typing import Any

from email_validator import EmailNotValidError, validate_email

from setup_cli.base.errors import MemstoreError
from setup_cli.memory.database import Database
from setup_cli.server.identity import expiry, passwords

COLUMNS = "people.id, people.email, people.verified"


@dataclass(frozen=True)
class Person:
    id: str
    email: str
    verified: bool


def first(rows: list[tuple[Any, ...]]) -> Person | None:
    """Build a Person from the first row of a query that starts with COLUMNS."""
    return Person(rows[0][0], rows[0][1], bool(rows[0][2])) if rows else None


def find(db: Database, clauses: str, *values: object) -> Person | None:
    """Return the first person that `SELECT ... FROM people` finds with these clauses."""
    return first(db.execute(f"SELECT {COLUMNS} FROM people {clauses}", values))


def address(text: str) -> str:
    """An email address in the one spelling that is stored. Raises MemstoreError."""
    try:
        # ASCII only, so that no address can pass for another that looks the same.
        checked = validate_email(text.strip()[:300], allow_smtputf8=False, test_environment=True)
    except EmailNotValidError as error:
        raise MemstoreError("That is not an email address. It should look like name@example.com.") from error
    return str(checked.ascii_email).lower()


def by_id(db: Database, person_id: str) -> Person | None:
    return find(db, "WHERE id = ?", person_id)


def owner_of(db: Database, email: str) -> Person | None:
    """The verified account of an address."""
    return find(db, "WHERE email = ? AND verified = 1", address(email))


def with_address(db: Database, email: str) -> list[Person]:
    rows = db.execute(f"SELECT {COLUMNS} FROM people WHERE email = ? ORDER BY created_at, id", [address(email)])
    return [Person(person_id, name, bool(verified)) for person_id, name, verified in rows]


def by_id_or_email(db: Database, id_or_email: str) -> list[Person]:
    """Find accounts for the operator's commands. Raises MemstoreError if there is none."""
    found = with_address(db, id_or_email) if "@" in id_or_email else list(filter(None, [by_id(db, id_or_email)]))
    if not found:
        raise MemstoreError(
            f"No account matches {id_or_email}. Check the spelling, and that --database is the server's."
        )
    return found


def lock_address(db: Database, email: str) -> None:
    """Until this transaction ends, nobody else makes, enters or takes over an account of the address."""
    db.lock(f"address:{email}")


def with_hash(db: Database, email: str, attempt: str) -> Person | None:
    """Find the account whose password hash is `attempt`, from `hashed`. The caller limits attempts."""
    rows = db.execute(
        f"SELECT {COLUMNS}, password_hash FROM people WHERE email = ? ORDER BY verified DESC, created_at",
        [address(email)],
    )
    return first([row for row in rows if hmac.compare_digest(row[3] or "", attempt)])


def create_verified(db: Database, email: str, password: str | None = None) -> Person:
    """Create the account of a just-proved address, or return its existing one unchanged."""
    email = address(email)
    _insert(db, email, password, verified=True)
    person = owner_of(db, email)
    assert person
    return person


def create_unverified(db: Database, email: str, password: str) -> Person:
    email = address(email)
    return Person(_insert(db, email, password, verified=False), email, verified=False)


def mark_verified(db: Database, person: Person) -> Person:
    """Verify the account, and drop its password: whoever chose it had proved nothing."""
    db.execute("UPDATE people SET verified = 1, password_hash = NULL WHERE id = ?", [person.id])
    return Person(person.id, person.email, verified=True)


def set_password(db: Database, person: Person, password: str) -> None:
    db.execute("UPDATE people SET password_hash = ? WHERE id = ?", [hashed(db, person.email, password), person.id])


def _insert(db: Database, email: str, password: str | None, *, verified: bool) -> str:
    person_id = "p_" + secrets.token_hex(10)
    db.execute(
        "INSERT INTO people (id, email, verified, password_hash, created_at) VALUES (?, ?, ?, ?, ?)"
        " ON CONFLICT DO NOTHING",
        [person_id, email, int(verified), hashed(db, email, password) if password else None, expiry.now()],
    )
    return person_id


def hashed(db: Database, email: str, password: str) -> str:
    """Hash with the salt that an address's accounts share, so that timing does not reveal their number."""
    rows = db.execute("SELECT password_hash FROM people WHERE email = ? AND password_hash IS NOT NULL LIMIT 1", [email])
    return passwords.hashed(password, like=rows[0][0] if rows else None)
