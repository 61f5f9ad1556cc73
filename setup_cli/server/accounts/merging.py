"""Makes two accounts one. Whoever calls this has proof that they are one person's, or runs the server."""

from setup_cli.memory import authorship
from setup_cli.memory.database import Database
from setup_cli.server.identity import sessions, tokens
from setup_cli.server.identity.people import Person
from setup_cli.server.orgs import keys, members


def merge(db: Database, former: Person, heir: Person) -> None:
    """Move everything to `heir`, and delete `former`. Call it in a transaction, with both addresses locked."""
    orgs = lock_orgs(db, [former, heir])
    if not former.verified:
        end_keys_and_invitations(db, former)
    end_sign_ins(db, former)
    for org in sorted({*orgs, *authorship.orgs_of(db, former.id)}):
        authorship.hand_over(db, org, former.id, heir.id)
    _move_memberships(db, former.id, heir.id)
    for table, column in (
        ("service_keys", "created_by"),
        ("invitations", "invited_by"),
        ("merged_people", "person_id"),
    ):
        db.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", [heir.id, former.id])
    _move(db, "oidc_subjects", "issuer", former.id, heir.id)
    db.execute("INSERT INTO merged_people (former_id, person_id) VALUES (?, ?)", [former.id, heir.id])
    db.execute("DELETE FROM people WHERE id = ?", [former.id])


def former_ids(db: Database, person_id: str) -> list[str]:
    """List the ids merged into this account. A machine may hold work queued under one."""
    rows = db.execute("SELECT former_id FROM merged_people WHERE person_id = ? ORDER BY former_id", [person_id])
    return [former_id for (former_id,) in rows]


def lock_orgs(db: Database, accounts: list[Person]) -> list[str]:
    orgs = sorted({org for account in accounts for org in members.roles_of(db, account.id)})
    for org in orgs:
        members.lock_org(db, org)
    return orgs


def end_sign_ins(db: Database, person: Person) -> None:
    """Ends its browser sessions, its tokens and the reset links that were printed for it."""
    sessions.end_all(db, person.id)
    tokens.revoke_all(db, person.id)
    db.execute("DELETE FROM password_links WHERE person_id = ?", [person.id])


def end_keys_and_invitations(db: Database, person: Person) -> None:
    """Revoke those that the person made, since they have seen the secrets."""
    for key in keys.made_by(db, person.id):
        keys.revoke(db, key.org, key.id)
    db.execute("DELETE FROM invitations WHERE invited_by = ?", [person.id])


def _move_memberships(db: Database, former: str, heir: str) -> None:
    roles = members.roles_of(db, former)
    for table in ("members", "former_members", "join_requests"):
        _move(db, table, "org", former, heir)
    for org in members.roles_of(db, heir):
        members.add(db, org, heir, roles.get(org, members.MEMBER))


def _move(db: Database, table: str, key: str, former: str, heir: str) -> None:
    """Give the former's rows to the heir. Where both have a row for a key, the heir's stays."""
    held = f"SELECT {key} FROM {table} WHERE person_id = ?"
    db.execute(f"DELETE FROM {table} WHERE person_id = ? AND {key} IN ({held})", [former, heir])
    db.execute(f"UPDATE {table} SET person_id = ? WHERE person_id = ?", [heir, former])
