"""The checks of ReMe, for someone who has joined one."""

from collections.abc import Iterator
from dataclasses import replace

from setup_cli import settings
from setup_cli.contexts import Reme
from setup_cli.doctor import wording
from setup_cli.errors import MemstoreError
from setup_cli.hosts.claude import reme_plugin
from setup_cli.hosts.finding import Finding, fail, ok, warn
from setup_cli.memory.reme import api, delivery
from setup_cli.memory.reme.outbox import MAX_LETTERS, Outbox
from setup_cli.paths import Folders

_DEADLINE_SECONDS = 5


def run(folders: Folders, reme: Reme, *, is_used_here: bool) -> Iterator[Finding]:
    health = _health(reme)
    yield health if is_used_here or health.status == "ok" else replace(health, status="warn")
    yield from _queue(folders, reme)
    if settings.load_for_host(folders).auto_memory and (spot := reme_plugin.recording()):
        message = "ReMe's own plugin is recording too, so ReMe gets each of Claude Code's turns twice."
        yield warn("reme-plugin", message, reme_plugin.SWITCH_OFF, spot)


def _health(reme: Reme) -> Finding:
    try:
        version, is_healthy = api.health(reme.server, _DEADLINE_SECONDS)
    except api.Down as error:
        fix = "Start it with `reme start`; what waits for it is sent then."
        return fail("reme", f"ReMe does not answer: {wording.from_error('reme', error).message}", fix)
    except MemstoreError as error:
        return wording.from_error("reme", error)
    if is_healthy:
        return ok("reme", f"ReMe {version} answers, and is healthy.")
    return fail("reme", f"ReMe {version} answers, but reports that it is not healthy.", "See ReMe's own log.")


def _queue(folders: Folders, reme: Reme) -> Iterator[Finding]:
    box = Outbox(folders, reme)
    found = delivery.status(box)
    waiting = f"Writes waiting to be sent to ReMe: {found.unsent:,}."
    if found.unsent >= MAX_LETTERS or box.dropped():
        message = f"ReMe's queue filled up, and {box.dropped():,} turn(s) were kept on this machine only. {waiting}"
        yield warn("reme-queue", f"{message} {found.problem or ''}".strip(), "Run `memstore flush`.")
    elif found.problem:
        cause = "Correct that in ReMe (a 401 is its model's key), then" if found.failed else "Once ReMe is up,"
        yield warn("reme-queue", f"{waiting} {found.problem}", f"{cause} run `memstore flush`.")
    else:
        yield ok("reme-queue", f"{waiting} Turns waiting for their batch: {found.gathering:,}.")
    chosen = settings.load_for_host(folders)
    for name, effect in (("auto_memory", "records no conversations"), ("auto_recall", "is not asked at prompts")):
        if not getattr(chosen, name):
            yield warn("reme-settings", f"{name} is off, so ReMe {effect}.", f"Run `memstore config set {name} on`.")
