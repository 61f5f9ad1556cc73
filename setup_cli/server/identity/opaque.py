"""Random secrets that expire. Only their digests are stored."""

import hashlib
import secrets
import time

from setup_cli.memory.database import Database

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_EXPIRING = (
    "browser_sessions",
    "oauth_clients",
    "oauth_devices",
    "oauth_grants",
    "oauth_tokens",
    "oidc_attempts",
    "password_links",
)


def new(prefix: str = "") -> str:
    return prefix + secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def now() -> int:
    return int(time.time())


def clear_expired(db: Database) -> None:
    """Rows stay an hour past their time, so that a late device is told "expired" and not "unknown"."""
    with db.transaction():
        db.lock("identity:clearing")
        for table in _EXPIRING:
            db.execute(f"DELETE FROM {table} WHERE expires_at < ?", [now() - HOUR])
