"""The memories that match a prompt."""

from __future__ import annotations

from setup_cli.base.text import one_line
from setup_cli.memory import notes
from setup_cli.memory.frame import Section, recalled
from setup_cli.memory.model import ADVICE_KINDS, CONVERSATION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.frame import Sections
    from setup_cli.memory.types import Episode
    from setup_cli.state.situation import Situation


def matches(situation: Situation) -> Sections:
    """The memories that match the prompt. Until it is compacted, the agent has its own conversation in view."""
    prompt, skip = situation.event.text, {*situation.told(), *situation.advised()}
    in_view = None if situation.conversation.was_compacted else situation.event.session
    found = [
        episode
        for reader in situation.readers
        for episode in reader.relevant(prompt, situation.names, not_from_session=in_view)
    ]
    told = {episode["text"] for episode in found if episode["id"] in skip}
    told.add(notes.write(one_line(prompt), "", is_finished=False, files=[]))  # The same question, never answered.
    fresh: dict[str, Episode] = {}
    for episode in sorted(found, key=lambda episode: -episode["score"]):
        if episode["text"] not in told and episode["kind"] not in ADVICE_KINDS and not situation.has_loaded(episode):
            fresh.setdefault(episode["text"], _abridged(episode, 450) if episode["kind"] == CONVERSATION else episode)
    best = list(fresh.values())[: situation.settings.recall_limit]
    yield Section("May bear on this prompt:", recalled(best, "match", 1_000))


def late_matches(situation: Situation) -> Sections:
    """What the worker found for the first prompt, once it had refreshed the team's copy."""
    from setup_cli.memory import advice as stored_advice

    skip = {*situation.told(), *situation.advised()}
    ids = [key for key in situation.conversation.inbox if key not in skip]
    found = {key: episode for reader in situation.readers for key in ids if (episode := reader.get(key))}
    fresh = [episode for episode in found.values() if not situation.has_loaded(episode)]
    pieces = [episode for episode in fresh if episode["kind"] in ADVICE_KINDS]
    yield from stored_advice.sections(situation.frame, pieces, max_chars=1_500, share=0.5)
    others = [episode for episode in fresh if episode not in pieces]
    yield Section("May bear on the first prompt:", recalled(others, "match", 1_000))


def _abridged(turn: Episode, max_line: int) -> Episode:
    return {**turn, "text": notes.abridged(turn["text"], max_line)}
