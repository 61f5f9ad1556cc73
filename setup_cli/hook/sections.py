"""What a hook can tell the agent. Each function yields sections of records, and `Frame.fit` keeps what fits."""

from __future__ import annotations

import os
import time

from setup_cli.base import clock
from setup_cli.base.text import one_line, shorten
from setup_cli.hook import advice_timing
from setup_cli.hosts import events, instruction_files
from setup_cli.memory import notes
from setup_cli.memory import rules as stored_rules
from setup_cli.memory.frame import Recalled, Section, inert, recalled
from setup_cli.memory.model import ADVICE_KINDS, CONVERSATION, FILE_SESSION, FIX, SUPERSEDED, Selection
from setup_cli.memory.search.terms import Terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.base.projects import Project
    from setup_cli.memory.frame import Sections
    from setup_cli.memory.reading import Reader
    from setup_cli.memory.types import Episode
    from setup_cli.state.situation import Situation

_REPLACED_LATELY_SECONDS = 2 * 24 * 3600
_MAX_GREETINGS = 5
_PASTED_ERROR = 0.9


def introduction(situation: Situation) -> Sections:
    # Codex shows the model no skill descriptions, so the standing instructions have to be here.
    keeping = (
        "Keep preferences, corrections, decisions and procedures with remember_memory."
        if situation.is_capturing
        else "Capture is off: use remember_memory only when asked."
    )
    project, session = inert(shorten(situation.project.name, 300)), inert(situation.event.session[:200])
    yield (
        f"Pass project={project} to memstore's tools; session_id={session}. "
        f"Use search_memory before guessing about earlier work. {keeping}"
    )
    if team := situation.contexts.lost_by(situation.project):
        yield (
            f"Since a remote changed, this checkout no longer has the team memory {inert(team)}. "
            "Tell the user, once, to choose with `memstore context use`."
        )


def rules(situation: Situation, skip: set[str]) -> Sections:
    found = stored_rules.read(situation.readers, situation.names)
    return found.sections(situation.frame.room * stored_rules.SHARE, skip=skip)


def count_of_replaced_rules(situation: Situation) -> Sections:
    """Say only how many were replaced, since an opening must not hold their words."""
    if found := [record for record, _ in _replaced_lately(situation)]:
        yield f"{len(found)} older rule(s) were replaced lately: `memstore list --kind superseded` shows them."
        yield Section("", found)


def replaced_rules(situation: Situation) -> Sections:
    """Tell a conversation under way, which may have been given the old rule."""
    for older, reader in _replaced_lately(situation):
        if older.mark not in situation.conversation.told:
            if newer := reader.get(older.memory["replaced_by"]):
                quoted = (shorten(each["text"], 300) for each in (older.memory, newer))
                yield inert('Tell the user, in a line, that "{}" has been replaced by "{}".'.format(*quoted))
            yield Section("", [older])


def active_task(situation: Situation) -> Sections:
    if not os.path.exists(situation.folders.has_tasks):
        return
    from setup_cli.memory.tasks import record

    for task in (task for reader in situation.readers if not reader.viewer.org for task in record.stored_in(reader)):
        if task.status == record.ACTIVE:
            line = f"Active task, id {task.id} (what is remembered attaches to it): {shorten(task.title, 120)}"
            yield Section("", [Recalled(task.episode(), "active task", inert(line))])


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
        if episode["text"] not in told and episode["kind"] not in ADVICE_KINDS and not _is_loaded(episode, situation):
            fresh.setdefault(episode["text"], _abridged(episode, 450) if episode["kind"] == CONVERSATION else episode)
    best = list(fresh.values())[: situation.settings.recall_limit]
    yield Section("May bear on this prompt:", recalled(best, "match", 1_000))


def late_matches(situation: Situation) -> Sections:
    """What the worker found for the first prompt, once it had refreshed the team's copy."""
    from setup_cli.memory import advice as stored_advice

    skip = {*situation.told(), *situation.advised()}
    ids = [key for key in situation.conversation.inbox if key not in skip]
    found = {key: episode for reader in situation.readers for key in ids if (episode := reader.get(key))}
    fresh = [episode for episode in found.values() if not _is_loaded(episode, situation)]
    pieces = [episode for episode in fresh if episode["kind"] in ADVICE_KINDS]
    yield from stored_advice.sections(situation.frame, pieces, max_chars=1_500, share=0.5)
    others = [episode for episode in fresh if episode not in pieces]
    yield Section("May bear on the first prompt:", recalled(others, "match", 1_000))


def advice(situation: Situation) -> Sections:
    """Advice for the prompt or the tool call. At a prompt it also notes what nearly fitted, for later calls."""
    from setup_cli.memory import advice as stored_advice

    event, conversation = situation.event, situation.conversation
    if situation.settings.recall != "every" and (event.kind, conversation.prompts) != (events.PROMPT, 1):
        return
    question = advice_timing.question(event)
    by_store = (stored_advice.candidates(reader, question, situation.names) for reader in situation.readers)
    found = [piece for pieces in by_store for piece in pieces if not _is_loaded(piece, situation)]
    if event.call and not event.call.failed:
        found = advice_timing.for_the_next_step(found, conversation)
    elif not event.call:
        conversation.near_advice = {piece["id"]: piece["score"] for piece in found}
        # The advice for a task names its errors, so their fixes wait until one is met or pasted.
        found = [piece for piece in found if piece["kind"] != FIX or piece["score"] >= _PASTED_ERROR]
    chosen = stored_advice.chosen(
        found, useful_min=situation.settings.advice_useful_min, served=conversation.advice, session=event.session
    )
    yield from stored_advice.sections(situation.frame, chosen, max_chars=1_500, share=0.5)


def _is_loaded(episode: Episode, situation: Situation) -> bool:
    """Whether it was read from a file that the host has given the model already."""
    root, was_read = situation.project.root, episode["session"].startswith(FILE_SESSION)
    return bool(root and was_read and instruction_files.is_loaded(episode["source"], situation.host, root))


def _replaced_lately(situation: Situation) -> list[tuple[Recalled, Reader]]:
    lately, found = clock.stamp(time.time() - _REPLACED_LATELY_SECONDS), {}
    for reader in situation.readers:
        where, values = reader.own(Selection(projects=situation.names, kinds=[SUPERSEDED]))
        for older in reader.where((f"{where} AND replaced_by <> '' AND changed_at > ?", [*values, lately]), 20):
            found[older["id"]] = (Recalled(older, "replaced", "", mark=f"replaced {older['id']}"), reader)
    return list(found.values())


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
