"""`memstore hook`: prints a reply that the host accepts and exits 0, whatever is wrong."""

from __future__ import annotations

import json
import os
import sys
import threading

from setup_cli.base import files
from setup_cli.base.errors import MemstoreError
from setup_cli.state import deadline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from setup_cli.hosts.events import Payload, Reply

MAX_PAYLOAD_BYTES = 32_000_000

_finishing = threading.Lock()
# What the host takes for "nothing to add".
_nothing: Reply = {}


def main(arguments: list[str]) -> NoReturn:
    reply = None
    try:
        files.held_file_seconds = 0.2
        threading.Thread(target=_give_up_at_deadline, daemon=True).start()
        reply = _answer(arguments)
    finally:
        _finish(reply)


def _answer(arguments: list[str]) -> Reply | None:
    global _nothing
    # Imported here, so that even a broken installation gets its reply out.
    from setup_cli import hosts
    from setup_cli.base import paths
    from setup_cli.hook import responder
    from setup_cli.hook.faults import Faults
    from setup_cli.state import status

    folders = paths.locate(started_by_host=True)
    faults = Faults()
    claimed = _option(arguments, "--harness") or ""
    if (named := hosts.find(claimed)) and named.traits.takes_text:
        _nothing = ""
    host, event, payload, response = None, None, {}, responder.Response()
    with faults:
        payload = _read_payload()
        if order := payload.get("memstore_probe"):
            from setup_cli.hook import probe

            return probe.answer(folders, claimed, order, faults)
    with faults:
        paths.prepare(folders)
    with faults:
        host = hosts.sender(payload, os.environ, claimed)
        if host is not named and host.traits.ignores(payload, claimed):
            return None
        event = host.events.parse(payload, _option(arguments, "--event"))
        if event:
            response = responder.respond(folders, host, event, faults)
    if host and (event or faults.messages):
        with faults:
            status.record_hook(folders, host.name, event.kind if event else "unreadable", faults.first())
    faults.log(folders, f"hook {host.name if host else '?'}")
    return response.reply(host, payload, event) if host else None


def _read_payload() -> Payload:
    raw = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(raw) > MAX_PAYLOAD_BYTES:
        while sys.stdin.buffer.read(1 << 20):  # A host may treat a broken pipe as a failed hook.
            pass
        raise MemstoreError(f"A payload of over {MAX_PAYLOAD_BYTES // 1_000_000} MB was skipped.")
    try:
        payload = json.loads(raw.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise MemstoreError("The host's payload was not a JSON object, and was skipped.")
    return payload


def _option(arguments: list[str], name: str) -> str | None:
    words = [word for argument in arguments for word in argument.split("=", 1)]
    return words[words.index(name) + 1] if name in words[:-1] else None


def _give_up_at_deadline() -> None:
    deadline.wait()
    _finish(None)


def _finish(reply: Reply | None) -> NoReturn:
    _finishing.acquire()
    try:
        reply = _nothing if reply is None else reply
        # The JSON is all ASCII, which any shell passes on.
        sys.stdout.buffer.write((reply if isinstance(reply, str) else json.dumps(reply) + "\n").encode())
        sys.stdout.flush()
    finally:
        # Shutting the interpreter down takes as long as the rest of the hook, and could still change the exit code.
        os._exit(0)
