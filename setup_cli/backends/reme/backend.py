"""ReMe, as the worker and the service use it."""

import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from setup_cli.backends.contract import Backend
from setup_cli.backends.reme import api, delivery
from setup_cli.backends.reme.outbox import Outbox
from setup_cli.backends.types import Verdict, Voice
from setup_cli.base import files, settings
from setup_cli.base.contexts import Reme
from setup_cli.base.errors import MemstoreError
from setup_cli.base.locks import LockBusy
from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project
from setup_cli.base.text import counted
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import Selection
from setup_cli.memory.types import Episode, Report
from setup_cli.net import addresses
from setup_cli.state import spool
from setup_cli.state.queued_event import Item


class RemeWriter:
    """Writes to the embedded store as usual, and queues whole turns for ReMe."""

    def __init__(self, local: Engine, box: Outbox, chosen: settings.Settings) -> None:
        self._local = local
        self._box = box
        self._chosen = chosen
        self.takes_turns = chosen.auto_memory
        self.capture = local.capture
        self.record_recalls = local.record_recalls

    def add_turn(self, note: Episode, key: str, asked: str, answer: str) -> None:
        if not (forgotten := self._local.tombstones()).cover(note):
            self._box.add_turn(note, key, asked, answer, forgotten, self._chosen)

    def record(self, report: Report, turns: Sequence[Episode]) -> None:
        self._local.record(report, turns)
        if report["has_ended"]:
            self._box.release(session=report["session"])

    def forget(self, selection: Selection) -> int:
        with self._box.locked():
            self._box.take_back(selection, self._local.tombstones())
        return self._local.forget(selection)


class RemeBackend(Backend):
    def __init__(self, folders: Folders, reme: Reme) -> None:
        self._reme = reme
        self._box = Outbox(folders, reme)
        self._chosen = settings.load_for_host(folders)

    def writer(self, local: Callable[[], Engine]) -> RemeWriter:
        return RemeWriter(local(), self._box, self._chosen)

    def send(self, handled: list[Item]) -> list[Item]:
        """Start a sender of its own, since ReMe's model can take minutes."""
        for path in files.list_files(self._box.path("lookups"), ""):
            files.remove_if_older(path, 3600, time.time())  # No hook has collected this answer.
        self._box.release(idle_in=self._chosen.timezone)
        if delivery.due(self._box, batches=self._chosen.auto_memory, backs_off=True):
            spool.start_worker("backends.reme.sender")
        return []

    def flush(self, voice: Voice, here: Project | None = None, refused: Verdict | None = None) -> str | None:
        box, chosen = self._box, self._chosen
        if refused == "discard":
            delivery.discard_refused(box)
        box.release()
        if chosen.auto_memory and not box.is_empty():
            voice.say("Sending ReMe what is waiting. Its model can take minutes.")
        problem = None
        try:
            delivery.send(box, lock_timeout=chosen.request_timeout + 5)
        except LockBusy:
            problem = "It is still busy with what was sent before; try again later."
        except MemstoreError as error:
            problem = str(error)
        found = delivery.status(box)
        if not found.unsent:
            if missed := box.overflow.take():
                voice.warn(f"While its queue was full, ReMe missed {counted(missed, 'turn')}.")
            return None
        why = problem or found.problem or "Try again."
        if not chosen.auto_memory and not problem:
            why = "auto_memory is off; `memstore config set auto_memory on` lets them go."
        elif found.refused and not problem:
            why += (
                " Each is tried again later; `memstore flush --refused discard` deletes those that it has turned down."
            )
        return f"{counted(found.unsent, 'write')} still queued for ReMe. {why}"

    def send_before_leaving(self, voice: Voice) -> int:
        """A ReMe that hangs is given only `shutdown_timeout`."""
        self._box.release()
        if not self._box.is_empty():
            with suppress(MemstoreError):  # What is left gets reported.
                api.health(self._reme.server, self._chosen.shutdown_timeout)
                self.flush(voice)
        return delivery.status(self._box).unsent

    def why_unsent(self) -> str:
        return "\n`memstore flush` tries again and says why"

    def clear(self, voice: Voice, unsent: int, *, discard_unsent: bool) -> None:
        # The rest says what was sent, which `forget` needs should the user come back.
        for name in ("lookups", *(("pending", "letters") if discard_unsent else ())):
            shutil.rmtree(self._box.path(name), ignore_errors=True)
        voice.succeed(f"memstore no longer uses {self._reme.name}. Its projects are local now.")
        if unsent and discard_unsent:
            voice.warn(f"Deleted without being sent: {counted(unsent, 'write')}.")
        elif unsent:
            voice.warn(f"Not sent: {counted(unsent, 'write')}, kept until `memstore join {self._reme.server}`.")
        voice.say("  What ReMe holds stays there.")

    def warn_of_purge(self, voice: Voice) -> None:
        voice.say(f"What ReMe at {addresses.shown(self._reme.server)} holds stays there, its transcripts included.")
        if not self._box.is_empty():
            voice.say(("Some work has not reached ReMe yet. What cannot be sent now is lost.", "red"))
