"""Which session an agent with no hooks is in, so that forgetting the session takes what the agent stored in it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from setup_cli.memory.learning.sessions import idle_since
from setup_cli.memory.model import Selection

if TYPE_CHECKING:
    from setup_cli.base import projects
    from setup_cli.memory.model import Memory

# Of the ids that start_session gives.
PREFIX = "mcp-"
_MOST_READ = 50


def only_one_in(memory: Memory, project: projects.Project, harness: str = "") -> str:
    """For a caller that cannot say. Empty if there are several: a wrong guess would forget another session's memory."""
    found = [
        session["session"]
        for session in memory.sessions(Selection(projects=project.names), _MOST_READ)
        if session["session"].startswith(PREFIX) and not session["has_ended"] and session["active_at"] >= idle_since()
        if harness in session["source"].lower()
    ]
    return found[0] if len(found) == 1 else ""
