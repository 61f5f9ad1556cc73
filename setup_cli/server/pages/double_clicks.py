"""A double click sends a form twice, and the browser shows only the second answer. So a repeat gets the first one.

An answer can hold a session's secret. It is stored encrypted, under a key that only the same request gives again.
"""

import asyncio
import base64
import hashlib
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress

from cryptography.fernet import Fernet
from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool

from setup_cli.memory.database import Database
from setup_cli.server.errors import Unavailable
from setup_cli.server.identity import expiry
from setup_cli.server.identity.hashed_secrets import digest

SECONDS = expiry.MINUTE
_POLL_SECONDS = 0.05


async def once(request: Request, fingerprint: object, act: Callable[[], Awaitable[Response]]) -> Response:
    """Run `act`, or replay its earlier success. `fingerprint` identifies the request, and holds a browser's secret."""
    slot = _Slot(request.app.state.memstore.storage.database(), json.dumps(fingerprint))
    while not await run_in_threadpool(slot.claim):
        if earlier := await run_in_threadpool(slot.answer):
            if earlier.headers.get("location", "/").startswith("/"):
                return earlier
            # Another site may take what it is sent only once, so the route decides.
            request.state.sent_earlier = earlier.headers["location"]
            return await act()
        await asyncio.sleep(_POLL_SECONDS)
    response = None
    try:
        response = await act()
        return response
    finally:
        with suppress(Unavailable):  # The claim lapses by itself.
            await run_in_threadpool(slot.settle, response)


def sent_earlier(request: Request) -> str:
    """If this is a repeat, the address on another site that the first was sent to."""
    return getattr(request.state, "sent_earlier", "")


class _Slot:
    def __init__(self, db: Database, fingerprint: str) -> None:
        self._db = db
        self._hash = digest(f"name:{fingerprint}")
        self._cipher = Fernet(base64.urlsafe_b64encode(hashlib.sha256(f"key:{fingerprint}".encode()).digest()))

    def claim(self) -> bool:
        with self._db.transaction():
            self._db.execute("DELETE FROM page_answers WHERE expires_at <= ?", [expiry.now()])
            sql = "INSERT INTO page_answers (hash, expires_at) VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING 1"
            return bool(self._db.execute(sql, [self._hash, expiry.now() + SECONDS]))

    def answer(self) -> Response | None:
        sql = "SELECT answer FROM page_answers WHERE hash = ? AND answer IS NOT NULL"
        for (sealed,) in self._db.execute(sql, [self._hash]):
            status, headers, body = json.loads(self._cipher.decrypt(sealed))
            response = Response(body, status)
            response.raw_headers = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers]
            return response
        return None

    def settle(self, response: Response | None) -> None:
        if response is None or response.status_code >= 400:
            self._db.execute("DELETE FROM page_answers WHERE hash = ?", [self._hash])
            return
        plain = json.dumps([response.status_code, response.headers.items(), bytes(response.body).decode()])
        self._db.execute(
            "UPDATE page_answers SET answer = ?, expires_at = ? WHERE hash = ?",
            [self._cipher.encrypt(plain.encode()).decode(), expiry.now() + SECONDS, self._hash],
        )
