"""Finds the vault that a report or an import reads."""

import os
from pathlib import Path

from setup_cli.addons.memento import approval
from setup_cli.addons.memento.vault.folder import Folder
from setup_cli.addons.memento.vault.survey import Survey, all_under
from setup_cli.base import paths, projects
from setup_cli.base.errors import MemstoreError, UsageError

ROOT_VARIABLE = "MEMENTO_VAULT_ROOT"


def surveyed(path: str | None) -> Survey:
    """Read every table under the path, or else the vault of the project that it is in."""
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
