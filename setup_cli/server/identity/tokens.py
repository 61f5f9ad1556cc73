"""A grant is one approval of one client by one person. Its code and tokens work only while its row exists."""

import secrets
from dataclasses import dataclass

from authlib.oauth2.rfc6749 import AuthorizationCodeMixin

from setup_cli.memory.database import Database
from setup_cli.server.config import ServerConfig
from setup_cli.server.identity import expiry, people
from setup_cli.server.identity.clients import Client
from setup_cli.server.identity.hashed_secrets import digest, new_secret

SCOPE = "memory"
CODE_SECONDS = 5 * expiry.MINUTE
ACCESS_SECONDS = expiry.HOUR
REFRESH_SECONDS = 90 * expiry.DAY
GRACE_SECONDS = expiry.MINUTE


@dataclass(frozen=True)
class Tokens:
    access_token: str
    refresh_token: str


@dataclass(frozen=True)
class Credential(AuthorizationCodeMixin):
    """A stored code or token, with its grant. The methods are what authlib asks of one."""

    grant_id: str
    client_id: str
    redirect_uri: str | None
    code_challenge: str | None
    newest_generation: int
    # The newest whose access token has been presented, which shows that its reply arrived.
    used_generation: int
    generation: int
    spent_at: int | None

    code_challenge_method = "S256"

    def get_redirect_uri(self) -> str | None:
        return self.redirect_uri

    def get_scope(self) -> str:
        return SCOPE

    def check_client(self, client: Client) -> bool:
        return client.id == self.client_id

    def is_replayed(self) -> bool:
        """Whether a spent token is reused. The last one holds while its reply may be lost, or briefly if raced."""
        if self.spent_at is None:
            return False
        if self.generation < self.newest_generation - 1:
            return True
        return self.used_generation > self.generation and expiry.now() - self.spent_at > GRACE_SECONDS


def person_for_token(db: Database, config: ServerConfig, access_token: str) -> people.Person | None:
    rows = db.execute(
        f"SELECT {people.COLUMNS}, g.id, t.generation, g.used_generation"
        " FROM oauth_tokens t JOIN oauth_grants g ON g.id = t.grant_id JOIN people ON people.id = g.person_id"
        " WHERE t.hash = ? AND t.kind = 'access' AND t.expires_at > ? AND g.resource = ?",
        [digest(access_token), expiry.now(), config.resource],
    )
    for *_, grant_id, generation, used_generation in rows:
        if generation > used_generation:
            db.execute(
                "UPDATE oauth_grants SET used_generation = ? WHERE id = ? AND used_generation < ?",
                [generation, grant_id, generation],
            )
    return people.first(rows)


def sign_in_end(db: Database, access_token: str) -> int | None:
    """When this token's sign-in ends unless it is renewed first. None for a service key."""
    sql = "SELECT g.expires_at FROM oauth_tokens t JOIN oauth_grants g ON g.id = t.grant_id WHERE t.hash = ?"
    return next((moment for (moment,) in db.execute(sql, [digest(access_token)])), None)


def issue(db: Database, config: ServerConfig, person_id: str, client_id: str = "") -> Tokens:
    """Create a grant and its first tokens, with no browser."""
    return mint(db, start_grant(db, config, person_id, client_id), generation=1)


def start_grant(
    db: Database,
    config: ServerConfig,
    person_id: str,
    client_id: str,
    redirect_uri: str | None = None,
    code_challenge: str | None = None,
) -> str:
    grant_id = secrets.token_hex(12)
    db.execute(
        "INSERT INTO oauth_grants (id, person_id, client_id, resource, redirect_uri, code_challenge, generation,"
        " expires_at) VALUES (?, ?, ?, ?, ?, ?, 0, ?)",
        [grant_id, person_id, client_id, config.resource, redirect_uri, code_challenge, expiry.now() + expiry.HOUR],
    )
    return grant_id


def save_code(db: Database, grant_id: str, code: str) -> None:
    _save(db, code, "code", grant_id, 0, CODE_SECONDS)


def mint(db: Database, grant_id: str, generation: int) -> Tokens:
    """Issue tokens, and spend the whole generation before, so that two from a grace period cannot both live on."""
    tokens = Tokens(new_secret("msa_"), new_secret("msr_"))
    db.execute(
        "UPDATE oauth_tokens SET spent_at = ? WHERE grant_id = ? AND generation = ? AND spent_at IS NULL",
        [expiry.now(), grant_id, generation - 1],
    )
    _save(db, tokens.access_token, "access", grant_id, generation, ACCESS_SECONDS)
    _save(db, tokens.refresh_token, "refresh", grant_id, generation, REFRESH_SECONDS)
    db.execute(
        "UPDATE oauth_grants SET generation = ?, expires_at = ? WHERE id = ?",
        [generation, expiry.now() + REFRESH_SECONDS, grant_id],
    )
    return tokens


def find_locked(db: Database, config: ServerConfig, kind: str, secret: str) -> Credential | None:
    """Find a code or token, and lock its whole grant on every replica until the transaction ends."""
    for (grant_id,) in db.execute("SELECT grant_id FROM oauth_tokens WHERE hash = ?", [digest(secret)]):
        db.lock(f"grant:{grant_id}")
    rows = db.execute(
        "SELECT g.id, g.client_id, g.redirect_uri, g.code_challenge, g.generation, g.used_generation,"
        " t.generation, t.spent_at FROM oauth_tokens t JOIN oauth_grants g ON g.id = t.grant_id"
        " WHERE t.hash = ? AND t.kind = ? AND t.expires_at > ? AND g.resource = ?",
        [digest(secret), kind, expiry.now(), config.resource],
    )
    return Credential(*rows[0]) if rows else None


def is_spent(db: Database, secret: str) -> bool:
    return bool(db.execute("SELECT 1 FROM oauth_tokens WHERE hash = ? AND spent_at IS NOT NULL", [digest(secret)]))


def revoke(db: Database, grant_id: str) -> None:
    db.execute("DELETE FROM oauth_grants WHERE id = ?", [grant_id])


def revoke_all(db: Database, person_id: str) -> None:
    db.execute("DELETE FROM oauth_grants WHERE person_id = ?", [person_id])


def _save(db: Database, secret: str, kind: str, grant_id: str, generation: int, seconds: int) -> None:
    db.execute(
        "INSERT INTO oauth_tokens (hash, kind, grant_id, generation, expires_at) VALUES (?, ?, ?, ?, ?)",
        [digest(secret), kind, grant_id, generation, expiry.now() + seconds],
    )
