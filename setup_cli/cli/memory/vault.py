"""`memstore vault`: the commands that change a vault. Those that only read it are in `vault_reports`."""

import os
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import typer

from setup_cli.addons.memento import approval
from setup_cli.addons.memento.vault import (
    CAP,
    CONFIG,
    DEFAULT_FOLDER,
    SKIP,
    artifacts,
    filing,
    finding,
    new_vault,
    stated_artifacts,
)
from setup_cli.addons.memento.vault.folder import Folder
from setup_cli.base import homes, paths, projects, user_text
from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.cli.memory import vault_reports
from setup_cli.cli.options import Yes
from setup_cli.cli.terminal import confirm_or_exit, say, short_path, show, succeed, warn
from setup_cli.memory.episodes import clean

app = typer.Typer(help="Keep decisions, insights, errors and seeds in the project's _context.md.")

Level = Literal["high", "medium", "low"]
_NO_VAULT = "This project has no vault. `memstore vault init` makes one."


@app.command()
def init(
    path: Annotated[str | None, typer.Argument(metavar="[PATH]", help="Its folder; memento/ if left out.")] = None,
) -> None:
    """Give this project a vault, and let hooks write to it. Files that exist are left as they are."""
    folders, project, root = _here()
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
    folders, project, root = _here()
    present = approval.vault_of(folders, project)
    if not (folder := finding.folder_of(root) or (present and present.folder)):
        raise MemstoreError(_NO_VAULT)
    if present and present.is_approved and present.folder == folder:
        say(f"{short_path(folder)} is approved already.")
        return
    if not (yes or homes.is_within(folder, root)):
        confirm_or_exit(f"Let hooks read and write {folder!r}, which is outside this project?", default=False)
    _approve(folder)


@app.command()
def revoke() -> None:
    """Stop hooks writing to this project's vault. Its files stay."""
    folders = paths.locate()
    revoked = approval.revoke(folders, projects.here(folders))
    say(f"Hooks no longer write to {short_path(revoked[0])}." if revoked else "This project has no approved vault.")


@app.command()
def add(
    text: Annotated[
        str,
        typer.Argument(
            metavar="TEXT", help='Such as "[D] Use cents — invalidates if we bill in fractions"; - reads it from stdin.'
        ),
    ],
    kind: Annotated[str | None, typer.Option("--type", metavar="D|I|E|S", help="If TEXT has no marker.")] = None,
    invalidates_if: Annotated[str | None, typer.Option(metavar="TEXT", help="For a decision or an insight.")] = None,
    root_cause: Annotated[str | None, typer.Option(metavar="TEXT", help="For an error.")] = None,
    fix: Annotated[str | None, typer.Option(metavar="TEXT", help="For an error.")] = None,
    activates_when: Annotated[str | None, typer.Option(metavar="TEXT", help="For a seed.")] = None,
    expires: Annotated[str | None, typer.Option(metavar="DATE", help="It is stale after this day.")] = None,
    priority: Annotated[str | None, typer.Option(metavar="NAME", help="critical, volatile, settled or noise.")] = None,
    confidence: Annotated[Level | None, typer.Option(case_sensitive=False, help="With --impact.")] = None,
    impact: Annotated[Level | None, typer.Option(case_sensitive=False, help="With --confidence.")] = None,
) -> None:
    """Add an artifact to the table, and print its number."""
    from setup_cli.addons.memento import files_holding

    if (confidence is None) != (impact is None) or (priority and impact):
        raise UsageError("Give either --priority, or both --confidence and --impact.")
    clauses = {
        "invalidates if": invalidates_if,
        "root cause:": root_cause,
        "fix:": fix,
        "activates when": activates_when,
    }
    kind = kind or ("E" if fix else "S" if activates_when else "D" if invalidates_if else None)
    text = user_text.from_stdin(artifacts.MAX_TEXT) if text == "-" else text
    artifact = _artifact(text, kind, {**clauses, "expires:": expires})
    if expires and not artifact.expires:
        raise UsageError(f"--expires takes a date such as 2030-03-01, not {expires!r}.")
    if confidence and impact:
        priority = artifacts.priority_for(confidence, impact)
    priority = priority or artifact.priority
    artifact = replace(artifact, priority=_priority(priority or artifacts.SETTLED, artifacts.PRIORITIES))
    outcome = filing.add(_writable(), artifact, date.today())
    with suppress(MemstoreError, OSError):
        folders, project, _ = _here()
        files_holding.allow_again(folders, project, [artifact])
    for row in outcome.known:
        show(row.name)
        say(f"The table has it already, as {row.name}: {row.cells['artifact']}")
        if priority and row.artifact and row.artifact.priority != artifact.priority:
            say(f"It is {row.artifact.priority}; `memstore vault set {row.number} {artifact.priority}` changes that.")
    for number in outcome.added:
        show(f"#{number}")
        succeed(f"Added as {artifact.priority}: {artifact.text}")
    for row in outcome.outdated:
        say(f"{row.name} has the same conclusion. `memstore vault set {row.number} superseded` retires it.")
    _finish(outcome)


