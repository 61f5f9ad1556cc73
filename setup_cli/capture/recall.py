"""What a hook tells the agent: a conversation's opening, and the memories that match a prompt."""

from __future__ import annotations

from setup_cli.memory import notes
from setup_cli.memory.frame import Frame, inert
from setup_cli.memory.model import ADVICE_KINDS, CONVERSATION, GENERAL, STANDING_KINDS, Selection
from setup_cli.memory.terms import Terms
from setup_cli.text import one_line, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from setup_cli.memory.model import Episode
    from setup_cli.memory.reading import Reader
    from setup_cli.projects import Project

_MAX_PREFERENCES = 30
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


def add_preferences(frame: Frame, readers: list[Reader], project: Project, skip: set[str]) -> list[str]:
    # One project and kind at a time, so that the index gives the order however many there are.
    preferences = [
        episode
        for reader in readers
        for name in (*project.names, GENERAL)
        for kind in STANDING_KINDS
        for episode in reader.newest(Selection(projects=[name], kinds=[kind]), _MAX_PREFERENCES)
    ]
    distinct = {episode["text"]: episode for episode in sorted(preferences, key=_time)}.values()
    newest = sorted(distinct, key=_time, reverse=True)[:_MAX_PREFERENCES]
    fresh = [episode for episode in newest if episode["id"] not in skip]
    return frame.add_section("The user's preferences, newest first:", fresh, max_chars=400, share=0.45, with_ids=False)


def add_handoff(frame: Frame, readers: list[Reader], project: Project, session: str) -> list[str]:
    """The last other conversation in this project: how it began, and its last turns."""
    conversations = [turns for reader in readers if (turns := _last_conversation(reader, project, session))]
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
    projects = (*project.names, GENERAL)
    found = [episode for reader in readers for episode in reader.relevant(prompt, projects, not_from_session=session)]
    told = {episode["text"] for episode in found if episode["id"] in skip}
    told.add(notes.write(one_line(prompt), "", is_finished=False, files=[]))  # The same question, never answered.
    fresh: dict[str, Episode] = {}
    for episode in sorted(found, key=lambda episode: -episode["score"]):
        if episode["text"] not in told and episode["kind"] not in ADVICE_KINDS and not is_loaded(episode):
            fresh.setdefault(episode["text"], _abridged(episode, 450) if episode["kind"] == CONVERSATION else episode)
    return frame.add_section("May bear on this prompt:", list(fresh.values())[:limit], max_chars=1_000)


def _last_conversation(reader: Reader, project: Project, current: str) -> list[Episode]:
    """Its turns, newest first. Saying "hi" somewhere does not displace real work."""
    passed_over = [current]
    while len(passed_over) <= _MAX_GREETINGS and (last := reader.last_session(project.names, other_than=passed_over)):
        turns = reader.newest(Selection(session=last, projects=project.names, kinds=[CONVERSATION]), _MAX_HANDOFF_TURNS)
        if any(notes.changed_files(turn["text"]) or Terms(notes.asked(turn["text"])).size() for turn in turns):
            return turns
        passed_over.append(last)
    return []


def _abridged(turn: Episode, max_line: int) -> Episode:
    return {**turn, "text": notes.abridged(turn["text"], max_line)}


def _time(episode: Episode) -> str:
    return episode["created_at"]
