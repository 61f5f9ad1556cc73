"""Takes over the settings of ReMe's own plugin, which have the same names here."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from setup_cli.base import user_text
from setup_cli.base.errors import MemstoreError
from setup_cli.base.settings import config_file
from setup_cli.base.settings.options import OPTIONS

NAMES = (
    "auto_recall",
    "recall_limit",
    "recall_min_score",
    "recall_timeout",
    "context_max_chars",
    "auto_memory",
    "memory_interval",
    "request_timeout",
    "shutdown_timeout",
    "timezone",
)
_ADDRESSES = ("api_url", "mcp_url")


@dataclass
class Import:
    taken: dict[str, object] = field(default_factory=dict)
    # Set otherwise in memstore already.
    kept: list[str] = field(default_factory=list)
    addresses: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def take(source: Path, config: str) -> Import:
    found = Import()
    if not source.is_file():
        return found
    try:
        given = json.loads(user_text.plain(source.read_bytes(), "It"))
    except user_text.NotUtf8 as error:
        return Import(problems=[f"{error} Then run this again."])
    except (OSError, ValueError, RecursionError) as error:
        return Import(problems=[f"It cannot be read as UTF-8 JSON ({error}). Correct it, and run this again."])
    if not isinstance(given, dict):
        return Import(problems=["It is not a JSON object. Correct it, and run this again."])
    own, problems = config_file.read(config)
    if own is None or problems:
        return Import(problems=problems)
    for name, written in given.items():
        if name in _ADDRESSES:
            found.addresses += [written] if isinstance(written, str) and written else []
        elif name not in NAMES:
            found.problems.append(f"{name!r} is not one of the plugin's settings, and was left out.")
        else:
            _take_one(found, name, written, own, config)
    return found


def _take_one(found: Import, name: str, written: object, own: dict[str, object], config: str) -> None:
    try:
        value = OPTIONS[name].parse(written, name)
    except MemstoreError as error:
        found.problems.append(f"{error} It was left out.")
        return
    if name not in own:
        config_file.write(config, name, value)
        found.taken[name] = value
    elif own[name] != value:
        found.kept.append(name)
