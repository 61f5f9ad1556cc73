"""`memstore import keeper`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from setup_cli.addons.keeper import importing, tree
from setup_cli.base import paths, projects
from setup_cli.base.contexts import Contexts
from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.base.text import counted
from setup_cli.cli.memory.first_steps import prepare_here
from setup_cli.cli.options import AsJson
from setup_cli.cli.terminal import confirm, say, short_path, show_json, warn
from setup_cli.service import changes

_SORTS = {"insight": None, "summary": "summaries", "task": None, "correction": None}
_PROBLEMS_SHOWN = 30
_WHICH_ROOT = "ROOT is the folder that holds INDEX.md and a folder for each project."


def import_keeper(
    root: Annotated[
        str | None, typer.Argument(metavar="[ROOT]", help="Default: insights_root in memory-keeper's settings.")
    ] = None,
    project: Annotated[
        list[str] | None, typer.Option(metavar="FOLDER=PATH", help="The repository that one of its folders is about.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Import from memory-keeper. It takes insights, summaries, tasks and corrections, and nothing twice."""
    place = Path(os.path.abspath(os.path.expanduser(root))) if root else tree.configured_root()
    if not place.is_dir():
        raise MemstoreError(f"{place} is not a folder. {_WHICH_ROOT}")
    if (found := tree.read(place)).is_empty:
        lead = f"{place} holds none of memory-keeper's files that can be read. {_WHICH_ROOT}"
        raise MemstoreError("\n".join([lead, *found.problems[:_PROBLEMS_SHOWN]]))
    folders, _ = prepare_here()
    outcome = importing.run(folders, found, dict(_chosen(folders, pair) for pair in project or ()))
    changes.announce(folders)
    if as_json:
        show_json({**vars(outcome), "root": str(place), "projects": sorted(outcome.projects)})
    _tell(folders, place, outcome)
    if outcome.problems:
        lead = f"{counted(len(outcome.problems), 'part')} could not be read. Correct that, then import again:"
        raise MemstoreError("\n".join([lead, *outcome.problems[:_PROBLEMS_SHOWN]]))


def offer(folders: paths.Folders, *, may_ask: bool) -> None:
    """Offer the import after setup, without making setup fail."""
    try:
        root = tree.configured_root()
        if not importing.has_news(folders, tree.read(root)):
            return
    except (MemstoreError, OSError):
        return
    if not (may_ask and confirm(f"Import memory-keeper's notes from {short_path(root)}?", default=True)):
        say(f"memory-keeper has notes in {short_path(root)}. To import them: memstore import keeper")
        return
    try:
        import_keeper(str(root))
    except MemstoreError as error:
        warn(str(error))


def _chosen(folders: paths.Folders, pair: str) -> tuple[str, str]:
    folder, _, path = pair.partition("=")
    if not (folder and os.path.isdir(path := os.path.expanduser(path))):
        raise UsageError(
            f"--project takes a folder's name and a repository's path, such as api=~/src/api, not {pair!r}."
        )
    return folder, projects.at(folders, path).name


def _tell(folders: paths.Folders, root: Path, outcome: importing.Outcome) -> None:
    new = [counted(outcome.new[sort], sort, plural) for sort, plural in _SORTS.items() if outcome.new[sort]]
    others = (
        (outcome.updated, "Updated"),
        (outcome.known, "Here already"),
        (outcome.forgotten, "Forgotten, so left out"),
    )
    rest = "".join(f" {what}: {number:,}." for number, what in others if number)
    say(f"Imported {', '.join(new) or 'nothing new'} from {short_path(root)}.{rest}")
    contexts, names = Contexts(folders), sorted(outcome.projects)
    if waiting := [name.removeprefix(prefix) for name in names if name.startswith(prefix := projects.BY_FOLDER_NAME)]:
        say(
            f"No one repository is known for: {', '.join(waiting)}. Each goes to the first that alone has that name. "
            "To choose one, import again with --project FOLDER=PATH."
        )
    if contexts.teams:
        say("All of it stays on this machine: nothing goes to a team.")
