"""Episodes as JSON Lines, the format of `export` and `import jsonl`."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import IO, Any, TypeVar

from setup_cli.base import clock, dates, nesting
from setup_cli.base.errors import MemstoreError
from setup_cli.base.text import storable
from setup_cli.memory import episodes, first_format
from setup_cli.memory.episodes import ID_PATTERN, MAX_LABEL
from setup_cli.memory.model import AS_JSON, EXTRAS, GENERAL, PROPOSED, SPEAKERS, STATED_KINDS, WRONG
from setup_cli.memory.tasks.record import STATES
from setup_cli.memory.types import Episode

Line = TypeVar("Line")

MAX_LINE = 1_000_000
_MAX_LISTED = 10_000
_TOO_DEEP = f"It is nested more than {nesting.MAX_DEPTH} levels deep. Leave out the fields that memstore does not read."
# Python would also take some Unix times, such as 1701011200000, for days in the 1700s.
_ISO_START = re.compile(r"\d{4}-|\d{8}T")
# Left unread, "Project" or "createdAt" would give way to a default.
_KEYS = {key.replace("_", ""): key for key in ("text", "kind", "source", "session", "created_at", "project", "general")}


def line_of(record: Mapping[str, object]) -> str:
    # These three are line ends to some readers.
    return json.dumps(record, ensure_ascii=False).translate({c: f"\\u{c:04x}" for c in (0x85, 0x2028, 0x2029)}) + "\n"


def read(file: IO[str], project_for: Callable[[str], str]) -> Iterator[Episode | str]:
    """An episode for each good line and a message for each bad one. `project_for("")` is the default project."""
    return read_with(file, lambda record: episode_of(record, project_for))


def read_with(file: IO[str], parse: Callable[[dict[str, Any]], Line]) -> Iterator[Line | str]:
    """What `parse` makes of each good line, and a message for each bad one."""
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), start=1):
        if len(line) > MAX_LINE and not line.endswith("\n"):
            yield f"line {number}: It is longer than {MAX_LINE:,} characters. Put one memory on each line."
            return
        # Files joined with `cat` keep a byte order mark at each seam.
        if line := line.strip().removeprefix("\ufeff"):
            try:
                yield parse(_record(line))
            except MemstoreError as error:
                yield f"line {number}: {error}"


def _record(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except RecursionError:
        raise MemstoreError(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        reason = f"{error.msg} at column {error.colno}"
        raise MemstoreError(f"It is not JSON ({reason}). Put one whole object on each line.") from error
    except ValueError as error:
        raise MemstoreError("It has a number of thousands of digits. Put that in quotes.") from error
    if nesting.is_too_deep(record):
        raise MemstoreError(_TOO_DEEP)
    if isinstance(record, dict) and "audience" not in record:  # Our own exports spell every key as we do.
        record = {_KEYS.get(re.sub(r"[\s_-]", "", key).lower(), key): value for key, value in record.items()} | record
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise MemstoreError('It needs to be an object with a "text" string.')
    return record


def episode_of(record: dict[str, Any], project_for: Callable[[str], str]) -> Episode:
    text = episodes.clean(record["text"])
    if not text:
        raise MemstoreError('Its "text" is empty, or all private.')
    if record.get("general") not in (None, True, False):
        raise MemstoreError('Its "general" needs to be true or false, without quotes.')
    project = GENERAL if record.get("general") else project_for(name_in(record, "project"))
    source, session, created_at = label_in(record, "source"), name_in(record, "session"), time_in(record)
    # Another tool's ids, such as 1 and 2, would overwrite each other from one file to the next.
    has_our_id = "audience" in record and isinstance(record.get("id"), str) and ID_PATTERN.fullmatch(record["id"])
    episode_id = record["id"] if has_our_id else episodes.stable_id(project, text, source, session, created_at)
    kind = name_in(record, "kind").lower() or "note"
    episode = episodes.new(episode_id, text, kind, project, source=source or "import", session=session, at=created_at)
    return first_format.with_fields({**episode, **_extras(record)} if has_our_id else episode)  # type: ignore[typeddict-item]


def _extras(record: dict[str, Any]) -> dict[str, Any]:
    """The further fields of an export."""
    extras: dict[str, Any] = {name: name_in(record, name) for name in EXTRAS if name not in AS_JSON}
    extras |= {name: time_in(record, name) for name in ("changed_at", "edited_at")}
    extras |= {name: record.get(name) for name in AS_JSON}
    for name, (is_valid, form) in _FORMS.items():
        if extras[name] and not is_valid(extras[name]):
            raise MemstoreError(f'Its "{name}" needs to be {form}.')
    # Only an earlier text, or what was marked wrong, can have been anything else.
    if extras["former_kind"] not in ("", *STATED_KINDS) and not (extras["version_of"] or extras["marked"]):
        raise MemstoreError(f'Its "former_kind" needs to be one of {", ".join(STATED_KINDS)}.')
    return {name: value for name, value in extras.items() if value}


def _is_list_of(is_valid: Callable[[Any], object]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and len(value) <= _MAX_LISTED and all(map(is_valid, value))


def is_label(value: object) -> bool:
    return isinstance(value, str) and len(value) <= MAX_LABEL and storable(value) == value


def _is_quote(value: object) -> bool:
    if not (isinstance(value, dict) and value.keys() == {"line", "id", "session", "created_at"}):
        return False
    return type(value["line"]) is int and all(is_label(value[name]) for name in value.keys() - {"line"})


_FORMS: dict[str, tuple[Callable[[Any], object], str]] = {
    "speaker": (SPEAKERS.__contains__, f"one of {', '.join(SPEAKERS)}"),
    "rated": ("bad".__eq__, '"bad"'),
    "status": (STATES.__contains__, f"one of {', '.join(STATES)}"),
    "marked": ((WRONG, PROPOSED).__contains__, f"{WRONG} or {PROPOSED}"),
    "pinned": (lambda value: value is True, "true or false"),
    "version_of": (ID_PATTERN.fullmatch, "a memory's id"),
    "turn": (ID_PATTERN.fullmatch, "a memory's id"),
    "replaced_by": (ID_PATTERN.fullmatch, "a memory's id"),
    "worked_in": (_is_list_of(is_label), "a list of projects"),
    "periods": (_is_list_of(lambda each: _is_list_of(is_label)(each) and len(each) == 2), "a list of starts and ends"),
    "quotes": (_is_list_of(_is_quote), "as memstore exported it"),
}


def label_in(record: dict[str, Any], name: str) -> str:
    value = record.get(name)
    if isinstance(value, dict | list | bool):
        raise MemstoreError(f'Its "{name}" needs to be a string.')
    return "" if value is None else episodes.clean(str(value), name, MAX_LABEL)


def name_in(record: dict[str, Any], name: str) -> str:
    return episodes.indexable(label_in(record, name), name)


def time_in(record: dict[str, Any], name: str = "created_at") -> str:
    if (given := record.get(name)) in (None, ""):
        return ""
    if _ISO_START.match(spelled := str(given).strip()):
        with suppress(ValueError):
            return clock.parse(spelled.upper())
    try:
        return dates.parse_time(spelled)
    except MemstoreError as error:
        raise MemstoreError(f'Its "{name}" cannot be used. {error}') from error
