"""The work of recent conversations, for the one that carries it on."""

from __future__ import annotations

from setup_cli.base.text import shorten
from setup_cli.memory import notes
from setup_cli.memory.frame import Section, inert, recalled
from setup_cli.memory.model import CONVERSATION, Selection
from setup_cli.memory.search.terms import Terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.base.projects import Project
    from setup_cli.memory.frame import Sections
    from setup_cli.memory.reading import Reader
    from setup_cli.memory.types import Episode
    from setup_cli.state.situation import Situation

_MAX_GREETINGS = 5


def handoff(situation: Situation) -> Sections:
    """The last other conversation in this project: how it began, and its last turns. A person's comes first."""
    project, session = situation.project, situation.event.session
    for of_any_sort in (False, True):
        found = (_last_conversation(reader, project, session, of_any_sort=of_any_sort) for reader in situation.readers)
        if conversations := list(filter(None, found)):
            break
    else:
        return
    turns = max(conversations, key=lambda turns: turns[0]["created_at"])
    shown = [_abridged(turns[0], 600), *(_abridged(turn, 250) for turn in [*turns[1:3], *turns[3:][-1:]])]
    heading = f"The last conversation here had {len(turns)} turn(s). Newest first:"
    yield (section := Section(heading, recalled(shown, "last conversation", 2_000), situation.frame.room * 0.7))
    told = {record.mark for record in section.told}
    files = dict.fromkeys(
        path for turn in turns if turn["id"] not in told for path in notes.changed_files(turn["text"])
    )
    if told and files:
        yield inert(shorten(f"Its other turns changed: {', '.join(files)}", 400))


def _last_conversation(reader: Reader, project: Project, current: str, *, of_any_sort: bool) -> list[Episode]:
    """The turns of the last other conversation, newest first. Mere greetings are passed over."""
    passed_over = [current]
    while len(passed_over) <= _MAX_GREETINGS and (
        last := reader.last_session(project.names, other_than=passed_over, of_any_sort=of_any_sort)
    ):
        turns = reader.newest(Selection(session=last, projects=project.names, kinds=[CONVERSATION]), 200)
        if any(notes.changed_files(turn["text"]) or Terms(notes.asked(turn["text"])).size() for turn in turns):
            return turns
        passed_over.append(last)
    return []


def _abridged(turn: Episode, max_line: int) -> Episode:
    return {**turn, "text": notes.abridged(turn["text"], max_line)}
