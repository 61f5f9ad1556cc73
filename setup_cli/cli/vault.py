"""vault init, approve, revoke, add, set and evict. The commands that only report are in `vault_reports`."""

import os
from dataclasses import replace
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from setup_cli import paths, projects
from setup_cli.cli import vault_places, vault_reports
from setup_cli.cli.terminal import confirm, say, short_path, show
from setup_cli.errors import MemstoreError, UsageError
from setup_cli.vaults.memento import CAP, CONFIG, DEFAULT_FOLDER, finding

if TYPE_CHECKING:
    from setup_cli.vaults.memento.artifacts import Artifact
    from setup_cli.vaults.memento.filing import Outcome

app = typer.Typer(help="Keep decisions, insights, errors and seeds in the project's _context.md.", no_args_is_help=True)


class Level(StrEnum):
    high = "high"
    medium = "medium"
    low = "low"


@app.command()
def init(
    path: Annotated[str | None, typer.Argument(metavar="[PATH]", help="Its folder; memento/ if left out.")] = None,
) -> None:
    """Give this project a vault, and let hooks write to it. Files that exist are left as they are."""
    from setup_cli.capture.vault import approval
    from setup_cli.vaults.memento import starting
    from setup_cli.vaults.memento.folder import Folder

    folders, project, root = vault_places.here()
    present = approval.vault_of(folders, project)
    if present and present.root != root and path is None:
        say(f"This worktree shares the vault in {short_path(present.folder)}.")
        return
    folder = Folder(os.path.expanduser(path) if path else present.folder if present else Path(root, DEFAULT_FOLDER))
    if not (path or folder.path.is_relative_to(root) or (present and present.is_approved)):
        raise MemstoreError(f"This project leads outside itself, to {folder.path}. To use that, give it as PATH.")
    for created in starting.create(Path(root), folder, date.today()):
        say(f"Created {short_path(created)}")
    _approve(str(folder.path))


@app.command()
def approve(yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False) -> None:
    """Let hooks write to the vault that this project has already, as after a clone."""
    from setup_cli.capture.vault import approval

    folders, project, root = vault_places.here()
    present = approval.vault_of(folders, project)
    if not (folder := finding.folder_of(root) or (present and present.folder)):
        raise MemstoreError("This project has no vault. `memstore vault init` makes one.")
    question = f"Let hooks read and write {folder!r}, which is outside this project?"
    is_known = finding.is_within(folder, root) or (present and present.is_approved and present.folder == folder)
    if not (is_known or yes or confirm(question, default=False)):
        raise MemstoreError("Nothing was approved.")
    if present and present.is_approved and present.folder == folder:
        say(f"{short_path(folder)} is approved already.")
    else:
        _approve(folder)


@app.command()
def revoke() -> None:
    """Stop hooks writing to this project's vault. Its files stay."""
    from setup_cli.capture.vault import approval

    folders = paths.locate()
    revoked = approval.revoke(folders, projects.at(folders, os.getcwd(), remember=False))
    say(f"Hooks no longer write to {short_path(revoked[0])}." if revoked else "This project has no approved vault.")


