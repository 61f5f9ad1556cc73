"""`memstore forget`."""

import os
from datetime import datetime
from typing import Annotated

import typer

from setup_cli.addons.contract import Edit
from setup_cli.base import clock, paths, projects
from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.base.lines import lines_of
from setup_cli.base.text import condensed, counted, shorten
from setup_cli.cli.memory.display import say_briefly
from setup_cli.cli.memory.first_steps import open_memory
from setup_cli.cli.options import Yes
from setup_cli.cli.terminal import confirm, confirm_or_exit, say, short_path, warn
from setup_cli.memory.model import FIX, Selection
from setup_cli.memory.types import Changes
from setup_cli.service import queue
from setup_cli.service.forget import Forgetting

_MOST_SHOWN = 20


def forget(
    memory_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="From search or list.")] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="All of one conversation.")] = None,
    project: Annotated[str | None, typer.Option(metavar="NAME", help="All of a project; . is this one.")] = None,
    before: Annotated[str | None, typer.Option(metavar="DATE", help="All from before this day: 2026-03-01.")] = None,
    yes: Yes = False,
    edit_vault: Annotated[
        bool | None,
        typer.Option("--edit-vault/--keep-vault", help="Take it out of a vault's files too, or not. --yes does not."),
    ] = None,
) -> None:
    """Erase memories for good, after a preview.

    Give one id, or any of --session, --project and --before; together they narrow the choice.
    """
    conditions = [value for value in (session, project, before) if value is not None]
    if bool(memory_id) == bool(conditions) or not all(value.strip() for value in conditions):
        raise UsageError("Give either an id, or --session, --project or --before with a value.")
    folders = paths.locate()
    named = None if project is None else projects.named(folders, _as_folder_if_one(project))
    names = named.names if named else None
    memory = open_memory(folders, named or projects.here(folders))
    selection = Selection(id=memory_id, session=session, projects=names, before=before and _moment(before))

    queue.catch_up(folders)
    count = memory.count(selection)
    if not count and memory_id and memory.get(memory_id):
        raise MemstoreError("That memory is the team's. Only its author or an admin can forget it.")
    if not count:
        which = f"has the id {memory_id}" if memory_id else "matches"
        raise MemstoreError(f"No memory {which}. `memstore list --all-projects` shows what there is.")
    changes, forgetting = memory.preview(selection, _MOST_SHOWN), Forgetting(folders, memory, selection)
    if not yes:
        _show_preview(changes, forgetting.edits, memory_id)
        where = "" if memory_id or session else f" in {names[0] if names else 'all projects'}"
        confirm_or_exit(f"Forget {counted(count, 'memory', 'memories')}{where}?", default=False)
        if forgetting.edits and edit_vault is None:
            edit_vault = confirm("Edit the vault's files as shown?", default=False, flag="--edit-vault or --keep-vault")
    in_vaults = {edit.path for edit in forgetting.edits}
    count = forgetting.run(edit_files=bool(edit_vault))
    say(f"Forgot {counted(count, 'memory', 'memories')}.")
    for restored in changes["restored"]:
        say(f"This holds again: {condensed(restored['text'], 300)}")
    for path in sorted(in_vaults - {edit.path for edit in forgetting.edits}):
        say(f"{'Took it out of' if os.path.exists(path) else 'Deleted'} {short_path(path)}.")
    warn(*forgetting.notices())


def _show_preview(changes: Changes, edits: list[Edit], memory_id: str | None) -> None:
    sections = (
        ("erased", "To be erased:", changes["erased"]),
        ("shortened", "To lose those words:", changes["shortened"]),
        ("restored", "To hold again, since what replaced them goes:", changes["restored"]),
    )
    for sort, heading, shown in sections:
        if shown:
            say((heading, "bold"))
        for episode in shown:
            say_briefly(episode)
        if (rest := changes["counts"].get(sort, 0) - len(shown)) > 0:
            say(f"and {rest:,} more")
    if any((each["id"], each["kind"]) == (memory_id, FIX) for each in changes["erased"]):
        say("The error and its commands also go from the trace of each conversation that met it in this project.")
    if edits:
        say(("In a vault's files, if you agree to that too:", "bold"))
    for edit in edits:
        say(short_path(edit.path), (" would be deleted" if edit.is_removal else "", "red"))
        for at, line in enumerate(lines_of(edit.before)):
            if at in edit.lines and not edit.is_removal:
                say((f"- {shorten(line.strip(), 200)}", "red"))
                if edit.lines[at]:
                    say((f"+ {shorten(edit.lines[at].strip(), 200)}", "green"))


def _as_folder_if_one(project: str) -> str:
    return os.path.abspath(project) if os.path.isdir(project) else project


def _moment(date: str) -> str:
    try:
        # A person means their own midnight.
        return clock.parse(datetime.fromisoformat(date).astimezone().isoformat())
    except (ValueError, OverflowError) as error:
        raise UsageError(f"--before takes a date such as 2026-03-01, not {date!r}.") from error
