"""The checks that every host gets, and their order. What is particular to one is in its own `config.check`."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from setup_cli.capture import status
from setup_cli.doctor import entry_checks, probes, wording
from setup_cli.doctor.patient import Patient
from setup_cli.errors import MemstoreError
from setup_cli.hosts import commands, plugin
from setup_cli.hosts.finding import Finding, fail, ok, warn
from setup_cli.tool_names import FORGET, OCCASIONAL, PRE_APPROVED

# What the least patient host waits before it sends its first request without our tools.
SLOW_SECONDS = 1.0

_REINSTALL = "Install memstore again, the way you first did."

Check = Callable[[Patient], Iterable[Finding]]


def run(patient: Patient) -> list[Finding]:
    """Each step needs the one before it: otherwise it would only report the same fault again."""
    findings = _run(patient, accepted=entry_checks.readable) or _run(patient, installed=entry_checks.installed)
    if any(finding.status != "ok" for finding in findings):
        return findings
    findings += _run(patient, current=entry_checks.current, enabled=allowed_by_host)
    if not any(finding.id == "launcher" for finding in findings):
        findings += _run(patient, hook=hook_runs, mcp=server_answers)
    return findings + _run(patient, **{"last-hook": last_hook})


def _run(patient: Patient, **checks: Check) -> list[Finding]:
    return [found for name, check in checks.items() for found in wording.gathered(name, partial(check, patient))]


def allowed_by_host(patient: Patient) -> Iterable[Finding]:
    return patient.host.config.check(replace(patient.site, has_plugin=bool(patient.plugins)))


def hook_runs(patient: Patient) -> Iterator[Finding]:
    if patient.plugins and patient.site.platform == "win32":
        message = "The plugin's hooks and MCP server could not be checked: they need a POSIX shell."
        yield warn("hook", message, "If memory is missing, remove the plugin and run `memstore setup`.")
    handlers = {commands.hook_program(handler): handler for handler in patient.handlers}
    for launcher in _plugin_launchers(patient):
        handlers[launcher] = {"command": "sh", "args": [launcher, "hook", "--harness", patient.host.name]}
    for handler in handlers.values():
        if not (command := probes.hook_command(handler, patient.site.platform)):
            message = "The hook command could not be checked: it needs PowerShell, which is not on PATH."
            yield warn("hook", message, "Add PowerShell to PATH, and check again.")
            continue
        try:
            answer = probes.hook(command, patient.site.env)
        except MemstoreError as error:
            yield patient.repairable(fail("hook", f"The hook command does not work: {error}.", _REINSTALL))
            continue
        if answer.get("data") != patient.folders.data:
            message = f"The hook uses the memory in {answer.get('data')}, not the one in {patient.folders.data}."
            yield patient.repairable(fail("hook", message, "Set MEMSTORE_HOME for both, or for neither."))
        # The store is checked once, for all hosts.
        elif answer.get("problem") and patient.folders.database not in answer["problem"]:
            yield fail("hook", f"The hook runs, but reports: {answer['problem']}", "Correct that, and check again.")
        else:
            yield ok("hook", "The stored hook command runs with a bare PATH.")


def server_answers(patient: Patient) -> Iterator[Finding]:
    entries = [{"command": "sh", "args": [launcher, "mcp"]} for launcher in _plugin_launchers(patient)]
    entry = patient.server or next(iter(entries), None)
    if not entry:
        return
    try:
        tools, seconds = probes.timed_server_tools(entry, enough=SLOW_SECONDS)
    except MemstoreError as error:
        yield patient.repairable(fail("mcp", f"The MCP server does not answer: {error}.", _REINSTALL))
        return
    if missing := [tool for tool in (*PRE_APPROVED, FORGET) if tool not in (*tools, *OCCASIONAL)]:
        yield patient.repairable(fail("mcp", f"The MCP server does not offer {', '.join(missing)}.", _REINSTALL))
        return
    yield ok("mcp", f"The MCP server answers, with {len(tools)} tools.")
    if seconds > SLOW_SECONDS:
        message = f"The MCP server takes {seconds:.1f} s to start, so a first prompt waits or goes without its tools."
        yield warn("mcp-speed", message, "Install memstore on a local disk, with no wrapper script around it.")


def last_hook(patient: Patient) -> Iterator[Finding]:
    if patient.host.config.hooks_file() is None:
        return
    last = status.last_hook(patient.folders, patient.host.name)
    if last.get("warning") and time.time() - last["warned_at"] < wording.DAY:
        fix = f"If it happens again, see the log in {patient.folders.in_data('logs')}."
        yield warn("last-hook", f"A hook warned {wording.ago(last['warned_at'])}: {last['warning']}", fix)
    elif "at" in last:
        yield ok("last-hook", f"Working. Last hook {wording.ago(last['at'])} (event: {last['event']}).")
    else:
        yield ok("last-hook", "Ready. No hook has fired yet.")


def _plugin_launchers(patient: Patient) -> list[str]:
    if patient.site.platform == "win32":
        return []
    return [str(folder / plugin.LAUNCHER) for folder in patient.plugins if (folder / plugin.LAUNCHER).is_file()]
