"""vault add, set and evict."""

import sys
from dataclasses import replace
from datetime import date
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from setup_cli.addons.memento.vault import CAP
from setup_cli.base.errors import UsageError
from setup_cli.cli.memory import vault_places
from setup_cli.cli.terminal import say, show, succeed, warn

if TYPE_CHECKING:
    from setup_cli.addons.memento.vault.artifacts import Artifact
    from setup_cli.addons.memento.vault.filing import Outcome


class Level(StrEnum):
    high = "high"
    medium = "medium"
    low = "low"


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
    from setup_cli.addons.memento.vault import artifacts, filing

    if (confidence is None) != (impact is None) or (priority and impact):
        raise UsageError("Give either --priority, or both --confidence and --impact.")
    clauses = {
        "invalidates if": invalidates_if,
        "root cause:": root_cause,
        "fix:": fix,
        "activates when": activates_when,
    }
    kind = kind or ("E" if fix else "S" if activates_when else "D" if invalidates_if else None)
    artifact = _artifact(_from_stdin() if text == "-" else text, kind, {**clauses, "expires:": expires})
    if expires and not artifact.expires:
        raise UsageError(f"--expires takes a date such as 2030-03-01, not {expires!r}.")
    if confidence and impact:
        priority = artifacts.priority_for(confidence, impact)
    priority = priority or artifact.priority
    artifact = replace(artifact, priority=_priority(priority or artifacts.SETTLED, artifacts.PRIORITIES))
    outcome = filing.add(vault_places.writable(), artifact, date.today())
    vault_places.allow_again(artifact)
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
    from setup_cli.addons.memento.vault import artifacts, filing

    if not (digits := number.removeprefix("#")).isdecimal() or len(digits) > 9:
        raise UsageError(f"NUMBER is a row's number, such as 7; not {number!r}.")
    priority = _priority(priority, artifacts.STATES)
    filing.set_priority(vault_places.writable(), int(digits), priority, date.today())
    succeed(f"#{int(digits)} is now {priority}.")
    vault_places.index()


def evict() -> None:
    """Archive rows to Decisions/ until the table is within its cap. `add` and hooks do so by themselves."""
    from setup_cli.addons.memento.vault import filing

    outcome = filing.evict(vault_places.writable(), date.today())
    _finish(outcome)
    say(f"The table has {outcome.rows} of {CAP} rows.")


def _from_stdin() -> str:
    from setup_cli.addons.memento.vault.artifacts import MAX_TEXT

    limit = 4 * MAX_TEXT  # Bytes: a character takes at most four.
    if len(given := sys.stdin.buffer.read(limit + 1)) > limit:
        raise UsageError(f"Stdin holds more than {MAX_TEXT:,} characters, the limit of an artifact. Shorten it.")
    try:
        return given.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError("Stdin is not UTF-8 text. Give the artifact as UTF-8.") from error


def _artifact(text: str, kind: str | None, clauses: dict[str, str | None]) -> "Artifact":
    from setup_cli.addons.memento.vault import artifacts, stated_artifacts
    from setup_cli.memory.episodes import clean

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


def _finish(outcome: "Outcome") -> None:
    for row, name in outcome.evicted:
        say(f"Evicted {row.name} to {name}")
    if outcome.rows > CAP:
        warn(f"{outcome.rows} rows, and none may be evicted. Lower some with `memstore vault set`.")
    vault_places.index()
