"""`memstore import memento`."""

import os
from typing import Annotated

import typer

from setup_cli.addons.memento import approval
from setup_cli.addons.memento.importing import Destination, destinations
from setup_cli.addons.memento.index import Index, folders_indexed
from setup_cli.addons.memento.vault.survey import Survey
from setup_cli.base import paths, projects, shell
from setup_cli.base.contexts import LOCAL, Contexts
from setup_cli.base.errors import MemstoreError
from setup_cli.base.text import counted
from setup_cli.cli.memory import vault_lookup
from setup_cli.cli.terminal import confirm, say, short_path, show, warn
from setup_cli.memory.model import GENERAL
from setup_cli.service import queue
from setup_cli.state import spool


def import_memento(
    root: Annotated[
        str | None, typer.Argument(metavar="[ROOT]", help="Else $MEMENTO_VAULT_ROOT, else the current folder.")
    ] = None,
    project: Annotated[
        str | None, typer.Option(metavar="NAME", help="Put it all in this project; . is the current one.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show where each table would go.")] = False,
) -> None:
    """Import a Memento OS vault's tables and Decisions/. Importing again adds nothing twice."""
    folders, vault = paths.locate(), vault_lookup.surveyed(root)
    if not vault.contexts:
        raise MemstoreError(f"There is no _context.md under {short_path(vault.root)}. Name the vault's folder.")
    chosen = projects.named(folders, project) if project else None
    found = destinations(folders, vault, projects.here(folders), chosen)
    _preview(folders, found)
    if dry_run:
        warn(*vault.problems())
        say("This was a dry run: nothing was imported.")
    else:
        _import(folders, vault, found)


def offer(folders: paths.Folders, *, may_ask: bool) -> None:
    """Offer the import after setup, if there is anything to import."""
    own = approval.vault_of(folders, projects.here(folders))
    roots = [os.environ.get(vault_lookup.ROOT_VARIABLE), own.folder if own and own.may_be_read else None]
    try:
        for root in dict.fromkeys(filter(None, roots)):
            _offer(folders, root, may_ask=may_ask)
    except (MemstoreError, OSError) as error:  # Setup itself has succeeded.
        warn(str(error))


def _offer(folders: paths.Folders, root: str, *, may_ask: bool) -> None:
    vault = vault_lookup.surveyed(root)
    found = destinations(folders, vault, projects.here(folders), None)
    indexed = folders_indexed(folders)
    if not any(place.context.table.entries and place.vault.folder not in indexed for place in found):
        return
    command = f"`memstore import memento {shell.word(str(vault.root))}`"
    noticed = f"Found a Memento OS vault with {counted(len(vault.entries), 'artifact')}"
    if not may_ask:
        say(f"{noticed}: {command} imports it.")
        return
    say(f"\n{noticed} in {short_path(vault.root)}:")
    if confirm("Import it? Its files stay as they are.", default=_preview(folders, found)):
        _import(folders, vault, found)
    else:
        say(f"{command} does it later.")


def _preview(folders: paths.Folders, found: list[Destination]) -> bool:
    """Show where each table would go. Return whether all stay local."""
    teams = [Contexts(folders).of(place.project) for place in found]
    for (context, project, _), team in zip(found, teams, strict=True):
        where = "every project" if project.name == GENERAL else short_path(project.name)
        if project.name.startswith(projects.BY_FOLDER_NAME):
            where = f"the repository named {project.name.removeprefix(projects.BY_FOLDER_NAME)}"
        if team:
            where += f", in {team.name}"
        show(f"{context.name}: {counted(len(context.table.entries), 'artifact')} for {where}")
    return not any(teams)


def _import(folders: paths.Folders, vault: Survey, found: list[Destination]) -> None:
    paths.prepare(folders)
    names = [place.project.name for place in found]
    projects.expect(folders, [name for name in names if name.startswith(projects.BY_FOLDER_NAME)])
    contexts = [Contexts(folders).team_key_of(place.project) for place in found]
    with queue.writing(folders) as writers, spool.locked(folders):
        tallies = [
            Index(folders, writers, place.project, context).bring_in(place.vault, place.context.folder)
            for place, context in zip(found, contexts, strict=True)
        ]
    if set(contexts) != {LOCAL}:
        spool.start_worker()  # It sends what is queued.
    total = counted(sum(tally.notes for tally in tallies), "memory", "memories")
    say(f"Imported {total}." if any(tally.is_changed for tally in tallies) else f"Nothing new: {total} here already.")
    unread = [problem for tally in tallies for problem in tally.problems]
    warn(*(problem for problem in vault.problems() if problem not in unread))
    own = approval.vault_of(folders, projects.here(folders))
    if own and not own.is_approved and any(place.vault.folder == own.folder for place in found):
        say("`memstore vault approve` lets hooks add to this project's vault.")
    if unread:
        raise MemstoreError("\n".join(["These files were left out. Correct them, then import again.", *unread]))
