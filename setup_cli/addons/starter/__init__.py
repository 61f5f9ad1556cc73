"""Starter memory: what a project's instruction files and the hosts' own memories say. Hooks import this module."""

from __future__ import annotations

import os

from setup_cli.memory.model import FILE_SESSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.hosts import Host
    from setup_cli.memory.model import Episode

INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
MAX_FILE_BYTES = 200_000


def is_loaded(episode: Episode, host: Host, root: str | None) -> bool:
    if not (root and episode["session"].startswith(FILE_SESSION)):
        return False
    source = episode["source"]
    if host.events.loads(source, root):
        return True
    # One of these files is often a link to another, or a copy of it.
    content = _content(root, source) if source in INSTRUCTION_FILES else b""
    return bool(content) and any(
        host.events.loads(other, root) and _content(root, other) == content for other in INSTRUCTION_FILES
    )


def _content(root: str, name: str) -> bytes:
    path = os.path.join(root, name)
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return b""
    with open(path, "rb") as file:
        return file.read(MAX_FILE_BYTES)
