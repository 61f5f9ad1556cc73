"""Calls to ReMe's jobs, with each failure sorted by what can be done about it. An agent waits for these imports."""

from __future__ import annotations

import http.client
import time
from contextlib import closing
from urllib.parse import urlsplit

from setup_cli import quick_json
from setup_cli.auth.errors import Unreachable
from setup_cli.errors import MemstoreError
from setup_cli.redaction import redact
from setup_cli.text import one_line, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_REPLY_BYTES = 16_000_000
_HEADERS = {"Content-Type": "application/json"}


class Down(Unreachable):
    """Nothing was there to take the request."""


class Failed(MemstoreError):
    """ReMe answered, and did not do the job. Only its words tell whether another try would."""


class Missing(Failed):
    pass


class Reply:
    def __init__(self, answer: object, metadata: object) -> None:
        self.answer = answer if isinstance(answer, str) else ""
        self.metadata: dict[str, Any] = metadata if isinstance(metadata, dict) else {}

    def listed(self, name: str) -> list[dict[str, Any]]:
        found = self.metadata.get(name)
        return [entry for entry in found if isinstance(entry, dict)] if isinstance(found, list) else []


def call(server: str, job: str, body: dict[str, Any], timeout: float) -> Reply:
    # Plain HTTP is only ever this machine's own.
    post = _post_here if server.startswith("http:") else _post_away
    status, content = post(f"{server}/{job}", quick_json.dumps(body), timeout)
    try:
        said = quick_json.loads(content)
    except ValueError:
        said = None
    if status != 200 or not isinstance(said, dict) or not isinstance(said.get("success"), bool):
        hint = f"check that it offers the job {job}" if status == 404 else "check the address, and ReMe's log"
        raise Unreachable(f"{urlsplit(server).netloc} did not answer as ReMe does (HTTP {status}); {hint}.")
    reply = Reply(said.get("answer"), said.get("metadata"))
    if not said["success"]:
        words = _quoted(reply.answer)
        is_missing = job in ("read", "delete") and ("not found" in words.lower() or "not exist" in words.lower())
        raise (Missing if is_missing else Failed)(f"ReMe's {job} failed: {words or 'it gave no reason'}.")
    return reply


def health(server: str, timeout: float) -> tuple[str, bool]:
    """ReMe's version, and whether it calls itself healthy. It does so even with no model."""
    found = call(server, "health_check", {}, timeout).metadata.get("health")
    if not isinstance(found, dict) or "healthy" not in found:
        raise Unreachable(f"{urlsplit(server).netloc} did not answer as ReMe does; check the address.")
    return _quoted(str(found.get("version", ""))), found["healthy"] is True


def _post_here(url: str, body: bytes, timeout: float) -> tuple[int, bytes]:
    """With no proxy, and without httpx, which takes longer to import than a whole lookup."""
    parts = urlsplit(url)
    with closing(http.client.HTTPConnection(parts.netloc, timeout=timeout)) as connection:
        try:
            connection.connect()
        except OSError:
            raise Down(f"Could not reach {parts.netloc}; check the address, and that the server is running.") from None
        try:
            connection.request("POST", parts.path, body, _HEADERS)
            response = connection.getresponse()
            return response.status, response.read(_MAX_REPLY_BYTES)
        except TimeoutError:
            raise Unreachable(f"{parts.netloc} did not answer in {timeout:g} s; try again later.") from None
        except (OSError, http.client.HTTPException):
            raise Unreachable(f"{parts.netloc} broke off its answer; try again later.") from None


def _post_away(url: str, body: bytes, timeout: float) -> tuple[int, bytes]:
    from setup_cli.auth.transport import Transport

    began = time.monotonic()
    try:
        with Transport() as transport:
            response = transport.send("POST", url, timeout=timeout, content=body, headers=_HEADERS)
    except Unreachable as error:
        raise (Down if time.monotonic() - began < timeout else Unreachable)(str(error)) from None
    return response.status_code, response.content


def _quoted(words: str) -> str:
    """A model's error can repeat its key."""
    return shorten(redact("".join(filter(str.isprintable, one_line(words[:4_000])))), 300).rstrip(".")
