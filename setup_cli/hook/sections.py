"""What a hook tells the agent: a conversation's opening, and the memories that match a prompt."""

from __future__ import annotations

import time

from setup_cli.base import clock
from setup_cli.base.text import one_line, shorten
from setup_cli.memory import notes, rules
from setup_cli.memory.frame import Frame, inert
from setup_cli.memory.model import ADVICE_KINDS, CONVERSATION, GENERAL, SUPERSEDED, Selection
from setup_cli.memory.search.terms import Terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from setup_cli.base.projects import Project
    from setup_cli.memory.model import Episode
    from setup_cli.memory.reading import Reader

_REPLACED_LATELY_SECONDS = 2 * 24 * 3600
_MAX_HANDOFF_TURNS = 200
_MAX_GREETINGS = 5


def introduce(frame: Frame, project: Project, session: str, *, is_capturing: bool) -> None:
    # Codex shows the model no skill descriptions, so the standing instructions have to be here.
    keeping = (
        "Keep preferences, corrections, decisions and procedures with remember_memory."
        if is_capturing
        else "Capture is off: use remember_memory only when asked."
    )
    frame.add(
        f"Pass project={inert(shorten(project.name, 300))} to memstore's tools; session_id={inert(session[:200])}. "
        f"Use search_memory before guessing about earlier work. {keeping}"
    )


def ask_to_sign_in(frame: Frame, team: str) -> None:
    frame.add(f"Nobody is signed in to the team memory {inert(team)}. Tell the user, once, to run `memstore login`.")


def warn_of_lost_team(frame: Frame, team: str) -> None:
    frame.add(
        f"Since a remote changed, this checkout no longer has the team memory {inert(team)}. "
        "Tell the user, once, to choose with `memstore context use`."
    )


def add_rules(frame: Frame, readers: list[Reader], project: Project, skip: set[str]) -> list[str]:
    added = rules.read(readers, (*project.read_names, GENERAL)).add_to(frame, rules.SHARE, skip=skip)
    return [rule["id"] for rule in added]


def count_replaced(frame: Frame, readers: list[Reader], project: Project) -> list[str]:
    """For an opening, which must not hold their words."""
    if found := _replaced_lately(readers, project):
        frame.add(f"{len(found)} older rule(s) were replaced lately: `memstore list --kind superseded` shows them.")
    return list(found)


def add_replaced(frame: Frame, readers: list[Reader], project: Project, skip: set[str]) -> list[str]:
    """For a conversation under way, which may have been told the old rule."""
    fresh = {mark: found for mark, found in _replaced_lately(readers, project).items() if mark not in skip}
    for older, reader in fresh.values():
        if newer := reader.get(older["replaced_by"]):
            quoted = (shorten(each["text"], 300) for each in (older, newer))
            frame.add(inert('Tell the user, in a line, that "{}" has been replaced by "{}".'.format(*quoted)))
    return list(fresh)


def add_handoff(frame: Frame, readers: list[Reader], project: Project, session: str) -> list[str]:
    """The last other conversation in this project: how it began, and its last turns. A person's comes first."""
    for of_any_sort in (False, True):
        found = (_last_conversation(reader, project, session, of_any_sort=of_any_sort) for reader in readers)
        if conversations := list(filter(None, found)):
            break
    if not conversations:
        return []
    turns = max(conversations, key=lambda turns: _time(turns[0]))
    shown = [_abridged(turns[0], 600), *(_abridged(turn, 250) for turn in [*turns[1:3], *turns[3:][-1:]])]
    heading = f"The last conversation here had {len(turns)} turn(s). Newest first:"
    told = frame.add_section(heading, shown, max_chars=2_000, share=0.7)
    files = dict.fromkeys(
        path for turn in turns if turn["id"] not in told for path in notes.changed_files(turn["text"])
    )
    if told and files:
        frame.add(inert(shorten(f"Its other turns changed: {', '.join(files)}", 400)))
    return told


def add_matches(
    frame: Frame,
    readers: list[Reader],
    project: Project,
    prompt: str,
    *,
    skip: set[str],
    session: str | None,
    limit: int,
    is_loaded: Callable[[Episode], bool],
) -> list[str]:
    """`session` is left out, as the agent still has it in view."""
    projects = (*project.read_names, GENERAL)
    found = [episode for reader in readers for episode in reader.relevant(prompt, projects, not_from_session=session)]
    told = {episode["text"] for episode in found if episode["id"] in skip}
    told.add(notes.write(one_line(prompt), "", is_finished=False, files=[]))  # The same question, never answered.
    fresh: dict[str, Episode] = {}
    for episode in sorted(found, key=lambda episode: -episode["score"]):
        if episode["text"] not in told and episode["kind"] not in ADVICE_KINDS and not is_loaded(episode):
            fresh.setdefault(episode["text"], _abridged(episode, 450) if episode["kind"] == CONVERSATION else episode)
    return frame.add_section("May bear on this prompt:", list(fresh.values())[:limit], max_chars=1_000)


def _replaced_lately(readers: list[Reader], project: Project) -> dict[str, tuple[Episode, Reader]]:
    """By a mark that stands for having told of it."""
    lately, found = clock.stamp(time.time() - _REPLACED_LATELY_SECONDS), {}
    for reader in readers:
        where, values = reader.own(Selection(projects=(*project.read_names, GENERAL), kinds=[SUPERSEDED]))
        for older in reader.where((f"{where} AND replaced_by <> '' AND changed_at > ?", [*values, lately]), 20):
            found[f"replaced {older['id']}"] = (older, reader)
    return found


def _last_conversation(reader: Reader, project: Project, current: str, *, of_any_sort: bool) -> list[Episode]:
    """Its turns, newest first. Saying "hi" somewhere does not displace real work."""
    passed_over = [current]
    while len(passed_over) <= _MAX_GREETINGS and (
        last := reader.last_session(project.names, other_than=passed_over, of_any_sort=of_any_sort)
    ):
        turns = reader.newest(Selection(session=last, projects=project.names, kinds=[CONVERSATION]), _MAX_HANDOFF_TURNS)
        if any(notes.changed_files(turn["text"]) or Terms(notes.asked(turn["text"])).size() for turn in turns):
            return turns
        passed_over.append(last)
    return []


def _abridged(turn: Episode, max_line: int) -> Episode:
    return {**turn, "text": notes.abridged(turn["text"], max_line)}


def _time(episode: Episode) -> str:
    return episode["created_at"]
