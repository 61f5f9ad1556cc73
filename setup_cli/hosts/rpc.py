"""A short JSON-RPC conversation with a child process, one message a line, under a deadline."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from typing import IO, Any

from setup_cli.base.errors import MemstoreError
from setup_cli.hosts.config import dig

DEADLINE_SECONDS = 20


def converse(command: Sequence[str], messages: Sequence[dict[str, Any]], env: Mapping[str, str]) -> Any:
    """Send the messages, and return the last result. A `MemstoreError` holds a clause about the child."""
    with tempfile.TemporaryFile() as stderr:
        try:
            child = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                env=env,
                start_new_session=True,
            )
        except OSError as error:
            raise MemstoreError(f"{command[0]} cannot be started: {error.strerror}") from error
        timed_out = threading.Event()
        deadline = threading.Timer(DEADLINE_SECONDS, _kill, [child, timed_out])
        deadline.start()
        try:
            with contextlib.suppress(BrokenPipeError, EOFError), child:
                assert child.stdin and child.stdout
                return _exchange(child.stdin, child.stdout, messages)
        finally:
            deadline.cancel()
        if timed_out.is_set():
            raise MemstoreError(f"it gave no answer in {DEADLINE_SECONDS} seconds")
        stderr.seek(0)
        raise MemstoreError(last_error(stderr.read(), child.returncode))


def last_error(stderr: bytes, exit_code: int) -> str:
    lines = stderr.decode(errors="replace").strip().splitlines()
    return lines[-1][:300].rstrip(".") if lines else f"it ended with exit code {exit_code} and no answer"


def _exchange(requests: IO[bytes], replies: IO[bytes], messages: Sequence[dict[str, Any]]) -> Any:
    result = None
    for message in messages:
        requests.write(json.dumps(message).encode() + b"\n")
        requests.flush()
        if "id" in message:
            result = _result(replies, message["id"])
    return result


def _result(replies: IO[bytes], request_id: int) -> Any:
    for line in replies:
        try:
            reply = json.loads(line)
        except ValueError:
            raise MemstoreError("it printed something other than JSON") from None
        if dig(reply, "id") == request_id:
            if "error" in reply:
                raise MemstoreError(str(dig(reply, "error", "message")))
            return reply.get("result")
    raise EOFError


def _kill(child: subprocess.Popen[bytes], timed_out: threading.Event) -> None:
    timed_out.set()
    with contextlib.suppress(ProcessLookupError):
        if sys.platform == "win32":
            child.kill()
        else:
            # The whole group: a wrapper script's own child would keep the pipe open.
            os.killpg(child.pid, signal.SIGKILL)
