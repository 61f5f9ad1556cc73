"""The one line that the user sees in their agent. `news` has its sentences on recalls and rules."""

from __future__ import annotations

import os

from setup_cli.base import files
from setup_cli.base.text import condensed
from setup_cli.hosts import events
from setup_cli.state import status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.hook.faults import Faults
    from setup_cli.state.situation import Situation

_MOST_UNSHOWN = 100


def for_the_user(situation: Situation, faults: Faults) -> str:
    """What has happened since the last notice. Where the host cannot show one now, it waits for one that can."""
    event, conversation, shown_at = situation.event, situation.conversation, situation.host.events.NOTICE_AT
    if not (situation.settings.notice and shown_at):
        return ""
    told = [[each.memory["id"], each.reason] for each in situation.frame.written()]
    if event.kind not in shown_at:
        conversation.unshown = [*conversation.unshown, *told][-_MOST_UNSHOWN:]
        conversation.may_have_kept |= event.kind == events.PROMPT
        return ""
    parts = []
    looks_for_rules = event.kind in (events.START, events.PROMPT) or (
        event.kind == events.TURN_END and conversation.may_have_kept
    )
    if told or conversation.unshown or looks_for_rules:
        with faults:
            from setup_cli.hook import news

            parts = news.sentences(situation, faults, with_rules=looks_for_rules)
    conversation.may_have_kept &= event.kind != events.TURN_END
    parts = [*_problems(situation, faults), *parts]
    # A memory's text must not drive the terminal, or add a line.
    return "".join(filter(str.isprintable, f"memstore: {' '.join(parts)}")) if parts else ""


def _problems(situation: Situation, faults: Faults) -> list[str]:
    """Say once in a conversation that memory is out of order."""
    conversation = situation.conversation
    # With no record of the conversation, it would be said at every event.
    if conversation.knows_of_a_problem or not (conversation.is_recorded or situation.event.kind == events.PROMPT):
        return []
    if sentence := _out_of_order(situation, faults):
        conversation.knows_of_a_problem = True
    return [sentence] if sentence else []


def _out_of_order(situation: Situation, faults: Faults) -> str:
    folders, team = situation.folders, situation.team
    if team and situation.is_signed_out():
        return f"Nobody is signed in to {team.name}, so its memory is missing. Run `memstore login`."
    problem = faults.first() or status.worker_problem(folders) or _lost_store(situation) or _failing_server(situation)
    problem = problem or files.read_json(folders.exchange_status).get("notice")
    if not problem:
        return ""
    cause = condensed(problem.replace(os.path.expanduser("~") + os.sep, f"~{os.sep}").partition(". ")[0], 160)
    return f"Something is wrong: {cause.rstrip('.')}. Run `memstore doctor`."


def _lost_store(situation: Situation) -> str | None:
    """Only a start can tell, since its worker makes a new store."""
    if situation.event.kind != events.START or any(not reader.viewer.org for reader in situation.readers):
        return None
    from setup_cli.memory import lost_store

    return (
        "The store that held your memories has been emptied or deleted"
        if lost_store.is_gone(situation.folders)
        else None
    )


def _failing_server(situation: Situation) -> str | None:
    """Not at a start, whose worker is about to try again."""
    if not situation.team or situation.event.kind == events.START:
        return None
    from setup_cli.backends import team as team_files

    return files.read_json(team_files.failure_path(situation.folders, situation.team.key)).get("problem")
