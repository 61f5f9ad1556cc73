"""flush."""

import os
from typing import Annotated, Literal

import typer

from setup_cli.base import contexts, paths, projects
from setup_cli.base.errors import MemstoreError
from setup_cli.cli.terminal import counted, say, warn
from setup_cli.state import spool

Verdict = Literal["retry", "discard"]


def flush(
    refused: Annotated[
        Verdict | None, typer.Option(help="What to do with writes that a server refused and that were set aside.")
    ] = None,
) -> None:
    """Wait until everything queued is stored."""
    from setup_cli.cli.memory.memories import open_memory
    from setup_cli.worker import drain

    folders = paths.locate()
    try:
        drain.catch_up(folders)
    except (MemstoreError, OSError) as error:
        raise MemstoreError(f"{counted(len(spool.waiting(folders)), 'event')} still queued. {error}") from error
    joined = contexts.Contexts(folders)
    here = projects.at(folders, os.getcwd(), remember=False)
    open_memory(folders, here)
    left = [_flush_team(folders, team, here, refused) for team in joined.teams]
    if joined.reme:
        from setup_cli.cli.team import reme

        left.append(reme.flush(folders, joined.reme, discard_refused=refused == "discard"))
    if any(left):
        raise MemstoreError("\n".join(filter(None, left)))
    say("Nothing is left in the queue.")


def _flush_team(
    folders: paths.Folders, team: contexts.Team, here: projects.Project, refused: Verdict | None
) -> str | None:
    """Why work is left, if any is."""
    from setup_cli.backends.team import copy, outbox, status, sync

    box = outbox.Outbox(folders, team.key)
    if refused == "retry":
        box.retry_refused()
    elif refused == "discard":
        box.discard_refused()
    problem = None
    try:
        sync.Link(folders, team, sync.FLUSH).flush(copy.held_projects(folders, team, here))
    except MemstoreError as error:
        problem = str(error)
    standing = status.of(folders, team)
    if unsent := standing.unsent or (len(box.held()) if problem else 0):
        return f"{counted(unsent, 'write')} still queued for {team.name}. {problem or 'Try again.'}"
    if missed := box.overflow.take():
        warn(f"While its queue was full, {team.name} missed {counted(missed, 'write')}.")
    if problem:
        warn(f"The local copy of {team.name} was not refreshed. {problem}")
    if standing.refused:
        count = counted(len(standing.refused), "write")
        return f"{count} set aside. {standing.refused[-1]} Use --refused retry, or --refused discard."
    return None