@app.command()
def add(
    text: Annotated[str, typer.Argument(metavar="TEXT", help='Such as "[D] Use cents — invalidates if we need less".')],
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
    from setup_cli.vaults.memento import artifacts, filing

    if (confidence is None) != (impact is None) or (priority and impact):
        raise UsageError("Give either --priority, or both --confidence and --impact.")
    clauses = {
        "invalidates if": invalidates_if,
        "root cause:": root_cause,
        "fix:": fix,
        "activates when": activates_when,
    }
    kind = kind or ("E" if fix else "S" if activates_when else "D" if invalidates_if else None)
    artifact = _artifact(text, kind, {**clauses, "expires:": expires})
    if expires and not artifact.expires:
        raise UsageError(f"--expires takes a date such as 2030-03-01, not {expires!r}.")
    if confidence and impact:
        priority = artifacts.priority_for(confidence, impact)
    artifact = replace(artifact, priority=_priority(priority or artifact.priority or "settled", artifacts.PRIORITIES))
    outcome = filing.add(vault_places.writable(), artifact, date.today())
    for row in outcome.known:
        show(row.name)
        say(f"The table has this conclusion already, as {row.name}: {row.cells['artifact']}")
        if row.artifact and row.artifact.priority != artifact.priority:
            say(f"It is {row.artifact.priority}; `memstore vault set {row.number} {artifact.priority}` changes that.")
    for number in outcome.added:
        show(f"#{number}")
        say(("✓ ", "green"), f"Added as {artifact.priority}: {artifact.text}")
    _finish(outcome)


@app.command("set")
def set_priority(
    number: Annotated[str, typer.Argument(metavar="NUMBER", help="The row's.")],
    priority: Annotated[str, typer.Argument(metavar="PRIORITY", help="Or superseded, resolved or embedded.")],
) -> None:
    """Change a row's priority, or retire it as superseded."""
    from setup_cli.vaults.memento import artifacts, filing

    if not (digits := number.removeprefix("#")).isdecimal() or len(digits) > 9:
        raise UsageError(f"NUMBER is a row's number, such as 7; not {number!r}.")
    priority = _priority(priority, artifacts.STATES)
    filing.set_priority(vault_places.writable(), int(digits), priority, date.today())
    say(("✓ ", "green"), f"#{int(digits)} is now {priority}.")
    _finish(filing.Outcome())


@app.command()
def evict() -> None:
    """Archive rows to Decisions/ until the table is within its cap. `add` and hooks do so by themselves."""
    from setup_cli.vaults.memento import filing

    outcome = filing.evict(vault_places.writable(), date.today())
    _finish(outcome)
    say(f"The table has {outcome.rows} of {CAP} rows.")


for _command in (vault_reports.lint, vault_reports.decay, vault_reports.stats, vault_reports.audit):
    app.command()(_command)


def _approve(folder: str) -> None:
    from setup_cli.capture.vault import approval

    folders, _, root = vault_places.here()
    paths.prepare(folders)
    approval.approve(folders, projects.at(folders, root), folder)
    say(
        ("✓ ", "green"),
        f"{short_path(folder)} is this project's vault. `memstore vault revoke` stops hooks writing to it.",
    )
    if not finding.logs_by_itself(root):
        say(("! ", "yellow"), f"Hooks write nothing while auto_log is off in {CONFIG}.")
    vault_places.index()


def _artifact(text: str, kind: str | None, clauses: dict[str, str | None]) -> "Artifact":
    from setup_cli.memory.episodes import clean
    from setup_cli.vaults.memento import artifacts, stating

    letter = next((k for k, name in artifacts.KINDS.items() if (kind or "").lower() in (k.lower(), name)), None)
    text = clean(text, "artifact", artifacts.MAX_TEXT)
    if not artifacts.MARKER.match(text.lstrip("-*` ")):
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
    for why in (*given.unclear, *artifact.unclear):
        raise UsageError(why)
    if stating.is_template(artifact) and ("<" in artifact.text or not artifact.conclusion):
        raise UsageError("The artifact is still a template. Write out its conclusion and what follows that.")
    return replace(artifact, priority=given.priority, day=given.day)


def _priority(name: str, allowed: tuple[str, ...]) -> str:
    if name.lower() not in allowed:
        raise UsageError(f"{name!r} is not a priority here. Choose from: {', '.join(allowed)}.")
    return name.lower()


def _finish(outcome: "Outcome") -> None:
    for row, name in outcome.evicted:
        say(f"Evicted {row.name} to {name}")
    if outcome.rows > CAP:
        say(("! ", "yellow"), f"{outcome.rows} rows, and none may be evicted. Lower some with `memstore vault set`.")
    vault_places.index()
