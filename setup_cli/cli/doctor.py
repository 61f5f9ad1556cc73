"""`memstore doctor`."""

from typing import Annotated

import typer

from setup_cli import paths
from setup_cli.cli import terminal


def doctor(as_json: Annotated[bool, typer.Option("--json", help="Print every check as JSON.")] = False) -> None:
    """Check that memory works, and say what to fix."""
    from setup_cli.cli import report_screen
    from setup_cli.doctor.report import examine_machine

    report = examine_machine(paths.locate())
    if as_json:
        terminal.show_json(report.as_json())
    else:
        report_screen.print_report(report, terminal.show)
    if not report.ok:
        raise typer.Exit(1)
