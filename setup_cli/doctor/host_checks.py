"""The checks that every host gets. What is particular to one is in its own `config.check`."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from setup_cli.capture import status
from setup_cli.doctor import probes
from setup_cli.errors import MemstoreError
from setup_cli.hosts import Host, commands, templates
from setup_cli.hosts.config import Site
from setup_cli.hosts.finding import Finding, fail, ok, warn
from setup_cli.install import plan
from setup_cli.install import site as sites
from setup_cli.paths import Folders
from setup_cli.tool_names import FORGET, PRE_APPROVED

_DAY = 24 * 3600


@dataclass(frozen=True)
class Patient:
    folders: Folders
    site: Site
    host: Host

    @property
    def handlers(self) -> dict[str, list[Any]]:
        return sites.stored_handlers(self.site, self.host)

    @property
    def server(self) -> dict[str, Any] | None:
        return sites.stored_server(self.site, self.host)

    @property
    def repair(self) -> str:
        return f"Run `memstore hooks install --harness {self.host.name}`, then restart {self.host.title}."


def run(patient: Patient) -> list[Finding]:
    findings = list(installed(patient))
    # With entries missing or a file unreadable, the other checks would only report the same fault again.
    if all(finding.status == "ok" for finding in findings):
        findings += [finding for check in _ONCE_INSTALLED for finding in check(patient)]
    return findings


def installed(patient: Patient) -> Iterator[Finding]:
    config = patient.host.config
    missing = [event for event in templates.hook_events(patient.host.name) if event not in patient.handlers]
    lacks_server = config.mcp_file() is not None and not patient.server
    if not missing and not lacks_server:
        both = config.hooks_file() and config.mcp_file()
        yield ok("installed", "The hooks and the MCP server are in place." if both else "memstore is set up.")
    elif refusals := _plan(patient).refusals:
        for refusal in refusals:
            fix = f"Correct that, then run `memstore hooks install --harness {patient.host.name}`."
            yield fail("installed", sites.describe(refusal), fix)
    else:
        if missing:
            which = f" for {', '.join(missing)}" if patient.handlers else ""
            yield fail("installed", f"The hooks{which} are missing from {config.hooks_file()}.", patient.repair)
        if lacks_server:
            yield fail("installed", f"The MCP server is missing from {config.mcp_file()}.", patient.repair)


def current(patient: Patient) -> Iterator[Finding]:
    planned = _plan(patient)
    for refusal in planned.refusals:
        yield fail("current", sites.describe(refusal), "Correct that, then run `memstore doctor` again.")
    if planned.changes:
        paths = ", ".join(str(change.path) for change in planned.changes)
        yield warn("current", f"Not as this version of memstore would write it: {paths}.", patient.repair)
    elif not planned.refusals:
        yield ok("current", "Every file is up to date.")


def allowed_by_host(patient: Patient) -> Iterable[Finding]:
    return patient.host.config.check(patient.site)


def hook_runs(patient: Patient) -> Iterator[Finding]:
    handlers = [handler for event in patient.handlers.values() for handler in event]
    line_by_program = {commands.hook_program(handler): commands.hook_line(handler) for handler in handlers}
    for line in line_by_program.values():
        try:
            answer = probes.hook(line, patient.site.env)
        except MemstoreError as error:
            yield fail("hook", f"The hook command does not work: {error}.", patient.repair)
            continue
        if answer.get("problem"):
            yield fail("hook", f"The hook runs, but reports: {answer['problem']}", "Correct that, and check again.")
        elif answer.get("data") != patient.folders.data:
            message = f"The hook uses the memory in {answer.get('data')}, not the one in {patient.folders.data}."
            yield fail("hook", message, patient.repair)
        else:
            yield ok("hook", "The stored hook command runs with a bare PATH.")


def server_answers(patient: Patient) -> Iterator[Finding]:
    if patient.host.config.mcp_file() is None:
        return
    try:
        tools = probes.server_tools(patient.server or {})
    except MemstoreError as error:
        yield fail("mcp", f"The MCP server does not answer: {error}.", patient.repair)
        return
    if missing := [tool for tool in (*PRE_APPROVED, FORGET) if tool not in tools]:
        yield fail("mcp", f"The MCP server does not offer {', '.join(missing)}.", patient.repair)
    else:
        yield ok("mcp", f"The MCP server answers, with {len(tools)} tools.")


def last_hook(patient: Patient) -> Iterator[Finding]:
    if patient.host.config.hooks_file() is None:
        return
    last = status.last_hook(patient.folders, patient.host.name)
    if last.get("warning") and time.time() - last["warned_at"] < _DAY:
        fix = f"If it happens again, see the log in {patient.folders.in_data('logs')}."
        yield warn("last-hook", f"A hook warned {_ago(last['warned_at'])}: {last['warning']}", fix)
    elif "at" in last:
        yield ok("last-hook", f"Working. Last hook {_ago(last['at'])} ({last['event']}).")
    else:
        yield ok("last-hook", "Ready. No hook has fired yet.")


_ONCE_INSTALLED: tuple[Callable[[Patient], Iterable[Finding]], ...] = (
    current,
    allowed_by_host,
    hook_runs,
    server_answers,
    last_hook,
)


def _plan(patient: Patient) -> plan.Plan:
    return plan.plan_install(patient.folders, patient.host.name, patient.host.config.wanted(patient.site))


def _ago(moment: float) -> str:
    for unit, seconds in (("day", _DAY), ("hour", 3600), ("minute", 60)):
        if (count := int((time.time() - moment) // seconds)) > 0:
            return f"{count} {unit}{'s' if count > 1 else ''} ago"
    return "just now"
