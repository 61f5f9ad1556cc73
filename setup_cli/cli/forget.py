"""forget."""

import os
from datetime import datetime
from typing import Annotated

import typer

from setup_cli import clock, paths, projects
from setup_cli.cli.memories import describe, open_memory
from setup_cli.cli.options import Yes
from setup_cli.cli.terminal import confirm_or_exit, counted, say, warn
from setup_cli.errors import MemstoreError, UsageError
from setup_cli.memory.model import Selection


def forget(
    memory_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="From search or list.")] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="All of one conversation.")] = None,
    project: Annotated[str | None, typer.Option(metavar="NAME", help="All of a project; . is this one.")] = None,
    before: Annotated[str | None, typer.Option(metavar="DATE", help="All from before this day: 2026-03-01.")] = None,
    yes: Yes = False,
) -> None:
    """Erase memories for good.

    Give one id, or any of --session, --project and --before; together they narrow the choice.
    """
    from setup_cli.capture import forgetting
    from setup_cli.capture.leftovers import Leftovers

    conditions = [value for value in (session, project, before) if value is not None]
    if bool(memory_id) == bool(conditions) or not all(value.strip() for value in conditions):
        raise UsageError("Give either an id, or --session, --project or --before with a value.")
    folders = paths.locate()
    named = None if project is None else projects.named(folders, _as_folder_if_one(project))
    names = named.names if named else None
    memory = open_memory(folders, named or projects.NONE)
    selection = Selection(id=memory_id, session=session, projects=names, before=before and _moment(before))

    count = forgetting.count(folders, memory, selection)
    if not count and memory_id and memory.get(memory_id):
        raise MemstoreError("That memory is the team's. Only its author or an admin can forget it.")
    if not count:
        which = f"has the id {memory_id}" if memory_id else "matches"
        raise MemstoreError(f"No memory {which}. `memstore list --all-projects` shows what there is.")
    if not yes:
        if episode := memory_id and memory.get(memory_id):
            say("\n".join(describe(episode, with_project=True)))
        where = "" if memory_id or session else f" in {names[0] if names else 'all projects'}"
        confirm_or_exit(f"Forget {counted(count, 'memory', 'memories')}{where}?", default=False)
    leftovers = Leftovers(folders, memory, selection)
    say(f"Forgot {counted(forgetting.forget(folders, memory, selection), 'memory', 'memories')}.")
    for notice in leftovers.notices():
        warn(notice)


def _as_folder_if_one(project: str) -> str:
    return os.path.abspath(project) if os.path.isdir(project) else project


def _moment(date: str) -> str:
    try:
        # A person means their own midnight.
        return clock.parse(datetime.fromisoformat(date).astimezone().isoformat())
    except (ValueError, OverflowError) as error:
        raise UsageError(f"--before takes a date such as 2026-03-01, not {date!r}.") from error
