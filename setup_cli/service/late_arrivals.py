"""A hook never waits for another machine's memories, so a conversation that began before they came is told late."""

import os
import time
from contextlib import suppress

from setup_cli import hosts
from setup_cli.base import files
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.hook.sections import plans
from setup_cli.service import trial
from setup_cli.state.conversation import SUFFIX, Conversation
from setup_cli.worker.progress import Progress

_JUST_BEGUN_SECONDS = 600


def offer(folders: Folders) -> None:
    """Leave what is new for the next hook of each such conversation. Drain the queue first."""
    for path in files.list_files(folders.in_data("conversations"), SUFFIX):
        if files.age(path, time.time()) < _JUST_BEGUN_SECONDS:
            state, name = files.read_json(path), os.path.basename(path)
            host = next((host for host in hosts.HOSTS if name.startswith(f"{host.name}-")), None)
            if host and state.get("place") and state.get("prompts", 0) <= 1:
                with suppress(MemstoreError):  # Recall is off, or doctor reports why it fails.
                    _offer_to(folders, host, *state["place"][:2])


def _offer_to(folders: Folders, host: hosts.Host, session: str, folder: str) -> None:
    turn = Progress.of(folders, host.name, session).turns.open
    records = trial.for_first_prompt(folders, host, turn.asked, session, folder) if turn and turn.asked else []
    with Conversation(folders, host.name, session) as conversation:
        if not conversation.needs_opening:
            conversation.needs_opening = conversation.is_resumed = True
        known = {*conversation.told, *conversation.advice}
        for record in (each for each in records if each.mark not in known):
            if record.reason != plans.PLAN:
                conversation.inbox = list(dict.fromkeys([*conversation.inbox, record.memory["id"]]))
            elif not conversation.plan_taken:
                conversation.plan_rest, conversation.plan_taken = [record.memory["id"], "0"], record.memory["session"]
