"""What a finished task leaves in one project, and how forgetting reaches it.

Each quoted line says which memory it is from, when, and in which session, since that memory may be on a team's server.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from setup_cli.memory.episodes import stable_id
from setup_cli.memory.model import ME, SUMMARY, Selection
from setup_cli.memory.tombstones import GAP
from setup_cli.text import one_line, shorten

if TYPE_CHECKING:
    from setup_cli.memory.model import Episode
    from setup_cli.memory.tasks.record import Task
    from setup_cli.memory.writing import Writer

HEADING = " (task summary)"
_MAX_QUOTED = 30
_SESSION_END = 8
_CITATION = re.compile(r" \(id (?P<id>[0-9a-f]{16}), (?P<at>[\dT:-]{16})(?:, session …(?P<session>.{1,8}))?\)$", re.M)


def summary(task: Task, project: str, closing: str, learned: Sequence[Episode], at: str) -> Episode:
    lines = [task.title + HEADING, closing, *map(_quoted, learned[-_MAX_QUOTED:])]
    if len(learned) > _MAX_QUOTED:
        lines.append(f"`memstore task show {task.id}` has the {len(learned) - _MAX_QUOTED:,} before these.")
    return {
        "id": stable_id(SUMMARY, task.id, project, len(task.periods)),
        "text": "\n".join(filter(None, lines)),
        "kind": SUMMARY,
        "source": "task",
        "session": task.session,
        "author": "",
        "audience": ME,
        "project": project,
        "created_at": at,
    }


def without_citations(text: str) -> str:
    return _CITATION.sub("", text)


@contextmanager
def following(owner: Writer, selection: Selection) -> Iterator[list[str]]:
    """Around forgetting: a line goes if its memory goes or is cut. Gives the ids of the summaries that changed."""
    before = {
        cited: source["text"]
        for filed in owner.export(Selection(kinds=[SUMMARY]))
        for cited in (_task_of(filed), *(found["id"] for found in _CITATION.finditer(filed["text"])))
        if (source := owner.get(cited))
    }
    changed: list[str] = []
    yield changed
    gone = {cited for cited, text in before.items() if not (source := owner.get(cited)) or source["text"] != text}
    for filed in list(owner.export(Selection(kinds=[SUMMARY]))):
        title, *lines = filed["text"].split("\n")
        kept = [GAP + HEADING if _task_of(filed) in gone else title]
        for line in lines:
            found = _CITATION.search(line)
            if not (found and (found["id"] in gone or _is_covered(found, filed["project"], selection))):
                kept.append(line)
        if kept != [title, *lines]:
            owner.write({**filed, "text": "\n".join(kept)})
            changed.append(filed["id"])


def _task_of(filed: Episode) -> str:
    return filed["session"].partition(":")[2]


def _is_covered(citation: re.Match[str], project: str, selection: Selection) -> bool:
    return (
        selection.id in (None, citation["id"])
        and (selection.session is None or one_line(selection.session)[-_SESSION_END:] == citation["session"])
        and (selection.projects is None or project in selection.projects)
        and (selection.before is None or f"{citation['at']}:00.000Z" < selection.before)
        and selection.kinds is None
    )


def _quoted(episode: Episode) -> str:
    session = f", session …{end}" if (end := one_line(episode["session"])[-_SESSION_END:]) else ""
    return f"- {shorten(one_line(episode['text']), 400)} (id {episode['id']}, {episode['created_at'][:16]}{session})"
