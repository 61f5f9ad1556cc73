"""Whether our entries in a host's files are there, once, and as setup would write them."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from setup_cli.doctor import wording
from setup_cli.doctor.installation import Patient
from setup_cli.hosts import HOSTS, Host, commands, spelling
from setup_cli.hosts.finding import Finding, Spot, fail, ok, warn
from setup_cli.install import disk, presence
from setup_cli.install.editors.document import Document
from setup_cli.install.editors.editor import Unfit

_BY_HAND = "Correct it by hand."


def readable(patient: Patient) -> Iterator[Finding]:
    """Each file is parsed as its host parses it."""
    for file in patient.shared_files:
        if patient.route.root or any(refusal.path == file.path for refusal in patient.plan.refusals):
            try:
                Document(file.syntax, disk.read(file.path) or b"")
            except Unfit as error:
                fix = f"Correct that: until then {patient.host.title} uses nothing in the file."
                yield fail("accepted", f"{error.reason}.", fix, Spot(file.path, line=error.line))


def installed(patient: Patient) -> Iterator[Finding]:
    if patient.is_switched_off:
        yield fail("enabled", "The memstore plugin is disabled.", f"Enable it in {patient.host.title}.")
        return
    missing = list(_missing(patient))
    for what, path in missing:
        finding = patient.repairable(fail("installed", f"{what} missing.", _BY_HAND, Spot(path)))
        if finding.mend:
            # Hosts save the settings that they read at their start.
            fix = f"Quit {patient.host.title}, which can erase it while it runs, then run `memstore doctor --fix`."
            finding = replace(finding, fix=fix)
        yield finding
    if not missing:
        yield ok("installed", "The plugin is in place." if patient.plugins else "memstore's entries are in place.")
    for refusal in patient.plan.refusals:
        fix = "Correct that, then run `memstore doctor --fix`."
        yield fail("writable", f"{refusal.reason}.", fix, Spot(refusal.path, line=refusal.line))


def current(patient: Patient) -> Iterator[Finding]:
    findings = [*_two_routes(patient), *_wrapped(patient), *_doubled(patient), *_copied(patient), *launcher(patient)]
    # Any of those is a difference from the plan too, and says more.
    yield from findings or _drift(patient)


def launcher(patient: Patient) -> Iterator[Finding]:
    programs = [spelling.program_of(handler, patient.site.platform) for handler in patient.handlers]
    if line := spelling.server_line(patient.server):
        programs.append(spelling.program_of({"command": line}, patient.site.platform))
    for program in dict.fromkeys([*programs, (patient.server or {}).get("command")]):
        if program and os.path.isabs(program) and not (os.path.isfile(program) and os.access(program, os.X_OK)):
            state = "is not executable" if os.path.exists(program) else "has been moved or deleted"
            yield patient.repairable(fail("launcher", f"The agent starts {program}, which {state}.", _BY_HAND))


def written_for(handler: Any) -> Host | None:
    """The host that one of our handlers names."""
    words = [part for word in commands.hook_words(handler) for part in word.split("=", 1)]
    name = words[words.index("--harness") + 1] if "--harness" in words[:-1] else None
    return next((host for host in HOSTS if name in (host.name, *host.aliases)), None)


def _missing(patient: Patient) -> Iterator[tuple[str, Path]]:
    wrapped = {event for event, _ in patient.wrapped_hooks()}
    for path, events in patient.wanted_hooks.items():
        present = wrapped | {event for event, _, _ in patient.ours_in(path)}
        if absent := [event for event in events if event not in present]:
            yield f"memstore's hooks{' for ' + ', '.join(absent) if present else ''} are", path
    for path in patient.server_files:
        if not commands.stored_server(patient.site.read(path)):
            yield "memstore's MCP server is", path
    if patient.route.kind == "plugin" and not patient.plugins:
        yield "the plugin, or the entry that enables it, is", patient.wanted[0].path.parent
    is_plain = patient.route.kind == "settings" and not (patient.wanted_hooks or patient.server_files)
    if is_plain and patient.shared_files and not presence.is_connected(patient.site, patient.host):
        yield "memstore's entry is", presence.main_file(patient.site, patient.host)


def _two_routes(patient: Patient) -> Iterator[Finding]:
    if patient.plugins and patient.handlers and not (patient.route.kind == "beside" and patient.wanted_hooks):
        message = f"The plugin in {patient.plugins[0]} and setup's hooks are both installed, so each hook runs twice."
        yield patient.repairable(warn("plugin", message, f"Take the hooks out of {patient.host.config.hooks_file()}."))


def _wrapped(patient: Patient) -> Iterator[Finding]:
    for _, spot in list(patient.wrapped_hooks())[:1]:
        message = "memstore's hook is part of a longer command, which doctor cannot check or repair."
        yield warn("current", message, "Delete that hook, then run `memstore doctor --fix`.", spot)


def _doubled(patient: Patient) -> Iterator[Finding]:
    for path, events in patient.wanted_hooks.items():
        ours = patient.ours_in(path)
        own = [(event, at) for event, at, each in ours if written_for(each) in (patient.host, None)]
        counts = Counter(event for event, _ in own)
        if twice := [event for event in events if counts[event] > 1]:
            message = f"memstore's hook for {', '.join(twice)} is there more than once."
            yield patient.repairable(warn("doubled", message, _BY_HAND, dict(own)[twice[0]]))


def _copied(patient: Patient) -> Iterator[Finding]:
    for path, events in patient.wanted_hooks.items():
        for event, spot, handler in patient.ours_in(path):
            if event in events and (source := written_for(handler)) and source is not patient.host:
                yield patient.repairable(warn("copied", f"this hook was copied from {source.title}.", _BY_HAND, spot))
                break


def _drift(patient: Patient) -> Iterator[Finding]:
    absent = [change.path for change in patient.plan.changes if change.before is None]
    if absent:
        others = f", as are {len(absent) - 1} more of memstore's files" if absent[1:] else ""
        yield patient.repairable(warn("current", f"it is missing{others}.", wording.FIX, Spot(absent[0])))
    for change in patient.plan.changes:
        if change.before is not None:
            pairs = zip(change.before.split(b"\n"), (change.after or b"").split(b"\n"), strict=False)
            line = next((number for number, (old, new) in enumerate(pairs, 1) if old != new), None)
            message = "memstore's part was edited, or is from another version."
            yield patient.repairable(warn("current", message, wording.FIX, Spot(change.path, line=line)))
    if not (patient.plan.changes or patient.plan.refusals):
        kept = "".join(f" {path} has your edits, and is left alone." for path in patient.plan.kept)
        yield ok("current", f"Every file is up to date.{kept}")
