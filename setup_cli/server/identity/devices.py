"""Sign-ins that wait for a person to enter a code in some other browser (RFC 8628)."""

from dataclasses import dataclass

from authlib.oauth2.rfc8628 import DeviceCredentialMixin

from setup_cli.memory.database import Database
from setup_cli.server.config import ServerConfig
from setup_cli.server.identity import clients, expiry, tokens
from setup_cli.server.identity.hashed_secrets import digest

SECONDS = 15 * expiry.MINUTE
POLL_SECONDS = 3


@dataclass(frozen=True)
class Device(DeviceCredentialMixin):
    hash: str
    client_id: str
    answered: bool
    # Set while an approval stands.
    grant_id: str | None
    polled_at: int
    expires_at: int

    def get_client_id(self) -> str:
        return self.client_id

    def get_scope(self) -> str:
        return tokens.SCOPE

    def is_expired(self) -> bool:
        return self.expires_at <= expiry.now()


def normalise_code(typed: str) -> str:
    letters = "".join(filter(str.isalnum, typed[:40])).upper()
    return f"{letters[:4]}-{letters[4:]}"


def save(db: Database, client_id: str, device_code: str, user_code: str) -> None:
    db.execute(
        "INSERT INTO oauth_devices (hash, user_code_hash, client_id, answered, polled_at, expires_at)"
        " VALUES (?, ?, ?, 0, 0, ?)",
        [digest(device_code), digest(user_code), client_id, expiry.now() + SECONDS],
    )


def waiting_client(db: Database, user_code: str) -> clients.Client | None:
    rows = db.execute(
        "SELECT client_id FROM oauth_devices WHERE user_code_hash = ? AND answered = 0 AND expires_at > ?",
        [digest(user_code), expiry.now()],
    )
    return clients.find(db, rows[0][0]) if rows else None


def answer(db: Database, config: ServerConfig, user_code: str, allowed_by: str | None) -> bool:
    """Record an approval or a denial. False if someone has answered already."""
    with db.transaction():
        rows = db.execute(
            "UPDATE oauth_devices SET answered = 1 WHERE user_code_hash = ? AND answered = 0 RETURNING hash, client_id",
            [digest(user_code)],
        )
        if rows and allowed_by:
            grant_id = tokens.start_grant(db, config, allowed_by, rows[0][1])
            db.execute("UPDATE oauth_devices SET grant_id = ? WHERE hash = ?", [grant_id, rows[0][0]])
    return bool(rows)


def poll(db: Database, device_code: str) -> Device | None:
    """Lock the device until the transaction ends, record the poll, and return the device as it was before."""
    device_hash = digest(device_code)
    db.lock(f"device:{device_hash}")
    rows = db.execute(
        "SELECT d.hash, d.client_id, d.answered, g.id, d.polled_at, d.expires_at FROM oauth_devices d"
        " LEFT JOIN oauth_grants g ON g.id = d.grant_id WHERE d.hash = ?",
        [device_hash],
    )
    db.execute("UPDATE oauth_devices SET polled_at = ? WHERE hash = ?", [expiry.now(), device_hash])
    return Device(*rows[0]) if rows else None


def finish(db: Database, device: Device) -> None:
    db.execute("DELETE FROM oauth_devices WHERE hash = ?", [device.hash])
