"""Doctor's findings on screen: one line for whatever is healthy, and each problem with its fix."""

from collections.abc import Callable

from setup_cli.cli.plan_screen import TITLE_WIDTH, abbreviate
from setup_cli.doctor.report import Report, Section

MARKS = {"ok": ("✓ ", "green"), "warn": ("! ", "yellow"), "fail": ("✗ ", "red")}

# The finding that speaks for a healthy section.
_HEADLINES = ("last-hook", "store")
# These are shown whatever else is wrong.
_ALWAYS = ("context", "sign-in", "token")


def print_report(report: Report, line: Callable[..., None], *, fix_warnings: bool = True) -> None:
    for section in report.sections:
        title = title_of(section)
        shown = _ALWAYS if section.problems else _ALWAYS + _HEADLINES
        for finding in [found for found in section.findings if found.id in shown or found.status != "ok"]:
            line(MARKS[finding.status], (title.ljust(TITLE_WIDTH), "bold"), abbreviate(finding.message))
            if finding.fix and (fix_warnings or finding.status == "fail"):
                line(" " * (TITLE_WIDTH + 2), (f"→ {abbreviate(finding.fix)}", "cyan"))
            title = ""


def title_of(section: Section) -> str:
    return section.host.title if section.host else section.subject
