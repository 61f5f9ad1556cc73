"""`memstore forget`."""

from __future__ import annotations

import os
from typing import Annotated

import typer

from setup_cli.base import dates, paths, projects
from setup_cli.base.errors import UsageError
from setup_cli.base.lines import lines_of
from setup_cli.base.text import condensed, counted, shorten
from setup_cli.cli.memory.display import say_briefly
from setup_cli.cli.memory.first_steps import open_memory
from setup_cli.cli.memory.id_arguments import memory_argument, session_option
from setup_cli.cli.options import Yes
from setup_cli.cli.terminal import confirm, confirm_or_exit, say, short_path, warn
from setup_cli.memory.model import FIX, Selection
from setup_cli.memory.types import Changes
from setup_cli.service import ids, queue
from setup_cli.service.forget import Forgetting, preview, together

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.addons.contract import Edit

_MOST_SHOWN = 20


def forget(
    memory_ids: Annotated[list[str] | None, memory_argument("[ID]...")] = None,
    session: Annotated[str | None, session_option("All of one conversation.")] = None,
    project: Annotated[str | None, typer.Option(metavar="NAME", help="All of a project; . is this one.")] = None,
    before: Annotated[str | None, typer.Option(metavar="DATE", help="All from before this day: 2026-03-01.")] = None,
    yes: Yes = False,
    edit_vault: Annotated[
        bool | None,
        typer.Option("--edit-vault/--keep-vault", help="Take it out of a vault's files too, or not. --yes does not."),
    ] = None,
) -> None:
    """Erase memories for good, after a preview.

    Give one or more ids, or any of --session, --project and --before; together they narrow the choice.
    """
    conditions = [value for value in (session, project, before) if value is not None]
    if bool(memory_ids) == bool(conditions) or not all(value.strip() for value in (*conditions, *(memory_ids or ()))):
        raise UsageError("Give either an id, or --session, --project or --before with a value.")
    folders = paths.locate()
    named = None if project is None else projects.named(folders, _as_folder_if_one(project))
    names = named.names if named else None
    memory = open_memory(folders, named or projects.here(folders))
    moment = before and _moment(before)
    queue.catch_up(folders)
    named_ids = list(dict.fromkeys(ids.of_memory(memory, each) for each in memory_ids or ()))
    selections = [Selection(id=each) for each in named_ids] or [
        Selection(session=session and ids.of_session(memory, session), projects=names, before=moment)
    ]
    changes = preview(memory, selections, _MOST_SHOWN)
    forgettings = [Forgetting(folders, memory, selection) for selection in selections]
    edits = [edit for each in forgettings for edit in each.edits]
    if not yes:
        _show_preview(changes, edits, named_ids)
        where = "" if named_ids or session else f" in {names[0] if names else 'all projects'}"
        # One of several may be drawn from another, and so be counted by both.
        distinct = sum(not each.get("version_of") or each["id"] in named_ids for each in changes["erased"])
        count = distinct if len(selections) > 1 else memory.count(selections[0])
        earlier = len(changes["erased"]) - distinct
        also = f" and {counted(earlier, 'earlier text')}" if earlier and named_ids else ""
        confirm_or_exit(f"Forget {counted(count, 'memory', 'memories')}{also}{where}?", default=False)
        if edits and edit_vault is None:
            edit_vault = confirm("Edit the vault's files as shown?", default=False, flag="--edit-vault or --keep-vault")
    count = 0
    with together(folders, memory):
        for at, selection in enumerate(selections):
            if at and edit_vault:  # The files have just changed.
                forgettings[at] = Forgetting(folders, memory, selection)
            count += forgettings[at].run_among_others(edit_files=bool(edit_vault))
    say(f"Forgot {counted(count, 'memory', 'memories')}.")
    for restored in changes["restored"]:
        say(f"This holds again: {condensed(restored['text'], 300)}")
    for path in sorted({edit.path for edit in edits} - {edit.path for each in forgettings for edit in each.edits}):
        say(f"{'Took it out of' if os.path.exists(path) else 'Deleted'} {short_path(path)}.")
    warn(*dict.fromkeys(notice for each in forgettings for notice in each.notices()))


def _show_preview(changes: Changes, edits: list[Edit], named_ids: list[str]) -> None:
    sections = (
        ("erased", "To be erased:", sorted(changes["erased"], key=lambda each: bool(each.get("version_of")))),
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
    if any(each["id"] in named_ids and each["kind"] == FIX for each in changes["erased"]):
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
        return dates.start_of_day(date)
    except ValueError as error:
        raise UsageError(f"--before takes a date such as 2026-03-01, not {date!r}.") from error
