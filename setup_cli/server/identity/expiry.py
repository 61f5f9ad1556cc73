"""The clock by which sessions, tokens and links expire, and the removal of their rows."""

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


def now() -> int:
    return int(time.time())


def delete_expired(db: Database) -> None:
    """Delete rows an hour after they expire, so that a late device is told "expired", not "unknown"."""
    with db.transaction():
        db.lock("identity:clearing")
        for table in _EXPIRING:
            db.execute(f"DELETE FROM {table} WHERE expires_at < ?", [now() - HOUR])
