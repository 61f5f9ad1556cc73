"""Where Claude Code keeps its transcripts and its own memory."""

import re
import string as characters
import struct
from collections.abc import Iterable
from pathlib import Path

from setup_cli.hosts.claude.config import own_folder
from setup_cli.hosts.events import string
from setup_cli.hosts.history import Origin
from setup_cli.hosts.transcript import Row

_MAX_SLUG = 200


def transcripts() -> Iterable[Path]:
    return own_folder().glob("projects/*/*.jsonl")


def origin(transcript: Path, first_rows: Iterable[Row]) -> Origin | None:
    # Later rows follow the model's `cd`.
    first = next((row for row in first_rows if string(row, "cwd")), {})
    return None if first.get("isSidechain") else Origin(transcript.stem, string(first, "cwd"))


def memory_folder(checkout: str, root: str) -> Path | None:
    return own_folder() / "projects" / _slug(checkout) / "memory"


def _slug(folder: str) -> str:
    # As JavaScript sees the path: in UTF-16 units.
    units = [unit for (unit,) in struct.iter_unpack("<H", folder.encode("utf-16-le", "surrogatepass"))]
    slug = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(slug) <= _MAX_SLUG:
        return slug
    number = 0
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number, digits = min(number, 2**32 - number), ""
    while number:
        number, digit = divmod(number, 36)
        digits = (characters.digits + characters.ascii_lowercase)[digit] + digits
    return f"{slug[:_MAX_SLUG]}-{digits}"
