"""The result of one of doctor's checks."""

from collections.abc import Callable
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
    repair: Callable[[], list[str]] | None = field(default=None, compare=False)


def ok(check: str, message: str) -> Finding:
    return Finding(check, "ok", message)


def warn(check: str, message: str, fix: str, at: Spot | None = None) -> Finding:
    return Finding(check, "warn", message, fix, at)


def fail(check: str, message: str, fix: str, at: Spot | None = None) -> Finding:
    return Finding(check, "fail", message, fix, at)


REMOVE_IT = "Remove that setting."
ASK_ADMIN = "Ask your admin to allow memstore; `memstore rollout` prints the settings."
