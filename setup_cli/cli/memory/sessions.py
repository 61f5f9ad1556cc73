"""`memstore outcome` and `sessions`."""

import os
from typing import Annotated, Literal

import typer

from setup_cli import hosts
from setup_cli.backends.types import RoutedMemory
from setup_cli.base import clock, paths
from setup_cli.base.errors import MemstoreError
from setup_cli.base.projects import Project
from setup_cli.base.text import one_line
from setup_cli.cli.memory.display import indented, session_facts
from setup_cli.cli.memory.first_steps import limits_of_this_shell, open_caught_up
from setup_cli.cli.memory.id_arguments import session_ids, session_option
from setup_cli.cli.options import AllProjects, AsJson, Limit
from setup_cli.cli.terminal import say, show, show_json, show_wrapped
from setup_cli.memory import episodes, excerpts, threads
from setup_cli.memory.intents import Intent
from setup_cli.memory.model import ADVICE_KINDS, CONVERSATION, Selection
from setup_cli.memory.notes import Note
from setup_cli.memory.types import Session
from setup_cli.service import ids


def outcome(
    verdict: Annotated[Literal["good", "bad"], typer.Argument(metavar="good|bad")],
    why: Annotated[list[str] | None, typer.Argument(metavar="[WHY]", help="Becomes part of the advice.")] = None,
    session: Annotated[str | None, session_option("Another session than this working tree's latest.")] = None,
    as_json: AsJson = False,
) -> None:
    memory, here = open_caught_up(to_write=True)
    session = session and ids.of_session(memory, session)
    known = _find(memory, Selection(session=session), 1) if session else []
    limits, here = limits_of_this_shell(paths.locate(), here)
    if limits and known and not limits.may_write(known[0]["project"]):
        raise MemstoreError(limits.notice("That session is another project's", of_a_write=True))
    names = [known[0]["project"]] if known else list(here.names)
    reward = 1.0 if verdict == "good" else -1.0
    reason = one_line(episodes.clean(" ".join(why or ()), "reason", episodes.MAX_LABEL))
    session = session or hosts.surrounding_session(os.environ) or _latest_here(memory, here)
    rated = memory.rate({"session": session, "projects": names, "reward": reward, "reason": reason, "at": clock.now()})
    if rated is None:
        raise MemstoreError(f"There is no session in {here.name} to rate. Work with an agent here first.")
    learned = memory.newest(Selection(session=rated, projects=names, kinds=ADVICE_KINDS), 10) if rated else []
    if as_json:
        show_json({"session": rated or None, "reward": reward, "advice": learned})
    elif rated:
        taught = "It taught:" if learned else "It holds no steps to learn from yet."
        say(f"Rated session {rated} {verdict}{_subject(memory, rated, names)}. {taught}")
        for piece in reversed(learned):
            show("\n".join(indented(piece["text"])))


def sessions(
    session: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Show this one's trace.", autocompletion=session_ids)
    ] = None,
    limit: Limit = 20,
    all_projects: AllProjects = False,
    as_json: AsJson = False,
) -> None:
    """List this project's sessions, or show what is kept of one."""
    memory, here = open_caught_up(to_write=False)
    session = session and ids.of_session(memory, session)
    found = _find(memory, Selection(session=session, projects=None if all_projects or session else here.names), limit)
    if as_json:
        show_json({"sessions": found})
        return
    if not found:
        say("No sessions to show.")
    for one in found:
        show_wrapped("", session_facts(one), style="dim")
        show_wrapped("  ", one["subject"] or "(nothing was said)")
        for turn in one["trace"]:
            show("\n".join(indented(turn)))


def _latest_here(memory: RoutedMemory, here: Project) -> str | None:
    """The latest conversation of this working tree that was no mere chore. None if the project has no turns."""
    turns = memory.newest(Selection(projects=here.names, kinds=[CONVERSATION]), 1_000)
    place = here.origin()
    ours = [turn for turn in turns if turn["session"] and threads.is_in(turn, place)]
    if turns and not ours and any(turn["session"] for turn in turns):
        raise MemstoreError("No conversation ran in this working tree. Name one of `memstore sessions` with --session.")
    with_work = (turn for turn in ours if (note := Note(turn["text"])).files or not Intent(note.asked).is_routine())
    return next(with_work, ours[0])["session"] if ours else None


def _subject(memory: RoutedMemory, session: str, names: list[str]) -> str:
    turns = memory.newest(Selection(session=session, projects=names, kinds=[CONVERSATION]), 1_000)
    asked = (excerpts.title(Note(turn["text"])) for turn in reversed(turns))
    subject = next((each for each in asked if not Intent(each).is_routine()), "")
    return f' ("{excerpts.start(subject, 80)}")' if subject else ""


def _find(memory: RoutedMemory, selection: Selection, limit: int) -> list[Session]:
    found = memory.sessions(selection, limit)
    if selection.session and not found:
        raise MemstoreError(f"There is no session {selection.session}. `memstore sessions` lists them.")
    return found
