"""An OpenCode conversation, as `database.rows` gives it. Injected context is a synthetic part."""

import io
import json
import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from setup_cli.base import clock
from setup_cli.hosts import command_templates
from setup_cli.hosts.events import PERSON, SCRIPT, Call, string
from setup_cli.hosts.opencode import database
from setup_cli.hosts.opencode.events import changed_files, typed
from setup_cli.hosts.transcript import Answer, HostPrompt, Prompt, Row, Shown, Step, ToolCall, Use, blocks, joined_text

USE = Use.LAST_RESORT

# How /init and /review begin.
_OWN_COMMANDS = ("Create or update `AGENTS.md` for this repository.", "You are a code reviewer. Your job is to review")


def opened(path: str) -> BinaryIO:
    file, _, session = path.rpartition("#")
    return io.BytesIO(_rendered(file, session, database.version(file, session)))


@lru_cache(1)  # An import opens each conversation several times in a row.
def _rendered(file: str, session: str, version: object) -> bytes:
    return "".join(json.dumps(row) + "\n" for row in database.rows(file, session)).encode()


def changed_at(path: str) -> float | None:
    file, _, session = path.rpartition("#")
    try:
        return database.changed_at(file, session)
    except OSError:
        return os.path.getmtime(file)  # Opening it will fail in turn, where that can be reported.


def templates(root: str | None) -> Iterable[str]:
    from setup_cli.hosts.opencode.config import own_folder

    places = [own_folder(), *([Path(root, ".opencode")] if root else [])]
    folders = [place / name for place in places for name in ("command", "commands")]
    return [*_OWN_COMMANDS, *command_templates.texts_in(*folders)]


def steps(rows: Iterable[Row]) -> Iterator[Step]:
    for row in rows:
        parts = blocks(row.get("parts"))
        if row.get("role") == "user":
            yield Shown(joined_text(parts))
            prompt = typed(parts, is_run=True)
            # Only the quotes show a run that continues or forks a conversation.
            is_run = bool(row["is_run"]) or prompt != typed(parts, is_run=False)
            yield Prompt(prompt, clock.stamp(row["at"]), SCRIPT if is_run else PERSON) if prompt else HostPrompt()
            continue
        for part in parts:
            if tool := string(part, "tool"):
                call = Call(part["input"], part["output"], failed=part["failed"])
                yield ToolCall(tool)
                yield ToolCall(tool, [] if call.failed else changed_files(tool, call.arguments), call)
            elif text := string(part, "text").strip():
                yield Answer(text)
