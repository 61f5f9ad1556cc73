"""Reads conversations from OpenCode's SQLite database, which it may be writing meanwhile."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from setup_cli.hosts.events import mapping, string
from setup_cli.hosts.transcript import Row

# A fork's copies of its parent's messages are older than the fork.
_PARTS = """
    SELECT message.id, message.time_created, json_extract(message.data, '$.role'),
        json_extract(message.data, '$.summary') = 1, part.data
    FROM session JOIN message ON message.session_id = session.id JOIN part ON part.message_id = message.id
    WHERE session.id = ? AND message.time_created >= session.time_created
        AND (json_extract(message.data, '$.role') = 'user' OR json_extract(message.data, '$.time.completed'))
    ORDER BY message.time_created, message.id, part.id
"""


def sessions(database: str) -> list[str]:
    """Those of subagents are left out."""
    return [session for (session,) in _query(database, "SELECT id FROM session WHERE parent_id IS NULL")]


def changed_at(database: str, session: str) -> float | None:
    found = _query(database, "SELECT time_updated FROM session WHERE id = ?", session)
    return found[0][0] / 1000 if found else None


def version(database: str, session: str) -> object:
    """It differs after a write, which goes to the database or to its log."""
    found = [os.stat(path) for path in (database, f"{database}-wal") if os.path.isfile(path)]
    return changed_at(database, session), *((each.st_size, each.st_mtime_ns) for each in found)


def rows(database: str, session: str) -> Iterator[Row]:
    """Yield a header, and each finished message. They hold nothing that OpenCode changes later."""
    for folder, rules in _query(database, "SELECT directory, permission FROM session WHERE id = ?", session):
        yield {"session": session, "cwd": folder}
        # `opencode run` has nobody to put a question to. As a digit, a change moves no offset.
        is_run = int('"question"' in (rules or ""))
        messages: dict[str, Row] = {}
        for message, at, role, is_summary, part in _query(database, _PARTS, session):
            row = messages.setdefault(message, {"role": role, "at": at / 1000, "is_run": is_run, "parts": []})
            row["parts"] += [] if is_summary else _lasting(json.loads(part))
        yield from messages.values()


def _lasting(part: object) -> list[Row]:
    state = mapping(part, "state")
    if string(part, "type") == "tool":
        failed = state.get("status") == "error" or bool(mapping(state, "metadata").get("exit"))
        output = string(state, "output", "error")
        return [{"tool": string(part, "tool"), "input": state.get("input"), "output": output, "failed": failed}]
    is_text = string(part, "type") == "text"
    return [{"text": string(part, "text"), "synthetic": mapping(part).get("synthetic")}] if is_text else []


def _query(database: str, query: str, *values: str) -> list[Any]:
    if not os.path.isfile(database):
        return []
    try:
        with closing(sqlite3.connect(f"{Path(database).as_uri()}?mode=ro", uri=True)) as connection:
            return connection.execute(query, values).fetchall()
    except sqlite3.Error as error:
        raise OSError(f"{database}: {error}") from None
