"""Says which files of a vault cannot be read, since hooks and forgetting pass those over."""

from collections.abc import Iterator

from setup_cli.addons.memento import approval
from setup_cli.addons.memento.vault import NEXT, decisions, finding, session_log
from setup_cli.addons.memento.vault.folder import Folder
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project


def of_project(folders: Folders, project: Project) -> Iterator[str]:
    if not project.root or finding.is_skipped(project.root):
        return
    try:
        finding.checked_config(project.root)
    except MemstoreError as error:
        yield str(error)
    if (vault := approval.vault_of(folders, project)) and vault.may_be_read:
        yield from in_vault(Folder(vault.folder))


def in_vault(folder: Folder) -> Iterator[str]:
    try:
        names = [folder.context, NEXT, *session_log.names_in(folder), *folder.notes_in(decisions.FOLDER)]
    except MemstoreError as error:
        yield str(error)
        return
    except OSError:  # The vault is gone.
        return
    for name in names:
        try:
            folder.read(name)
        except MemstoreError as error:
            yield str(error)
