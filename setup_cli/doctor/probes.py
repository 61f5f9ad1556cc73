"""Runs the commands that are stored in a host's files, with as little environment as any host would give them."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from itertools import takewhile
from pathlib import Path
from typing import Any

from setup_cli import __version__
from setup_cli.base import shell
from setup_cli.base.errors import MemstoreError
from setup_cli.doctor import wording
from setup_cli.hosts import commands, rpc
from setup_cli.hosts.config import dig, listed

# Without these, a program on Windows finds neither the system's libraries nor the user's folders.
_WINDOWS_VARIABLES = ("SYSTEMROOT", "PATHEXT", "TEMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA")


def hook_command(handler: Any, platform: str) -> list[str] | None:
    """How the host starts a handler. None if that takes PowerShell, and there is none."""
    if platform != "win32":
        return ["/bin/sh", "-c", commands.hook_line(handler)]
    if listed(handler, "args"):
        return commands.hook_words(handler)
    line, powershell = commands.hook_line(commands.as_run_on(platform, handler)), shell.find_powershell()
    return [powershell, "-NoProfile", "-NonInteractive", "-Command", line] if powershell else None


def path_to(program: str | None) -> dict[str, str]:
    """For a program that is named without its folder: a PATH that has it, as a host's has if the terminal's does."""
    found = shutil.which(program) if program and program == os.path.basename(program) else None
    return {"PATH": os.pathsep.join([os.path.dirname(found), _bare_env()["PATH"]])} if found else {}


def hook(command: list[str], env: dict[str, str], order: dict[str, str] | None = None) -> dict[str, Any]:
    """What the hook says about itself, after carrying out an order for `capture.probe`."""
    try:
        done = subprocess.run(
            command,
            input=json.dumps({"memstore_probe": order or True}).encode(),
            capture_output=True,
            env=_bare_env() | env,
            timeout=rpc.DEADLINE_SECONDS,
        )
        answer = dig(json.loads(done.stdout), "memstore")
    except subprocess.TimeoutExpired:
        raise MemstoreError(f"it gave no answer in {rpc.DEADLINE_SECONDS} seconds") from None
    except OSError as error:
        raise MemstoreError(f"{command[0]} cannot be started: {error.strerror}") from None
    except ValueError:
        answer = None
    if not isinstance(answer, dict):
        if done.stdout.strip() == b"{}" and not done.stderr:
            raise MemstoreError("it finds no memstore program that runs")
        words = shlex.split(command[2], comments=True) if command[1] == "-c" else []
        assigned = [word.partition("=")[2] for word in takewhile(lambda word: "=" in word, words)]
        raise MemstoreError(wording.without(rpc.last_words(done.stderr, done.returncode), assigned))
    return answer


def timed_server_tools(entry: dict[str, Any], *, enough: float) -> tuple[list[str], float]:
    """With the best of three times, unless one is quick `enough`: a busy moment is not a slow server."""
    times: list[float] = []
    while True:
        started = time.monotonic()
        tools = server_tools(entry)
        times.append(time.monotonic() - started)
        if times[-1] <= enough or len(times) == 3:
            return tools, min(times)


def server_tools(entry: dict[str, Any]) -> list[str]:
    client = {"name": "memstore-doctor", "version": __version__}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    messages: list[dict[str, Any]] = [
        {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello},
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        {"jsonrpc": "2.0", "id": 2, "method": "tools/list"},
    ]
    variables = entry["env"] if isinstance(entry.get("env"), dict) else {}
    # A value with `$` is one for the host to fill in.
    env = {name: str(value) for name, value in variables.items() if "$" not in str(value)}
    try:
        result = rpc.converse(
            [entry["command"], *map(str, listed(entry, "args"))],
            messages,
            _bare_env() | path_to(entry["command"]) | env,
        )
    except MemstoreError as error:
        raise MemstoreError(wording.without(str(error), env.values())) from None
    return [dig(tool, "name") for tool in listed(result, "tools")]


def _bare_env() -> dict[str, str]:
    inherited = {name: os.environ[name] for name in _WINDOWS_VARIABLES if name in os.environ}
    system = os.path.join(os.environ["SYSTEMROOT"], "System32") if sys.platform == "win32" else "/usr/bin:/bin"
    return inherited | {"HOME": str(Path.home()), "PATH": system}
