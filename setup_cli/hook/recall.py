"""Decides which of `recall`'s sections an event gets, and from which stores."""

from __future__ import annotations

from setup_cli.base import contexts, files
from setup_cli.hook import advice_timing, sections
from setup_cli.hosts import events
from setup_cli.memory import sqlite
from setup_cli.memory.frame import Frame
from setup_cli.memory.model import ADVICE_KINDS, FIX, GENERAL, Viewer
from setup_cli.memory.reading import Reader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.base.paths import Folders
    from setup_cli.hook.faults import Faults
    from setup_cli.state.situation import Situation

_PASTED_ERROR = 0.9


def context(situation: Situation, faults: Faults, *, wants_advice: bool) -> str:
    event, conversation, project = situation.event, situation.conversation, situation.project
    chosen, team = situation.settings, situation.team
    is_signed_out = team is not None and not contexts.is_signed_in(situation.folders, team)
    readers, lacks_copy = _readers(situation, faults, with_team=not is_signed_out)

    frame = Frame(min(situation.host.events.CONTEXT_LIMIT, chosen.context_max_chars))
    if wants_advice:
        _advise(frame, readers, situation)
    if event.kind == events.TOOL and event.delivery != events.SURELY:
        return frame.text()
    if team and is_signed_out and not conversation.knows_to_sign_in:
        sections.ask_to_sign_in(frame, team.name)
    told = []
    if conversation.needs_opening:
        told += _open(frame, readers, situation, faults)
    elif conversation.awaits_copy and not lacks_copy:
        told += sections.add_rules(frame, readers, project, skip=set(conversation.told))
    elif event.kind == events.PROMPT and conversation.prompts > 1:
        told += sections.add_replaced(frame, readers, project, skip=set(conversation.told))
    if conversation.awaited and event.delivery == events.SURELY:
        with faults:
            from setup_cli.backends.reme import recall as from_reme

            told += from_reme.add(frame, readers, situation, skip={*conversation.told, *told})
    if event.kind == events.PROMPT and (chosen.recall == "every" or conversation.prompts == 1):
        in_view = None if conversation.was_compacted else event.session
        skip = {*conversation.told, *conversation.advice, *told}
        told += sections.add_matches(
            frame,
            readers,
            project,
            event.text,
            skip=skip,
            session=in_view,
            limit=chosen.recall_limit,
            is_loaded=situation.is_loaded,
        )
    if conversation.inbox:
        told += _deliver_inbox(frame, readers, situation, skip={*conversation.told, *conversation.advice, *told})
    if event.delivery == events.SURELY:
        conversation.inbox = []
        conversation.needs_opening = False
        conversation.awaits_copy = lacks_copy
        conversation.knows_to_sign_in = is_signed_out
        conversation.told += told
    return frame.text()


def _readers(situation: Situation, faults: Faults, *, with_team: bool) -> tuple[list[Reader], bool]:
    """Also whether the team's copy has yet to be filled for this project."""
    readers: list[Reader] = []
    team, parent, lacks_copy = situation.team, situation.project.parent, False
    with faults:
        readers += filter(None, [_local_reader(situation.folders)])
    with faults:
        lacks_copy = bool(team and with_team and _add_copy(situation, team, readers))
    with faults:
        if (
            parent
            and (its_team := contexts.Contexts(situation.folders).of(parent))
            and its_team.key != situation.context
        ):
            _add_copy(situation, its_team, readers)
    return readers, lacks_copy


def _open(frame: Frame, readers: list[Reader], situation: Situation, faults: Faults) -> list[str]:
    from setup_cli.addons.memento import opening
    from setup_cli.hook import active_task

    project, session = situation.project, situation.event.session
    sections.introduce(frame, project, session, is_capturing=situation.is_capturing)
    if situation.lost_team:
        sections.warn_of_lost_team(frame, situation.lost_team)
    told = sections.add_rules(frame, readers, project, skip=set())
    told += sections.count_replaced(frame, readers, project)
    with faults:
        told += opening.add(frame, readers, situation)
    with faults:
        told += active_task.add(frame, readers, situation)
    return told + sections.add_handoff(frame, readers, project, session)


def _advise(frame: Frame, readers: list[Reader], situation: Situation) -> None:
    from setup_cli.memory import advice

    event, conversation = situation.event, situation.conversation
    if situation.settings.recall != "every" and (event.kind, conversation.prompts) != (events.PROMPT, 1):
        return
    projects = [*situation.project.read_names, GENERAL]
    found = [
        piece for reader in readers for piece in advice.candidates(reader, advice_timing.question(event), projects)
    ]
    found = [piece for piece in found if not situation.is_loaded(piece)]
    if event.call and not event.call.failed:
        found = advice_timing.for_the_next_step(found, conversation)
    elif not event.call:
        conversation.near_advice = {piece["id"]: piece["score"] for piece in found}
        # The advice for a task names its errors, so their fixes wait until one is met or pasted.
        found = [piece for piece in found if piece["kind"] != FIX or piece["score"] >= _PASTED_ERROR]
    chosen = advice.chosen(
        found, useful_min=situation.settings.advice_useful_min, served=conversation.advice, session=event.session
    )
    conversation.advice += advice.add_to(frame, chosen, max_chars=1_500, share=0.5)


def _deliver_inbox(frame: Frame, readers: list[Reader], situation: Situation, skip: set[str]) -> list[str]:
    from setup_cli.memory import advice

    ids = [episode_id for episode_id in situation.conversation.inbox if episode_id not in skip]
    found = {episode_id: episode for reader in readers for episode_id in ids if (episode := reader.get(episode_id))}
    fresh = [episode for episode in found.values() if not situation.is_loaded(episode)]
    pieces = [episode for episode in fresh if episode["kind"] in ADVICE_KINDS]
    situation.conversation.advice += advice.add_to(frame, pieces, max_chars=1_500, share=0.5)
    others = [episode for episode in fresh if episode not in pieces]
    return frame.add_section("May bear on the first prompt:", others, max_chars=1_000)


def _local_reader(folders: Folders) -> Reader | None:
    database = sqlite.open_for_hook(folders.database)
    return Reader(database, Viewer()) if database else None


def _add_copy(situation: Situation, team: contexts.Team, readers: list[Reader]) -> bool:
    """Whether the copy has yet to be filled for this project."""
    from setup_cli.backends import team as team_files

    if database := sqlite.open_for_hook(team_files.copy_path(situation.folders, team.key)):
        readers.append(Reader(database, Viewer(team.org, team.person)))
    return situation.project.name not in files.read_json(team_files.project_record_path(situation.folders, team.key))
