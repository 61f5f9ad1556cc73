"""Doctor's findings on screen: one line for whatever works, and each problem with its fix."""

from collections.abc import Callable
from itertools import zip_longest

from setup_cli.cli.terminal import MARKS, show, wrapped
from setup_cli.doctor.report import Report, Section

# A section with no problem shows the first of these that it has.
_HEADLINES = ("last-hook", "store", "installed")
# These are shown whatever else is wrong.
_ALWAYS = ("context", "sign-in", "token", "server", "reme", "sync", "machine")
_LEAST_TITLE_WIDTH = 13


def print_report(report: Report, line: Callable[..., None], *, fix_warnings: bool = True) -> None:
    width = max([_LEAST_TITLE_WIDTH, *(len(section.title) + 2 for section in report.sections)])
    for section in report.sections:
        title, shown = section.title, _shown(section)
        findings = [found for found in section.findings if found.id in shown or found.status != "ok"]
        # Neighbours with the same fix share it.
        for finding, next_fix in zip_longest(findings, [found.fix for found in findings[1:]]):
            first, *rest = wrapped(finding.message, width + 2)
            line(MARKS[finding.status], (title.ljust(width), "bold"), first)
            for text in rest:
                line(" " * (width + 2), text)
            if finding.fix and finding.fix != next_fix and (fix_warnings or finding.status == "fail"):
                for number, text in enumerate(wrapped(finding.fix, width + 4)):
                    line(" " * (width + 2), (("  " if number else "→ ") + text, "cyan"))
            title = ""


def print_changes(changes: list[str]) -> None:
    """Print what `--fix` did. A change's further lines are commands to copy, so they are never wrapped."""
    for change in changes:
        sentence, *commands = change.splitlines()
        for number, text in enumerate(wrapped(sentence, 2)):
            show("  " if number else ("• ", "cyan"), text)
        for command in commands:
            show("  ", (command, "bold"))
    if not changes:
        show("There was nothing that memstore could repair.")
    show()


def _shown(section: Section) -> list[str]:
    ids = {finding.id for finding in section.findings}
    headlines = [name for name in _HEADLINES if name in ids][:1]
    # Where memory lives is worth a line even beside a problem.
    return [*_ALWAYS, *([] if section.problems and section.host else headlines)]
