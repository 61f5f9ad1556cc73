"""Calls to ReMe's jobs, with each failure sorted by what can be done about it. An agent waits for these imports."""

import http.client
import json
import socket
import threading
from contextlib import closing, suppress
from typing import Any
from urllib.parse import urlsplit

from setup_cli.base.errors import MemstoreError
from setup_cli.base.redaction import redact
from setup_cli.base.text import one_line, shorten
from setup_cli.net import errors

_HEADERS = {"Content-Type": "application/json"}


class Failed(MemstoreError):
    """ReMe answered but did not do the job. Only its message tells whether a retry would help."""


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
    post = _post_local if server.startswith("http:") else _post_remote
    status, content = post(f"{server}/{job}", json.dumps(body).encode(), timeout)
    try:
        said = json.loads(content.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        said = None
    place = urlsplit(server).netloc
    if status == 404:
        raise errors.Foreign(f"{place} does not offer ReMe's job {job}; check the address, and ReMe's service.jobs.")
    if status == 413:
        raise Failed(f"ReMe's {job} failed: the request is too large (HTTP 413).")
    if status != 200 or not isinstance(said, dict) or not isinstance(said.get("success"), bool):
        raise errors.unexpected(place, status, "ReMe")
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
        raise errors.unexpected(urlsplit(server).netloc, 200, "ReMe")
    return _quoted(str(found.get("version", ""))), found["healthy"] is True


def _post_local(url: str, body: bytes, timeout: float) -> tuple[int, bytes]:
    """Post with no proxy, and without httpx, which takes longer to import than a whole lookup."""
    parts = urlsplit(url)
    with closing(http.client.HTTPConnection(parts.netloc, timeout=timeout)) as connection:
        try:
            connection.connect()
        except OSError:
            raise errors.down(parts.netloc) from None
        # A socket's timeout does not cover a reply that trickles in, so the timer is to end the wait first.
        connection.sock.settimeout(timeout + 5)
        is_late = threading.Event()
        deadline = threading.Timer(timeout, _hang_up, [connection.sock, is_late])
        deadline.daemon = True
        deadline.start()
        try:
            with suppress(OSError, http.client.HTTPException):
                connection.request("POST", parts.path, body, _HEADERS)
                with connection.getresponse() as response:
                    content = response.read(16_000_000)
                    if not (response.length or is_late.is_set()):
                        return response.status, content
        finally:
            deadline.cancel()
    if is_late.is_set():
        raise errors.Unreachable(f"{parts.netloc} did not answer in {timeout:g} s; try again later.")
    raise errors.broken_off(parts.netloc)


def _hang_up(connection: socket.socket, is_late: threading.Event) -> None:
    is_late.set()
    with suppress(OSError):  # It has just been closed.
        connection.shutdown(socket.SHUT_RDWR)


def _post_remote(url: str, body: bytes, timeout: float) -> tuple[int, bytes]:
    from setup_cli.net.transport import Transport

    with Transport() as transport:
        response = transport.send("POST", url, timeout=timeout, content=body, headers=_HEADERS)
    return response.status_code, response.content


def _quoted(words: str) -> str:
    """Shorten and redact ReMe's message: a model's error can repeat its key."""
    return shorten(redact("".join(filter(str.isprintable, one_line(words[:4_000])))), 300).rstrip(".")
