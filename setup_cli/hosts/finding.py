"""The result of one of doctor's checks."""

import codecs
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal


class Spot:
    """A value in a file, by the keys and positions that lead to it. Doctor turns those into a line number."""

    def __init__(self, path: Path, *keys: str | int, line: int | None = None) -> None:
        self.path = path
        self.keys = keys
        self.line = line


@dataclass(frozen=True)
class Finding:
    id: str
    status: Literal["ok", "warn", "fail"]
    message: str
    fix: str | None = None
    # Shown in front of the message, which then starts in lower case.
    at: Spot | None = field(default=None, compare=False)
    # What `--fix` runs, where the fault is ours. It returns a sentence for each change.
    mend: Callable[[], list[str]] | None = field(default=None, compare=False)


def ok(check: str, message: str) -> Finding:
    return Finding(check, "ok", message)


def warn(check: str, message: str, fix: str, at: Spot | None = None) -> Finding:
    return Finding(check, "warn", message, fix, at)


def fail(check: str, message: str, fix: str, at: Spot | None = None) -> Finding:
    return Finding(check, "fail", message, fix, at)


def byte_order_mark(path: Path) -> Iterator[Finding]:
    """For a file that its host cannot read with one. Editors hide it, so nothing else would explain the failure."""
    if path.is_file() and path.read_bytes().startswith(codecs.BOM_UTF8):
        message = "it starts with a byte order mark, which the agent cannot read."
        yield fail("accepted", message, "Save it as UTF-8 without BOM.", Spot(path, line=1))


ACCEPTED = ok("accepted", "The files hold nothing that the agent is known to reject.")
SWITCHED_ON = ok("enabled", "No setting turns the hooks off.")
SERVER_ON = ok("mcp-enabled", "No setting turns the MCP server off.")
NEEDS_NO_TRUST = ok("trusted", "A user's own hooks need no approval.")

REMOVE_IT = "Remove that setting."
ASK_ADMIN = "Ask your admin to allow memstore; `memstore rollout` prints the settings."
