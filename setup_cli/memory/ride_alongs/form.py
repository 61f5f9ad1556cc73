"""Where each kind of row rides on a line, and what its fields may hold."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from setup_cli.base.errors import MemstoreError
from setup_cli.base.redaction import drop_private, redact
from setup_cli.base.text import storable
from setup_cli.memory import jsonl
from setup_cli.memory.episodes import ID_PATTERN
from setup_cli.memory.types import Episode

Row = dict[str, Any]
Field = Callable[[Row, str], object]

KINDS = TOMBSTONES, PERIODS, SESSIONS, TRACES, RECALLS, BESIDE = (
    "tombstones", "periods", "sessions", "traces", "recalls", "beside",
)  # fmt: skip
# The field for a row that belongs to the line's own memory. It leaves out what the line says already.
OWN = {TRACES: "trace", SESSIONS: "session_record"}
FROM_THE_LINE = ("id", "session", "project", "checkout", "created_at")
# The field that lists the rows that belong to no line.
SPREAD = {TOMBSTONES: "forgotten", PERIODS: "forgotten"} | dict.fromkeys((SESSIONS, TRACES, RECALLS), "unattached")

_VERDICTS = ("", "helped", "failed", "applied", "not applied")
_HASH = re.compile(r"[0-9a-f]{0,64}")
_TRACE_LINE = re.compile(r"(Asked|Answered|Gave|Failed|Called [^:]*)(: ?)(.*)")


def rows_on(record: Row, memory: Episode) -> Iterator[tuple[str, Row]]:
    """The kind and the checked fields of each row that rides on this line."""
    if record.get("id") != memory["id"]:  # Another tool's "trace" is something else.
        return
    defaults = {name: memory.get(name, "") for name in FROM_THE_LINE}
    for kind, field in OWN.items():
        if record.get(field) is not None:
            yield kind, _checked(kind, defaults | _object(record[field], field), field)
    for kind, field in SPREAD.items():
        if record.get(field) is not None:
            for row in _listed(_object(record[field], field).get(kind), path := f"{field}.{kind}"):
                yield kind, _checked(kind, _object(row, f"{path}[]"), path)
    for other in _listed(record.get(BESIDE), BESIDE):
        if not (isinstance(other, str) and ID_PATTERN.fullmatch(other)):
            raise MemstoreError(f'Its "{BESIDE}" needs to be a list of ids.')
        yield BESIDE, {"id": memory["id"], "other": other, "project": memory["project"]}


def _checked(kind: str, given: Row, path: str) -> Row:
    # Under its whole path, so that a message says which field is meant.
    row = {name: read({f"{path}.{name}": given.get(name)}, f"{path}.{name}") for name, read in FIELDS[kind].items()}
    if kind == SESSIONS and row["reward"] is not None and not row["rated_at"]:
        raise MemstoreError(f'Its "{path}.rated_at" needs to be the time of the rating.')
    return row


def _object(value: object, path: str) -> Row:
    if not isinstance(value, dict):
        raise MemstoreError(f'Its "{path}" needs to be an object.')
    return value


def _listed(value: object, path: str) -> list[object]:
    if not isinstance(value, list | None):
        raise MemstoreError(f'Its "{path}" needs to be a list.')
    return value or []


def _field(is_valid: Callable[[Any], object], form: str, default: object = None) -> Field:
    def read(row: Row, name: str) -> object:
        if not is_valid(value := default if row[name] is None else row[name]):
            raise MemstoreError(f'Its "{name}" needs to be {form}.')
        return value

    return read


def _needed(read: Field) -> Field:
    def read_it(row: Row, name: str) -> object:
        if not (value := read(row, name)):
            raise MemstoreError(f'Its "{name}" is missing.')
        return value

    return read_it


def _trace(row: Row, name: str) -> str:
    """Redact each part by itself, as capture does: "Called get_token: ..." would read as a secret and its label."""
    if not isinstance(row[name], str):
        raise MemstoreError(f'Its "{name}" needs to be a string.')
    text = drop_private(storable(row[name]))
    lines = [found for line in text.split("\n") if (found := _TRACE_LINE.fullmatch(line))]
    if len(lines) <= text.count("\n"):
        return redact(text)
    return "\n".join(redact(line[1]) + line[2] + redact(line[3]) for line in lines)


def _are_verdicts(value: object) -> bool:
    return isinstance(value, dict) and all(jsonl.is_label(key) and each in _VERDICTS for key, each in value.items())


# Ids and hashes are not redacted: they look like secrets.
_ID = _field(jsonl.is_label, "an id", "")
_DIGEST = _field(lambda value: isinstance(value, str) and _HASH.fullmatch(value), "as memstore exported it", "")
_COUNT = _field(lambda value: type(value) is int and 0 <= value < 2**31, "a whole number", 0)
_REWARD = _field(lambda value: value is None or (type(value) in (int, float) and -1 <= value <= 1), "from -1 to 1")
_TIME = _needed(jsonl.time_in)
_PLACE: dict[str, Field] = dict.fromkeys(("session", "project", "checkout"), jsonl.name_in)

# Each is a column of the kind's table, except a session's advice.
FIELDS: dict[str, dict[str, Field]] = {
    TOMBSTONES: {
        "id": _needed(_ID),
        "words": _COUNT,
        "digest": _DIGEST,
        **dict.fromkeys(("project", "checkout", "session"), jsonl.name_in),
        "said_at": jsonl.time_in,
        "until": _TIME,
    },
    PERIODS: {"project": _field(jsonl.is_label, "a project", ""), "session": jsonl.name_in, "until": _TIME},
    SESSIONS: {
        **_PLACE,
        "source": jsonl.label_in,
        "created_at": _TIME,
        "active_at": _TIME,
        "has_ended": _field(lambda value: isinstance(value, bool), "true or false", True),
        "reward": _REWARD,
        "rated_at": lambda row, name: jsonl.time_in(row, name) or None,
        "reason": jsonl.label_in,
        "distilled": _DIGEST,
        "judged": _DIGEST,
        "advice": _field(_are_verdicts, "an object of ids and verdicts", {}),
    },
    TRACES: {"id": _needed(_ID), **_PLACE, "created_at": _TIME, "text": _trace},
    RECALLS: {
        "id": _ID,
        **_PLACE,
        "created_at": _TIME,
        "event": jsonl.label_in,
        "reason": jsonl.label_in,
        "size": _COUNT,
        "position": _COUNT,
    },
}
