"""The checks of ReMe, for someone who has joined one."""

from collections.abc import Iterator
from dataclasses import replace

from setup_cli.backends import reme as reme_files
from setup_cli.backends.reme import api, delivery
from setup_cli.backends.reme.outbox import Outbox
from setup_cli.base import settings
from setup_cli.base.contexts import Reme
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.doctor import finding_text
from setup_cli.hosts.claude import reme_plugin
from setup_cli.hosts.finding import Finding, fail, ok, warn
from setup_cli.net.errors import Down

_DEADLINE_SECONDS = 5
_SEE_ITS_LOG = "See ReMe's own log."


def run(folders: Folders, reme: Reme, *, is_used_here: bool) -> Iterator[Finding]:
    chosen = settings.load_for_host(folders)
    health = _health(reme)
    for finding in (health, *(_recall(folders, reme, chosen) if health.status == "ok" else ())):
        yield replace(finding, status="warn") if finding.status == "fail" and not is_used_here else finding
    yield _queue(Outbox(folders, reme))
    for name, effect in (("auto_memory", "records no conversations"), ("auto_recall", "is not asked at prompts")):
        if not getattr(chosen, name):
            yield warn("reme-settings", f"{name} is off, so ReMe {effect}.", f"Run `memstore config set {name} on`.")
    if chosen.auto_memory and (spot := reme_plugin.recording()):
        message = "ReMe's own plugin is recording too, so ReMe gets each of Claude Code's turns twice."
        yield warn("reme-plugin", message, reme_plugin.SWITCH_OFF, spot)


def _health(reme: Reme) -> Finding:
    try:
        version, is_healthy = api.health(reme.server, _DEADLINE_SECONDS)
    except Down:
        fix = "Start it with `reme start`; what waits for it is sent then."
        return fail("reme", f"ReMe cannot be reached at {reme.server}.", fix)
    except MemstoreError as error:
        return finding_text.from_error("reme", error)
    if is_healthy:
        return ok("reme", f"ReMe {version} answers, and is healthy.")
    return fail("reme", f"ReMe {version} answers, but reports that it is not healthy.", _SEE_ITS_LOG)


def _recall(folders: Folders, reme: Reme, chosen: settings.Settings) -> Iterator[Finding]:
    """Try a search: a healthy ReMe can fail every one, and a hook keeps quiet about that."""
    try:
        api.call(reme.server, "search", {"query": "memstore", "limit": 1}, _DEADLINE_SECONDS)
    except api.Failed as error:
        yield fail("reme-recall", str(error), _SEE_ITS_LOG)
    except MemstoreError as error:
        yield finding_text.from_error("reme-recall", error)
    else:
        if reme_files.is_slow(folders, reme):
            message = f"ReMe's last search outlasted recall_timeout ({chosen.recall_timeout:g} s), so notes come late."
            yield warn("reme-recall", message, f"Raise it with `memstore config set recall_timeout`. {_SEE_ITS_LOG}")
        else:
            yield ok("reme-recall", "ReMe answers a search.")


def _queue(box: Outbox) -> Finding:
    found, missed = delivery.status(box), box.overflow.count()
    waiting = f"Writes waiting to be sent to ReMe: {found.unsent:,}."
    if missed:
        message = f"ReMe's queue filled up. Turns that were kept on this machine only: {missed:,}. {waiting}"
        return warn("reme-queue", f"{message} {found.problem or ''}".strip(), "Run `memstore flush`.")
    if found.problem:
        cause = "Correct that in ReMe (a 401 is its model's key), then" if found.refused else "Once ReMe answers,"
        return warn("reme-queue", f"{waiting} {found.problem}", f"{cause} run `memstore flush`.")
    return ok("reme-queue", f"{waiting} Turns waiting for their batch: {found.gathering:,}.")