@app.command("set")
def set_priority(
    number: Annotated[str, typer.Argument(metavar="NUMBER", help="The row's number in the table.")],
    priority: Annotated[
        str,
        typer.Argument(
            metavar="PRIORITY",
            help="critical, volatile, settled or noise; to retire it, superseded, resolved or embedded.",
        ),
    ],
) -> None:
    """Change a row's priority, or retire it as superseded."""
    if not (digits := number.removeprefix("#")).isdecimal() or len(digits) > 9:
        raise UsageError(f"NUMBER is a row's number, such as 7; not {number!r}.")
    priority = _priority(priority, artifacts.STATES)
    filing.set_priority(_writable(), int(digits), priority, date.today())
    succeed(f"#{int(digits)} is now {priority}.")
    _index()


@app.command()
def evict() -> None:
    """Archive rows to Decisions/ until the table is within its cap. `add` and hooks do so by themselves."""
    outcome = filing.evict(_writable(), date.today())
    _finish(outcome)
    say(f"The table has {outcome.rows} of {CAP} rows.")


for _command in (vault_reports.lint, vault_reports.decay, vault_reports.stats, vault_reports.audit):
    app.command()(_command)


def _approve(folder: str) -> None:
    folders, _, root = _here()
    paths.prepare(folders)
    approval.approve(folders, projects.at(folders, root), folder)
    succeed(f"{short_path(folder)} is this project's vault. `memstore vault revoke` stops hooks writing to it.")
    if not finding.logs_by_itself(root):
        warn(f"Hooks write nothing while auto_log is off in {CONFIG}.")
    _index()


def _here() -> tuple[paths.Folders, projects.Project, str]:
    """Return the folders, the project and its root. Raise if its vault is off, or its config unreadable."""
    folders = paths.locate()
    project = projects.here(folders)
    if finding.is_skipped(root := str(project.root)):
        raise MemstoreError(f"{os.path.join(root, SKIP)} turns this project's vault off. Delete it to use one.")
    finding.checked_config(root)
    return folders, project, root


def _writable() -> Folder:
    """Return the vault to change. Inside the project it needs no approval, as with an editor."""
    folders, project, _ = _here()
    if not (vault := approval.vault_of(folders, project)):
        raise MemstoreError(_NO_VAULT)
    if not vault.may_be_read:
        raise MemstoreError(
            f"This project's vault is outside it, in {vault.folder}. `memstore vault approve` allows that."
        )
    return Folder(vault.folder)


def _index() -> None:
    """Index the vault. If a sandbox forbids that, the next hook's worker does it."""
    from setup_cli.addons.memento import index
    from setup_cli.service import queue
    from setup_cli.state import spool

    with suppress(MemstoreError, OSError):
        folders, project, _ = _here()
        with queue.writing(folders) as writers, spool.locked(folders, lock_timeout=10):
            index.refresh(folders, writers, project)


def _artifact(text: str, kind: str | None, clauses: dict[str, str | None]) -> artifacts.Artifact:
    letter = next((k for k, name in artifacts.KINDS.items() if (kind or "").lower() in (k.lower(), name)), None)
    if not (text := clean(text, "artifact", artifacts.MAX_TEXT)):
        raise UsageError("The artifact is empty, or all of it is inside <private> tags.")
    is_marked = [
        bool(artifacts.MARKER.match(line.lstrip(stated_artifacts.DECORATION + ".)"))) for line in text.splitlines()
    ]
    if any(is_marked[1:]):
        raise UsageError("A later line begins an artifact. Give one artifact at a time, with nothing before it.")
    if not is_marked[0]:
        if not letter:
            raise UsageError(
                "Begin the text with [D], [I], [E] or [S], or give --type decision, insight, error or seed."
            )
        text = f"[{letter}] {text}"
    if not (given := artifacts.parse(text)):
        raise UsageError("The artifact has no text.")
    whole = " — ".join([given.text, *(f"{label} {value}" for label, value in clauses.items() if value)])
    artifact = artifacts.parse(clean(whole, "artifact", artifacts.MAX_TEXT)) or given
    if not artifact.trigger:
        clause = artifacts.CLAUSES[artifact.kind]
        flag = clause.rstrip(":").replace(" ", "-")
        raise UsageError(f'[{artifact.kind}] needs "{clause} ..." after its conclusion. Add that, or --{flag}.')
    if unclear := given.unclear + artifact.unclear:
        raise UsageError(unclear[0])
    if stated_artifacts.is_template(artifact) and ("<" in artifact.text or not artifact.conclusion):
        raise UsageError("The artifact is still a template. Write out its conclusion and what follows that.")
    return replace(artifact, priority=given.priority, day=given.day)


def _priority(name: str, allowed: tuple[str, ...]) -> str:
    if name.lower() not in allowed:
        raise UsageError(f"{name!r} is not a priority here. Choose from: {', '.join(allowed)}.")
    return name.lower()


def _finish(outcome: filing.Outcome) -> None:
    for row, name in outcome.evicted:
        say(f"Evicted {row.name} to {name}")
    if outcome.rows > CAP:
        warn(f"{outcome.rows} rows, and none may be evicted. Lower some with `memstore vault set`.")
    _index()
