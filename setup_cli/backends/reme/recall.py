"""The hook's part in recall from ReMe. With no network, it leaves the prompt for a lookup and watches for a file."""

from __future__ import annotations

import os
import time
from zlib import crc32

from setup_cli.backends import reme as reme_files
from setup_cli.base import files
from setup_cli.memory.frame import Section, recalled
from setup_cli.memory.model import SUPERSEDED
from setup_cli.state import deadline, spool
from setup_cli.state.cleaning import Cleaner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.base.contexts import Reme
    from setup_cli.memory.frame import Sections
    from setup_cli.memory.reading import Reader
    from setup_cli.memory.types import Episode
    from setup_cli.state.situation import Situation


def ask(situation: Situation, reme: Reme) -> None:
    """Start a lookup for the prompt, and wait a moment for its answer."""
    folders, conversation, chosen = situation.folders, situation.conversation, situation.settings
    # ReMe logs each query, so it gets no prompt that the user has kept from capture.
    if not (chosen.auto_recall and situation.is_capturing and (chosen.recall == "every" or conversation.prompts == 1)):
        return
    question = reme_files.path(folders, reme, "lookups", os.urandom(8).hex())
    # Until it is compacted, the agent has its own conversation before it, and needs no note on that.
    in_view = None if conversation.was_compacted else [situation.host.name, situation.event.session]
    prompt = Cleaner(conversation.secret_marks).for_the_queue(situation.event.text)
    files.write_json(question, {"prompt": prompt, "in_view": in_view})
    spool.start_worker("backends.reme.lookup", question)
    answer = question + reme_files.ANSWER_SUFFIX
    conversation.awaited = [*conversation.awaited, answer][-3:]
    if reme_files.is_slow(folders, reme):
        return
    seconds = min(chosen.recall_timeout, reme_files.LONGEST_WAIT_SECONDS)
    deadline.extend(seconds)
    conversation.close()
    try:
        if not _appears(answer, seconds):
            reme_files.mark_slow(folders, reme, True)
    finally:
        conversation.open()


def answers(situation: Situation) -> Sections:
    """The notes in every answer that has come, this prompt's first. The answers' files are deleted."""
    skip, room = set(situation.told()), situation.frame.room
    conversation = situation.conversation
    arrived = [path for path in reversed(conversation.awaited) if os.path.exists(path)]
    conversation.awaited = [path for path in conversation.awaited if path not in arrived]
    fresh: dict[str, Episode] = {}
    for path in arrived:
        for note in files.read_json(path).get("notes", ()):
            if _mark(note) not in skip and (current := _as_it_stands(note, situation.readers)):
                fresh.setdefault(note["id"], current)
        files.remove(path)
    notes = list(fresh.values())[: situation.settings.recall_limit]
    max_chars = min(max(int(room * 0.7) // max(len(notes), 1) - 150, 200), 2_000)
    records = list(recalled(notes, "outside search", max_chars))
    for record in records:
        record.mark = _mark(record.memory)
    yield Section("From ReMe, which holds all projects together:", records, room * 0.8)


def _as_it_stands(note: Episode, readers: list[Reader]) -> Episode | None:
    """Return the embedded store's version of a statement, which has its date; None if it was replaced."""
    own = next(filter(None, (reader.get(note["id"]) for reader in readers)), None)
    if own is None:
        return note
    return None if own["kind"] == SUPERSEDED else {**own, "source": note["source"]}


def _mark(note: Episode) -> str:
    """What marks it as told. For ReMe's own that includes the text, since a note keeps its id as it grows."""
    is_own = not note["id"].startswith(reme_files.ID_PREFIX)
    return note["id"] if is_own else f"{crc32(note['id'].encode()):08x}{crc32(note['text'].encode()):08x}"


def _appears(path: str, seconds: float) -> bool:
    until = time.monotonic() + seconds
    while not os.path.exists(path):
        if time.monotonic() >= until:
            return False
        time.sleep(0.005)
    return True
