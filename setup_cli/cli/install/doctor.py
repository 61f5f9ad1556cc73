"""`memstore doctor`."""

from typing import Annotated

import typer

from setup_cli.base import paths
from setup_cli.cli import terminal
from setup_cli.cli.install import report_screen
from setup_cli.doctor.report import check_machine, repair_machine


def doctor(
    as_json: Annotated[bool, typer.Option("--json", help="Print every check as JSON.")] = False,
    fix: Annotated[bool, typer.Option("--fix", help="Repair what is memstore's own, then check again.")] = False,
    deep: Annotated[bool, typer.Option("--deep", help="Read every page of a large store, as --fix does.")] = False,
) -> None:
    folders = paths.locate()
    report = repair_machine(folders) if fix else check_machine(folders, deep=deep)
    if as_json:
        terminal.show_json(report.as_json())
    else:
        if report.changes is not None:
            report_screen.print_changes(report.changes)
        report_screen.print_report(report, terminal.show)
    if not report.ok:
        raise typer.Exit(1)
