"""How a conversation opens: what the agent needs to use the tools, and the active task."""

from __future__ import annotations

import os

from setup_cli.base.text import shorten
from setup_cli.memory.frame import Recalled, Section, inert
from setup_cli.state import hooks_in_use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from setup_cli.memory.frame import Sections
    from setup_cli.state.situation import Situation


def introduction(situation: Situation) -> Sections:
    if sentences := list(_about_the_tools(situation)):
        yield " ".join(sentences)
    if team := situation.contexts.lost_by(situation.project):
        yield (
            f"Since a remote changed, this checkout no longer has the team memory {inert(team)}. "
            "Tell the user, once, to choose with `memstore context use`."
        )


def _about_the_tools(situation: Situation) -> Iterator[str]:
    """What the agent is not told by the MCP server."""
    folders, host = situation.folders, situation.host
    if hooks_in_use.give_ids(folders, host, with_memories=hooks_in_use.has_memories(folders, situation.contexts)):
        project, session = inert(shorten(situation.project.name, 300)), inert(situation.event.session[:200])
        yield f"Pass project={project} to memstore's tools; session_id={session}."
    if not host.traits.shows_server_instructions:
        yield "Use search_memory before guessing about earlier work."
        if situation.is_capturing:
            yield "Keep preferences, corrections, decisions and procedures with remember_memory."
    if not situation.is_capturing:
        yield "Capture is off: use remember_memory only when asked."


def active_task(situation: Situation) -> Sections:
    if not os.path.exists(situation.folders.has_tasks):
        return
    from setup_cli.memory.tasks import record

    for task in (task for reader in situation.readers if not reader.viewer.org for task in record.stored_in(reader)):
        if task.status == record.ACTIVE and not (situation.conversation.is_resumed and task.id in situation.told()):
            line = f"Active task, id {task.id} (what is remembered attaches to it): {shorten(task.title, 120)}"
            yield Section("", [Recalled(task.episode(), "active task", inert(line))])
