"""Service keys: a program's way into one org. Only a hash is stored."""

import re
import secrets
from dataclasses import dataclass

from setup_cli.base import clock
from setup_cli.memory.database import Database
from setup_cli.server.errors import Refusal
from setup_cli.server.identity.hashed_secrets import digest, new_secret

PREFIX = "msk_"
# A key's access is one of these, or "read-write".
READ, WRITE = "read", "write"
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,62}")
_COLUMNS = "id, org, name, access, created_by, created_at"


@dataclass(frozen=True)
class Key:
    id: str
    org: str
    name: str
    access: str
    created_by: str
    created_at: str


def create(db: Database, org: str, name: str, access: str, created_by: str = "") -> tuple[Key, str]:
    """Store a key, and return it with its secret, which cannot be had again."""
    if not _NAME.fullmatch(name):
        raise Refusal(422, "invalid", "A key's name is up to 63 letters, digits, dots, - and _, such as nightly-ci.")
    key, secret = Key(f"k_{secrets.token_hex(10)}", org, name, access, created_by, clock.now()), new_secret(PREFIX)
    if not db.execute(
        f"INSERT INTO service_keys ({_COLUMNS}, hash) VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id",
        [*vars(key).values(), digest(secret)],
    ):
        raise Refusal(409, "name_taken", f"{org} has a key of that name. Revoke it, or choose another name.")
    return key, secret


def for_secret(db: Database, secret: str) -> Key | None:
    return next(iter(_where(db, "hash", digest(secret))), None)


def with_id(db: Database, key_id: str) -> Key | None:
    return next(iter(_where(db, "id", key_id)), None)


def of(db: Database, org: str) -> list[Key]:
    return _where(db, "org", org)


def made_by(db: Database, person_id: str) -> list[Key]:
    return _where(db, "created_by", person_id)


def revoke(db: Database, org: str, name_or_id: str) -> None:
    if not db.execute("DELETE FROM service_keys WHERE org = ? AND ? IN (name, id) RETURNING id", [org, name_or_id]):
        raise Refusal(404, "no_such_key", f"{org} has no such key. `memstore keys list` shows them.")


def _where(db: Database, column: str, value: str) -> list[Key]:
    rows = db.execute(f"SELECT {_COLUMNS} FROM service_keys WHERE {column} = ? ORDER BY name", [value])
    return [Key(*row) for row in rows]
