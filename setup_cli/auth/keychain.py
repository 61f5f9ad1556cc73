"""The system's keyring. Each call is a process of its own, so one that hangs can be ended."""

import json
import os
import subprocess
import sys
import threading
from contextlib import closing
from itertools import count, takewhile

from setup_cli.base import processes
from setup_cli.net.errors import KeyringUnavailable

SERVICE = "memstore"
DEADLINE_SECONDS = 10.0
# Long enough to type a password into the keyring's own dialog.
PROMPT_DEADLINE_SECONDS = 45.0
# Windows' keyring takes 1,280 characters in an entry, and some providers' tokens are longer.
_LONGEST_PIECE = 1_200 if sys.platform == "win32" else sys.maxsize

_ERRORS = {
    "locked": "The keyring that holds your sign-in is locked. Unlock it; you are still signed in.",
    "hung": "The keyring that holds your sign-in does not answer. Unlock or restart it; you are still signed in.",
    "absent": "The keyring that holds your sign-in is out of reach. Use your desktop session, or run `memstore login`.",
    "empty": "This keyring does not hold your sign-in. Use the session that you joined in, or run `memstore login`.",
}


class NoKeyring(KeyringUnavailable):
    """There is none, as opposed to one that is locked."""


def read(entry: str, *, may_prompt: bool = False) -> str:
    return _call("read", entry, "", may_prompt)


def write(entry: str, secret: str, *, may_prompt: bool = False) -> None:
    _call("write", entry, secret, may_prompt)


def delete(entry: str, *, may_prompt: bool = False) -> None:
    _call("delete", entry, "", may_prompt)


def _call(action: str, entry: str, secret: str, may_prompt: bool) -> str:
    deadline = PROMPT_DEADLINE_SECONDS if may_prompt else DEADLINE_SECONDS
    try:
        done = subprocess.run(
            processes.python_running(__name__),
            input=json.dumps([action, entry, secret, may_prompt]).encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=deadline,
            creationflags=processes.NO_WINDOW,
        )
        outcome, found = json.loads(done.stdout)
    except subprocess.TimeoutExpired:
        outcome = "hung"
    except ValueError:  # Back ends fail in ways of their own, and each ends the process without an answer.
        outcome = "absent"
    if outcome in _ERRORS:
        raise (KeyringUnavailable if outcome in ("locked", "hung") else NoKeyring)(_ERRORS[outcome])
    return str(found)


def _perform(action: str, entry: str, secret: str, may_prompt: bool) -> tuple[str, str]:
    import keyring
    from keyring.errors import KeyringLocked

    try:
        if not may_prompt and _would_prompt(keyring.get_keyring()):
            return "locked", ""
        if action == "write":
            _keep(entry, secret)
        elif action == "delete":
            _keep(entry, "")
            return "done", ""
        found = "".join(_pieces(entry))
    except KeyringLocked:
        return "locked", ""
    # Some back ends accept a secret and keep nothing.
    return ("done", found) if found and secret in ("", found) else ("empty", "")


def _keep(entry: str, secret: str) -> None:
    """Write it in as many pieces as the keyring needs, and delete those that a longer one has left."""
    import keyring

    pieces = [secret[start : start + _LONGEST_PIECE] for start in range(0, len(secret), _LONGEST_PIECE)]
    for number, piece in enumerate(pieces):
        keyring.set_password(SERVICE, _piece_name(entry, number), piece)
    for number in reversed(range(len(pieces), len(_pieces(entry)))):
        keyring.delete_password(SERVICE, _piece_name(entry, number))


def _pieces(entry: str) -> list[str]:
    import keyring

    return list(takewhile(bool, (keyring.get_password(SERVICE, _piece_name(entry, n)) or "" for n in count())))


def _piece_name(entry: str, number: int) -> str:
    return f"{entry} ({number + 1})" if number else entry


def _would_prompt(backend: object) -> bool:
    """A locked Secret Service opens a dialog and waits, which work in the background must not cause."""
    first = next(iter(getattr(backend, "backends", ())), backend)
    if sys.platform != "linux" or not type(first).__module__.endswith(".SecretService"):
        return False
    import secretstorage

    with closing(secretstorage.dbus_init()) as bus:
        return secretstorage.Collection(bus).is_locked()


if __name__ == "__main__":
    # In case the caller is killed before it can end this.
    _timer = threading.Timer(PROMPT_DEADLINE_SECONDS + 5, os._exit, [1])
    _timer.daemon = True
    _timer.start()
    sys.stdout.write(json.dumps(_perform(*json.load(sys.stdin))))
