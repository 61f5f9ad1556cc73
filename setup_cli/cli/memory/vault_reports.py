"""vault lint, decay, stats and audit. They need no store, so they work in an agent's sandbox."""

import os
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from setup_cli.addons.memento.reports import audit as auditing
from setup_cli.addons.memento.reports import lint as rules
from setup_cli.addons.memento.reports import stats as counting
from setup_cli.addons.memento.reports.decay import STOP_WORDS_FILE, Decay
from setup_cli.addons.memento.vault import filing
from setup_cli.addons.memento.vault.artifacts import KINDS, NOISE
from setup_cli.addons.memento.vault.survey import Survey
from setup_cli.base import user_text
from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.base.text import counted
from setup_cli.cli.memory import vault_lookup
from setup_cli.cli.options import AsJson
from setup_cli.cli.terminal import say, short_path, show, show_json, warn

Root = Annotated[
    str | None, typer.Argument(metavar="[PATH]", help="Every _context.md under it; the current folder if left out.")
]


def lint(
    path: Root = None,
    ci: Annotated[bool, typer.Option("--ci", help="--strict and --quiet.")] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help='Fail malformed rows, and seeds without "Activation:".')
    ] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Print only what is wrong.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check the tables. Exits 1 on a violation."""
    vault = _surveyed(path)
    report = rules.report(vault, strict=ci or strict)
    errors, warnings = rules.count(report, rules.ERROR), rules.count(report, rules.WARNING)
    if as_json:
        show_json(report)
    else:
        for place in report["violations"]:
            for found in place["violations"]:
                label = (
                    f"{found['severity']} {found['rule']}",
                    "red" if found["severity"] == rules.ERROR else "yellow",
                )
                show(f"{place['file']}:{place['line']}: ", label, f" {found['message']}")
        if not (ci or quiet):
            checked = f"{counted(report['artifact_count'], 'artifact')} in {counted(len(vault.contexts), 'file')}"
            show(f"{checked}: {counted(errors, 'violation')}, {counted(warnings, 'warning')}.")
    raise typer.Exit(1 if errors else 0)


def decay(
    path: Root = None,
    age: Annotated[
        int, typer.Option(min=0, metavar="DAYS", help="Younger rows are stale only by expiry or as noise.")
    ] = 30,
    no_git: Annotated[bool, typer.Option("--no-git", help="Ignore the commit history.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Also list rows with no sign of decay.")] = False,
    stopwords: Annotated[Path | None, typer.Option(metavar="FILE", help="Words that are no keywords.")] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Make noise of errors whose lesson is an insight.")] = False,
    as_json: AsJson = False,
) -> None:
    """List artifacts that may be out of date. It changes nothing without --apply."""
    if apply and not path and (named := os.environ.get(vault_lookup.ROOT_VARIABLE)):
        # A repository's settings can set an agent's environment.
        raise UsageError(f"--apply does not write where {vault_lookup.ROOT_VARIABLE} leads. Give {named} as PATH.")
    vault, today = _surveyed(path), date.today()
    scores = Decay(vault, today, min_age=age, uses_git=not no_git, stop_words=_stop_words(vault, stopwords))
    candidates = [candidate for candidate in scores.candidates() if everything or candidate["score"]]
    learned = scores.learned_errors()
    for context, error, _ in learned if apply else ():
        if error.number is None:
            raise MemstoreError(f"{context.name}:{error.index + 1} has no number. See `memstore vault lint`.")
        filing.set_priority(context.folder, error.number, NOISE, today)
    if as_json:
        errors = [{"file": c.name, "number": e.number, "insight": i.number, "applied": apply} for c, e, i in learned]
        lists = {"candidates": candidates, "learned_errors": errors, "problems": vault.problems()}
        show_json({"vault_root": str(vault.root), **lists})
        return
    for found in candidates:
        number = "" if found["number"] is None else f"#{found['number']} "
        show((found["verdict"], "bold"), f" ({found['score']}) {found['file']}:{found['line']} {number}{found['text']}")
        for signal in found["signals"]:
            show(f"    {signal}")
    for context, error, insight in learned:
        result = "It is now noise." if apply else "--apply makes it noise."
        show(("LEARNED", "bold"), f" {context.name} {error.name}: its lesson is insight {insight.name}. {result}")
    warn(*vault.problems())
    if any(found["score"] for found in candidates):
        say("`memstore vault set NUMBER superseded` retires one.")
    elif not learned:
        say("Nothing looks stale.")


def stats(path: Root = None, as_json: AsJson = False) -> None:
    """Count the artifacts and sessions, and score the vault out of 10."""
    found = counting.of(_surveyed(path), date.today())
    if as_json:
        show_json(found)
    elif found["files"]:
        rows = {
            "Artifacts": f"{found['artifacts']} in {counted(found['files'], 'file')}, {found['stale']} stale",
            "Types": ", ".join(counted(count, KINDS[kind]) for kind, count in found["by_type"].items()),
            "Priorities": ", ".join(f"{count} {name}" for name, count in found["by_priority"].items()),
            "Sessions": f"{found['sessions']}, a streak of {counted(found['streak_days'], 'day')}",
            "NEXT.md": f"updated {found['next_updated']}" if found["next_updated"] else "none",
            "Score": f"{found['score']:g} of 10 ({', '.join(f'{k} {v:g}' for k, v in found['points'].items())})",
        }
        for name, value in rows.items():
            show((name.ljust(12), "bold"), value)
        warn(*found["problems"])


def audit(path: Root = None, as_json: AsJson = False) -> None:
    """List what needs attention. That is missing files, stale rows, ready seeds, orphan notes and _inbox/."""
    vault = _surveyed(path)
    findings = auditing.findings(vault, date.today())
    if as_json:
        show_json({"vault_root": str(vault.root), "findings": findings})
        return
    for found in findings:
        show((found["check"].ljust(11), "bold"), f"{found['file']}: {found['message']}")
    if vault.contexts and not findings:
        say("Nothing needs attention.")


def _surveyed(path: str | None) -> Survey:
    vault = vault_lookup.surveyed(path)
    if not vault.contexts:
        warn(f"There is no _context.md under {short_path(vault.root)}. `memstore vault init` makes a vault.")
    return vault


def _stop_words(vault: Survey, chosen: Path | None) -> str:
    file = chosen or vault.root / STOP_WORDS_FILE
    if chosen and not chosen.is_file():
        raise UsageError(f"--stopwords: {chosen} is not a file.")
    return user_text.plain(file.read_bytes(), file) if file.is_file() else ""
