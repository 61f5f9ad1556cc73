"""Asks Codex itself which hooks it would run. Only Codex can tell whether a stored trust still holds."""

import os
from typing import Any

from setup_cli import __version__
from setup_cli.base.errors import MemstoreError
from setup_cli.hosts.config import listed
from setup_cli.hosts.rpc import converse


def list_hooks(program: str) -> dict[str, Any]:
    """Codex's `hooks`, `warnings` and `errors` for the current folder."""
    messages: list[dict[str, Any]] = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "memstore", "version": __version__}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [os.getcwd()]}},
    ]
    match listed(converse([program, "app-server"], messages, os.environ), "data"):
        case [dict() as answer, *_]:
            return answer
    raise MemstoreError("it listed no hooks")
