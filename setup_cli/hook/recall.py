"""Decides which sections an event gets and from which stores, and notes what the conversation was told."""

from __future__ import annotations

from setup_cli.base import contexts, files
from setup_cli.hook.sections import advice, rules
from setup_cli.hosts import events
from setup_cli.memory import sqlite
from setup_cli.memory.frame import inert
from setup_cli.memory.model import Viewer
from setup_cli.memory.reading import Reader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.hook.faults import Faults
    from setup_cli.memory.frame import Sections
    from setup_cli.state.situation import Situation


def context(situation: Situation, faults: Faults, *, wants_advice: bool) -> str:
    """Return the text for the agent, and note it as told. `situation.frame.told` holds its records."""
    event, conversation, frame, team = situation.event, situation.conversation, situation.frame, situation.team
    is_signed_out = situation.is_signed_out()
    lacks_copy = open_stores(situation, faults)
    is_sure = event.delivery == events.SURELY
    if wants_advice:
        frame.fit(advice.advice(situation))
    if situation.files_met:
        from setup_cli.hook.sections.files import about_files

        with faults:
            frame.fit(about_files(situation))
    if is_sure or event.kind != events.TOOL:
        if team and is_signed_out and not conversation.knows_to_sign_in:
            name = inert(team.name)
            frame.add(f"Nobody is signed in to the team memory {name}. Tell the user, once, to run `memstore login`.")
        frame.fit(_sections(situation, faults, lacks_copy=lacks_copy))
    conversation.advice = situation.advised()
    if is_sure:
        conversation.told = situation.told()
        conversation.inbox = []
        conversation.needs_opening = False
        conversation.awaits_copy = lacks_copy
        conversation.knows_to_sign_in = is_signed_out
    return frame.text()


def _sections(situation: Situation, faults: Faults, *, lacks_copy: bool) -> Sections:
    event, conversation = situation.event, situation.conversation
    if conversation.plan_rest and event.delivery == events.SURELY:
        from setup_cli.hook.sections import plans

        yield from plans.rest(situation)
    if conversation.needs_opening:
        yield from _opening(situation, faults)
    elif conversation.awaits_copy and not lacks_copy:
        yield from rules.rules(situation, skip=set(conversation.told))
    elif event.kind == events.PROMPT:
        yield from rules.corrections(situation)
        if conversation.prompts > 1:
            yield from rules.replaced_rules(situation)
        yield from rules.new_rules(situation)
    if conversation.awaited and event.delivery == events.SURELY:
        with faults:
            from setup_cli import backends

            yield from backends.answers(situation)
    if event.kind == events.PROMPT and (situation.settings.recall == "every" or conversation.prompts == 1):
        from setup_cli.hook.sections import matches

        yield from matches.for_prompt(situation)
    if conversation.inbox:
        from setup_cli.hook.sections import matches

        yield from matches.late_matches(situation)


def _opening(situation: Situation, faults: Faults) -> Sections:
    from setup_cli import addons
    from setup_cli.hook.sections import fixes, introduction, threads

    if situation.conversation.is_resumed:
        yield from rules.corrections(situation)
        yield from rules.rules(situation, skip=set(situation.conversation.told))
        yield from rules.replaced_rules(situation)
    else:
        yield from introduction.introduction(situation)
        yield from rules.rules(situation, skip=set())
        yield from rules.count_of_replaced_rules(situation)
        with faults:
            yield from addons.opening(situation)
    with faults:
        yield from introduction.active_task(situation)
    if not situation.conversation.is_resumed:
        yield from fixes.often_needed(situation)
    yield from threads.opening(situation)


def open_stores(situation: Situation, faults: Faults) -> bool:
    """Fill `situation.readers`. Returns whether the team's copy has yet to be filled for this project."""
    team, parent, lacks_copy = situation.team, situation.project.parent, False
    with faults:
        if database := sqlite.open_for_hook(situation.folders.database):
            situation.readers.append(Reader(database, Viewer()))
    with faults:
        lacks_copy = bool(team and not situation.is_signed_out() and _open_copy(situation, team))
    with faults:
        if parent and (its_team := situation.contexts.of(parent)) and its_team is not team:
            _open_copy(situation, its_team)
    return lacks_copy


def _open_copy(situation: Situation, team: contexts.Team) -> bool:
    from setup_cli.backends import team as team_files

    if database := sqlite.open_for_hook(team_files.copy_path(situation.folders, team.key)):
        situation.readers.append(Reader(database, Viewer(team.org, team.person)))
    return situation.project.name not in files.read_json(team_files.project_record_path(situation.folders, team.key))
