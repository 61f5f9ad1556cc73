"""Collects findings for display: with the line that each is about, and safe to paste in a bug report."""

import os
import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from setup_cli.base.errors import MemstoreError
from setup_cli.base.redaction import REDACTED, redact
from setup_cli.hosts.finding import Finding, Spot, fail
from setup_cli.hosts.wanted_files import Json, Toml
from setup_cli.install import disk
from setup_cli.install.editors.document import Document
from setup_cli.install.editors.editor import CannotEdit

T = TypeVar("T")

DAY = 24 * 3600
FIX = "Run `memstore doctor --fix`."

_SECRET_NAME = re.compile(r"(?i)TOKEN|SECRET|PASSW|KEY$|CREDENTIAL")
_SHORTEST_SECRET = 8


def run_check(check: str, run: Callable[[], Iterable[Finding]]) -> list[Finding]:
    """Run a check. An error becomes a finding, so that the other checks still run."""
    findings: list[Finding] = []
    try:
        findings.extend(run())
    except (MemstoreError, OSError) as error:
        findings.append(from_error(check, error))
    return [for_display(finding) for finding in findings]


def run_checks(subject: T, **checks: Callable[[T], Iterable[Finding]]) -> list[Finding]:
    return [found for name, check in checks.items() for found in run_check(name, partial(check, subject))]


def from_error(check: str, error: MemstoreError | OSError) -> Finding:
    """Split an error into a finding's message and fix. Ours state the cause, then the next step."""
    if isinstance(error, OSError):
        message = f"{error.filename or 'The system reports'}: {error.strerror}."
        return fail(check, message, "Correct that, and check again.")
    cause, *rest = re.split(r"\. |; (?![^(]*\))", str(error), maxsplit=1)
    step = rest[0] if rest else "check again later."
    return fail(check, f"{cause.rstrip('.')}.", step[:1].upper() + step[1:])


def redacted(text: str) -> str:
    text = hide(text, (value for name, value in os.environ.items() if _SECRET_NAME.search(name)))
    text = re.sub(r"(?<=://)[^/\s]*@", "", text)
    text = re.sub(r"(://[^\s?#]*)[?#]\S*", r"\1", text)
    for home in sorted({str(Path.home()), os.path.realpath(Path.home())} - {os.sep}, key=len, reverse=True):
        text = re.sub(rf"(?<![\w/~]){re.escape(home)}(?![\w-]|\.\w)", "~", text)
    return redact(text)


def hide(text: str, values: Iterable[str]) -> str:
    for value in sorted(values, key=len, reverse=True):
        if len(value) >= _SHORTEST_SECRET:
            text = text.replace(value, REDACTED)
    return text


def ago(moment: float) -> str:
    for unit, seconds in (("day", DAY), ("hour", 3600), ("minute", 60)):
        if (count := int((time.time() - moment) // seconds)) > 0:
            return f"{count} {unit}{'s' if count > 1 else ''} ago"
    return "just now"


def for_display(finding: Finding) -> Finding:
    message = f"{_place(finding.at)}: {finding.message}" if finding.at else finding.message
    return replace(finding, message=redacted(message), fix=finding.fix and redacted(finding.fix), at=None)


def _place(spot: Spot) -> str:
    line = spot.line
    if spot.keys:
        syntax = Toml() if spot.path.suffix == ".toml" else Json(comments=True, trailing_commas=True)
        with suppress(CannotEdit, OSError):
            line = Document(syntax, disk.read(spot.path) or b"").line(spot.keys)
    return f"{spot.path}, line {line}" if line else str(spot.path)
