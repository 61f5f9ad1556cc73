"""A conversation's first prompt is answered from the team's local copy as it stood, perhaps days ago or not at all.

Once the worker has refreshed the copy it asks again, and what is new reaches the agent with the next hook.
"""

from setup_cli.backends.team import copy
from setup_cli.base import settings
from setup_cli.base.contexts import Contexts
from setup_cli.base.paths import Folders
from setup_cli.memory import advice, offers
from setup_cli.memory.model import FIX, GENERAL
from setup_cli.state.conversation import Conversation
from setup_cli.state.queued_event import Item
from setup_cli.worker.progress import Progress


def look_again(folders: Folders, first_prompt: Item) -> None:
    host, session, projects = first_prompt["host"], first_prompt["session"], [*first_prompt["project"], GENERAL]
    turn = Progress.of(folders, host, session).turns.open
    if not (turn and turn.asked and (team := Contexts(folders).with_key(first_prompt["context"]))):
        return
    chosen = settings.load_for_host(folders)
    with copy.opened(folders, team) as memory:
        for_the_task = [piece for piece in memory.advice(turn.asked, projects) if piece["kind"] != FIX]
        found = advice.chosen(for_the_task, useful_min=chosen.advice_useful_min, served=(), session=session)
        matches = offers.for_prompt([memory], turn.asked, projects, in_view=session, is_first=True)
        found += matches[: chosen.recall_limit]
    with Conversation(folders, host, session) as conversation:
        known = {*conversation.told, *conversation.advice}
        conversation.inbox = list(dict.fromkeys(episode["id"] for episode in found if episode["id"] not in known))
