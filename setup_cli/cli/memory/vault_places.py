"""Which vault a command means."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from setup_cli.addons.memento.vault import SKIP, finding
from setup_cli.base import paths, projects
from setup_cli.base.errors import MemstoreError, UsageError

if TYPE_CHECKING:
    from setup_cli.addons.memento.vault.artifacts import Artifact
    from setup_cli.addons.memento.vault.folder import Folder
    from setup_cli.addons.memento.vault.survey import Survey

ROOT_VARIABLE = "MEMENTO_VAULT_ROOT"


def here() -> tuple[paths.Folders, projects.Project, str]:
    """The current project and its root."""
    folders = paths.locate()
    project = projects.here(folders)
    if finding.is_skipped(root := str(project.root)):
        raise MemstoreError(f"{os.path.join(root, SKIP)} turns this project's vault off. Delete it to use one.")
    return folders, project, root


def writable() -> "Folder":
    """A command may change the project's own files with no approval, as an editor may."""
    from setup_cli.addons.memento import approval
    from setup_cli.addons.memento.vault.folder import Folder

    folders, project, _ = here()
    if not (vault := approval.vault_of(folders, project)):
        raise MemstoreError("This project has no vault. `memstore vault init` makes one.")
    if not vault.may_be_read:
        raise MemstoreError(
            f"This project's vault is outside it, in {vault.folder}. `memstore vault approve` allows that."
        )
    return Folder(vault.folder)


def surveyed(path: str | None) -> "Survey":
    """Every table under the path. If there is none, then the vault of the project that the path is in."""
    from setup_cli.addons.memento import approval
    from setup_cli.addons.memento.vault.folder import Folder
    from setup_cli.addons.memento.vault.survey import Survey, all_under

    given = path or os.environ.get(ROOT_VARIABLE)
    root = Path(os.path.realpath(os.path.expanduser(given or ".")))
    if not root.exists():
        raise UsageError(f"{given}{'' if path else f', from {ROOT_VARIABLE},'} does not exist. Name a vault's folder.")
    found = all_under(root)
    if not root.is_dir():
        return Survey(root.parent, found)
    folders = paths.locate()
    project = projects.at(folders, str(root), remember=False)
    vault = approval.vault_of(folders, project) if not given or project.root == str(root) else None
    if vault and not found and not vault.may_be_read:
        raise MemstoreError(
            f"This project's vault is outside it. Name {vault.folder}, or run `memstore vault approve`."
        )
    if vault and vault.may_be_read and (not found or (vault.root != project.root and not given)):
        return Survey(Path(vault.root if vault.is_in_project else vault.folder), [Folder(vault.folder)])
    return Survey(root, found)


def index() -> None:
    """In a sandbox the store is read-only. The files hold it all, and the next hook's worker indexes them."""
    from setup_cli.addons.memento import index as vault_index
    from setup_cli.service import queue
    from setup_cli.state import spool

    with suppress(MemstoreError, OSError):
        folders, project, _ = here()
        with queue.writing(folders) as writers, spool.locked(folders, lock_timeout=10):
            vault_index.refresh(folders, writers, project)


def allow_again(artifact: "Artifact") -> None:
    from setup_cli.addons.memento import files_holding

    with suppress(MemstoreError, OSError):
        folders, project, _ = here()
        files_holding.allow_again(folders, project, [artifact])
