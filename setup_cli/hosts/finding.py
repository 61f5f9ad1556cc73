"""The result of one of doctor's checks."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Finding:
    id: str
    status: Literal["ok", "warn", "fail"]
    message: str
    fix: str | None = None


def ok(check: str, message: str) -> Finding:
    return Finding(check, "ok", message)


def warn(check: str, message: str, fix: str) -> Finding:
    return Finding(check, "warn", message, fix)


def fail(check: str, message: str, fix: str) -> Finding:
    return Finding(check, "fail", message, fix)


def byte_order_mark(path: Path) -> Iterator[Finding]:
    """For a file that its host cannot read with one. Editors hide it, so nothing else would explain the failure."""
    if path.is_file() and path.read_bytes().startswith(codecs.BOM_UTF8):
        message = f"The agent cannot read {path}, because it starts with a byte order mark."
        yield fail("enabled", message, "Save it as UTF-8 without BOM.")


SWITCHED_ON = ok("enabled", "No setting turns the hooks or the MCP server off.")
NEEDS_NO_TRUST = ok("trusted", "A user's own hooks need no approval.")
