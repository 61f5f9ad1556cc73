"""How a conversation opens: what the agent needs to use the tools, and the active task."""

from __future__ import annotations

import os

from setup_cli.base.text import shorten
from setup_cli.memory.frame import Recalled, Section, inert

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.frame import Sections
    from setup_cli.state.situation import Situation


def introduction(situation: Situation) -> Sections:
    # Codex shows the model no skill descriptions, so the standing instructions have to be here.
    keeping = (
        "Keep preferences, corrections, decisions and procedures with remember_memory."
        if situation.is_capturing
        else "Capture is off: use remember_memory only when asked."
    )
    project, session = inert(shorten(situation.project.name, 300)), inert(situation.event.session[:200])
    yield (
        f"Pass project={project} to memstore's tools; session_id={session}. "
        f"Use search_memory before guessing about earlier work. {keeping}"
    )
    if team := situation.contexts.lost_by(situation.project):
        yield (
            f"Since a remote changed, this checkout no longer has the team memory {inert(team)}. "
            "Tell the user, once, to choose with `memstore context use`."
        )


def active_task(situation: Situation) -> Sections:
    if not os.path.exists(situation.folders.has_tasks):
        return
    from setup_cli.memory.tasks import record

    for task in (task for reader in situation.readers if not reader.viewer.org for task in record.stored_in(reader)):
        if task.status == record.ACTIVE and not (situation.conversation.is_resumed and task.id in situation.told()):
            line = f"Active task, id {task.id} (what is remembered attaches to it): {shorten(task.title, 120)}"
            yield Section("", [Recalled(task.episode(), "active task", inert(line))])
