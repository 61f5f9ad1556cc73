"""The checks of sync: that its location can be reached, and when each machine was last heard."""

import time
from collections.abc import Iterator
from dataclasses import replace

from setup_cli.addons.sync import membership, status, syncing
from setup_cli.base import clock
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.doctor import finding_text
from setup_cli.hosts.finding import Finding, ok, warn

_SILENT_SECONDS = 30 * finding_text.DAY


def run(folders: Folders) -> list[Finding]:
    return finding_text.run_checks(folders, sync=_all)


def _all(folders: Folders) -> Iterator[Finding]:
    if not (joined := membership.load(folders)):
        return
    found = syncing.look(folders, joined)
    if problem := found["problem"]:  # Nothing is lost meanwhile.
        yield replace(finding_text.from_error("sync", MemstoreError(problem)), status="warn")
    else:
        yield ok("sync", f"This machine syncs through {joined.shown}.")
    yield from map(_machine, (each for each in found["machines"] if not each["is_this_one"]))


def _machine(machine: status.Machine) -> Finding:
    message = f"{machine['name']} ({machine['id']}) {status.standing(machine)}."
    if machine["problem"]:
        return finding_text.from_error("machine", MemstoreError(machine["problem"]))
    if machine["is_waited_for"]:
        return warn("machine", message, "If that lasts, check the program that copies the folder.")
    if (machine["last_heard"] or "") < clock.stamp(time.time() - _SILENT_SECONDS):
        fix = f"If it is gone for good, run `memstore sync off {machine['id']}`: its files keep what you forget."
        return warn("machine", message, fix)
    return ok("machine", message)
