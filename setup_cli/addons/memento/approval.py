"""Which vault a project has, and whether the user has let hooks write to it. Hooks import this, so it is light.

An approval names a real folder and the checkout that may use it. So neither a changed `memory_path`, nor a link, nor
another repository that names the same folder, gains anything from it.
"""

from __future__ import annotations

import os

from setup_cli.addons.memento.vault import finding
from setup_cli.base import files, homes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from setup_cli.base.paths import Folders
    from setup_cli.base.projects import Project

    class Approval(TypedDict):
        folder: str
        # The working tree in which it was given, and the main checkout and the name of its project.
        root: str
        checkout: str
        project: str


class Vault:
    def __init__(self, folder: str, root: str, *, is_approved: bool) -> None:
        self.folder = folder
        # The working tree that leads to it.
        self.root = root
        self.is_approved = is_approved
        self.is_in_project = homes.is_within(folder, root)
        self.may_be_read = is_approved or self.is_in_project

    @property
    def is_kept_by_hooks(self) -> bool:
        return self.is_approved and finding.logs_by_itself(self.root)

    def backlog_path(self, folders: Folders) -> str:
        from setup_cli.memory.episodes import stable_id

        return folders.in_data("vaults", f"{stable_id(self.folder)}.backlog.json")

    def label(self, name: str = "") -> str:
        """Names a file of the vault for a person, the same in every worktree."""
        path, home = os.path.join(self.folder, name), os.path.realpath(os.path.expanduser("~"))
        if self.is_in_project:
            path = os.path.relpath(path, self.root)
        elif homes.is_within(path, home):
            path = os.path.join("~", os.path.relpath(path, home))
        return os.path.normpath(path).replace(os.sep, "/")


def vault_of(folders: Folders, project: Project) -> Vault | None:
    """Find the project's vault. Worktrees share an approved one, to have one table and one numbering."""
    if not project.root or finding.is_skipped(project.root):
        return None
    own = finding.folder_of(project.root)
    approvals = [approval for approval in load(folders) if _is_for(approval, project)]
    if own and any(approval["folder"] == own for approval in approvals):
        return Vault(own, project.root, is_approved=True)
    for approval in approvals:
        root = approval["root"]
        if root != project.root and finding.folder_of(root) == approval["folder"] and not finding.is_skipped(root):
            return Vault(approval["folder"], root, is_approved=True)
    return Vault(own, project.root, is_approved=False) if own else None


def load(folders: Folders) -> list[Approval]:
    return list(files.read_json(_path(folders)).get("approvals", ()))


def approve(folders: Folders, project: Project, folder: str) -> None:
    """Approve the folder, in place of the project's earlier one."""
    root, checkout = str(project.root), project.folders[0]
    _save(folders, project, [{"folder": folder, "root": root, "checkout": checkout, "project": project.name}])


def revoke(folders: Folders, project: Project) -> list[str]:
    """Returns the folders that were approved."""
    revoked = [approval["folder"] for approval in load(folders) if _is_for(approval, project)]
    if revoked:
        _save(folders, project, [])
    return revoked


def _save(folders: Folders, project: Project, new: list[Approval]) -> None:
    from setup_cli.base import locks, paths

    paths.prepare(folders)
    with locks.held(f"{_path(folders)}.lock", lock_timeout=20):
        others = [approval for approval in load(folders) if approval["checkout"] != project.folders[0]]
        files.write_json(_path(folders), {"version": 1, "approvals": [*others, *new]}, durable=True)


def _is_for(approval: Approval, project: Project) -> bool:
    # The name tells it from another repository that was cloned into the same place.
    names = [project.name, *(left["name"] for _, left in project.earlier if not left["is_fresh_start"])]
    return approval["checkout"] in project.folders and approval["project"] in names


def _path(folders: Folders) -> str:
    return folders.in_data("vaults", "approved.json")
