"""Limits on the size and the rate of requests."""

import asyncio
import time
from collections import Counter

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import Message, Receive, Scope

from setup_cli.memory.database import Database
from setup_cli.server.errors import Refusal, TooOften
from setup_cli.server.identity.hashed_secrets import digest

# An office shares an address. Without this limit, a made-up token for each request would escape the token's.
_TOKENS_PER_ADDRESS = 20
_BODY_TIMEOUT = 60


def throttle(db: Database, key: str, limit: int, seconds: int, *, about: str = "") -> None:
    """Counts one use of `key` on every replica, and raises TooOften past `limit` uses in `seconds`.

    Call it outside a transaction that may fail, or the count is rolled back too.
    """
    now = int(time.time())
    db.execute("DELETE FROM throttles WHERE until <= ?", [now])
    [(used, until)] = db.execute(
        "INSERT INTO throttles (key, used, until, about) VALUES (?, 1, ?, ?) ON CONFLICT (key) DO UPDATE "
        "SET used = throttles.used + CASE WHEN throttles.used > ? THEN 0 ELSE 1 END RETURNING used, until",
        [digest(key), now + seconds, digest(about), limit],
    )
    if used > limit:
        raise TooOften(max(until - now, 1))


def uses(db: Database, key: str) -> int:
    return sum(used for (used,) in db.execute("SELECT used FROM throttles WHERE key = ?", [digest(key)]))


def refund(db: Database, key: str, count: int = 1) -> None:
    sql = "UPDATE throttles SET used = CASE WHEN used > ? THEN used - ? ELSE 0 END WHERE key = ?"
    db.execute(sql, [count, count, digest(key)])


def reset(db: Database, about: str) -> None:
    db.execute("DELETE FROM throttles WHERE about = ?", [digest(about)])


class RequestRate:
    """Limits requests a minute. Each replica counts in memory, so that a read costs no write."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._minute_ends = 0.0
        self._used: Counter[tuple[str, str]] = Counter()

    def count(self, scope: Scope) -> None:
        if not self._per_minute:
            return
        if (now := time.monotonic()) >= self._minute_ends:
            self._minute_ends = now + 60
            self._used.clear()
        address = scope["client"][0] if scope.get("client") else ""
        token = Headers(scope=scope).get("authorization", "").rpartition(" ")[2]
        limits = {
            ("token", digest(token)) if token else ("anonymous", address): self._per_minute,
            ("address", address): self._per_minute * _TOKENS_PER_ADDRESS,
        }
        if any(self._used[key] >= limit for key, limit in limits.items()):
            raise TooOften(int(self._minute_ends - now) + 1)
        self._used.update(limits.keys())


async def bounded_body(scope: Scope, receive: Receive, limit: int) -> Receive:
    """Reads the body, however it is framed, and returns a way to read it again."""
    too_large = Refusal(413, "too_large", f"The request is over the limit of {limit:,} bytes. Send less at a time.")
    declared = Headers(scope=scope).get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_TIMEOUT):
            async for chunk in Request(scope, receive).stream():
                body += chunk
                if len(body) > limit:
                    raise too_large
    except (ClientDisconnect, TimeoutError):
        raise Refusal(408, "incomplete", "The request was cut off. Send it again.") from None
    unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
