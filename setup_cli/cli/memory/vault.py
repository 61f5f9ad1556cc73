"""vault init, approve and revoke. The other commands are in `vault_rows` and `vault_reports`."""

import os
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from setup_cli.addons.memento.vault import CONFIG, DEFAULT_FOLDER, finding
from setup_cli.base import homes, paths, projects
from setup_cli.base.errors import MemstoreError
from setup_cli.cli.memory import vault_places, vault_reports, vault_rows
from setup_cli.cli.options import Yes
from setup_cli.cli.terminal import confirm_or_exit, say, short_path, succeed, warn

app = typer.Typer(help="Keep decisions, insights, errors and seeds in the project's _context.md.", no_args_is_help=True)


@app.command()
def init(
    path: Annotated[str | None, typer.Argument(metavar="[PATH]", help="Its folder; memento/ if left out.")] = None,
) -> None:
    """Give this project a vault, and let hooks write to it. Files that exist are left as they are."""
    from setup_cli.addons.memento import approval
    from setup_cli.addons.memento.vault import new_vault
    from setup_cli.addons.memento.vault.folder import Folder

    folders, project, root = vault_places.here()
    present = approval.vault_of(folders, project)
    if present and present.root != root and path is None:
        say(f"This worktree shares the vault in {short_path(present.folder)}.")
        return
    folder = Folder(os.path.expanduser(path) if path else present.folder if present else Path(root, DEFAULT_FOLDER))
    if not (path or folder.path.is_relative_to(root) or (present and present.is_approved)):
        raise MemstoreError(f"This project leads outside itself, to {folder.path}. To use that, give it as PATH.")
    for created in new_vault.create(Path(root), folder, date.today()):
        say(f"Created {short_path(created)}")
    _approve(str(folder.path))


@app.command()
def approve(yes: Yes = False) -> None:
    """Let hooks write to an existing vault, as after a clone."""
    from setup_cli.addons.memento import approval

    folders, project, root = vault_places.here()
    present = approval.vault_of(folders, project)
    if not (folder := finding.folder_of(root) or (present and present.folder)):
        raise MemstoreError("This project has no vault. `memstore vault init` makes one.")
    question = f"Let hooks read and write {folder!r}, which is outside this project?"
    is_known = homes.is_within(folder, root) or (present and present.is_approved and present.folder == folder)
    if not (is_known or yes):
        confirm_or_exit(question, default=False)
    if present and present.is_approved and present.folder == folder:
        say(f"{short_path(folder)} is approved already.")
    else:
        _approve(folder)


@app.command()
def revoke() -> None:
    """Stop hooks writing to this project's vault. Its files stay."""
    from setup_cli.addons.memento import approval

    folders = paths.locate()
    revoked = approval.revoke(folders, projects.here(folders))
    say(f"Hooks no longer write to {short_path(revoked[0])}." if revoked else "This project has no approved vault.")


app.command()(vault_rows.add)
app.command("set")(vault_rows.set_priority)
app.command()(vault_rows.evict)
for _command in (vault_reports.lint, vault_reports.decay, vault_reports.stats, vault_reports.audit):
    app.command()(_command)


def _approve(folder: str) -> None:
    from setup_cli.addons.memento import approval

    folders, _, root = vault_places.here()
    paths.prepare(folders)
    approval.approve(folders, projects.at(folders, root), folder)
    succeed(
        f"{short_path(folder)} is this project's vault. `memstore vault revoke` stops hooks writing to it.",
    )
    if not finding.logs_by_itself(root):
        warn(f"Hooks write nothing while auto_log is off in {CONFIG}.")
    vault_places.index()
