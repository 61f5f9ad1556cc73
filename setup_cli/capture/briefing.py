"""Decides which of `recall`'s sections an event gets, and from which stores."""

from __future__ import annotations

from setup_cli import contexts, files
from setup_cli.capture import recall
from setup_cli.hosts import events
from setup_cli.memory import sqlite
from setup_cli.memory.frame import Frame
from setup_cli.memory.model import Viewer
from setup_cli.memory.reading import Reader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.capture.faults import Faults
    from setup_cli.capture.situation import Situation
    from setup_cli.paths import Folders


def context(situation: Situation, faults: Faults) -> str:
    event, conversation, project = situation.event, situation.conversation, situation.project
    chosen, team = situation.settings, situation.team
    is_signed_out = team is not None and not contexts.is_signed_in(situation.folders, team)
    readers: list[Reader] = []
    with faults:
        readers += filter(None, [local_reader(situation.folders)])
    lacks_copy = False
    if team and not is_signed_out:
        with faults:
            lacks_copy = _add_copy(situation, team, readers)

    frame = Frame(min(situation.host.events.CONTEXT_LIMIT, chosen.context_max_chars))
    if team and is_signed_out and not conversation.knows_to_sign_in:
        recall.ask_to_sign_in(frame, team.name)
    told = []
    if conversation.needs_opening:
        recall.introduce(frame, project, is_capturing=situation.is_capturing)
        told += recall.add_preferences(frame, readers, project, skip=set())
        told += recall.add_handoff(frame, readers, project, event.session)
    elif conversation.awaits_copy and not lacks_copy:
        told += recall.add_preferences(frame, readers, project, skip=set(conversation.told))
    if event.kind == events.PROMPT and (chosen.recall == "every" or conversation.prompts == 1):
        in_view = None if conversation.was_compacted else event.session
        skip = {*conversation.told, *told}
        told += recall.add_matches(
            frame, readers, project, event.text, skip=skip, session=in_view, limit=chosen.recall_limit
        )
    if event.delivery == events.SURELY:
        conversation.needs_opening = False
        conversation.awaits_copy = lacks_copy
        conversation.knows_to_sign_in = is_signed_out
        conversation.told += told
    return frame.text()


def local_reader(folders: Folders) -> Reader | None:
    database = sqlite.open_for_hook(folders.database)
    return Reader(database, Viewer()) if database else None


def _add_copy(situation: Situation, team: contexts.Team, readers: list[Reader]) -> bool:
    """Whether the copy has yet to be filled for this project."""
    from setup_cli.memory import team as team_files

    if database := sqlite.open_for_hook(team_files.copy_path(situation.folders, team.key)):
        readers.append(Reader(database, Viewer(team.org, team.person)))
    return situation.project.name not in files.read_json(team_files.project_record_path(situation.folders, team.key))
