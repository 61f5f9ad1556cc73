"""The worker's writer for a project that uses ReMe: the embedded store as ever, and the outbox for whole turns."""

from collections.abc import Sequence

from setup_cli.backends.reme import erasing, outbox
from setup_cli.base.settings import Settings
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import Selection
from setup_cli.memory.types import Episode, Report


class RemeWriter:
    def __init__(self, local: Engine, box: outbox.Outbox, chosen: Settings) -> None:
        self._local = local
        self._box = box
        self._chosen = chosen
        self.takes_turns = chosen.auto_memory

    def add_turn(self, note: Episode, key: str, asked: str, answer: str) -> None:
        """A completed one, less whatever has been forgotten. The same `key` is never sent twice."""
        forgotten = self._local.tombstones()
        if not forgotten.cover(note):
            exchange = outbox.exchange_of(note, key, asked, answer)
            self._box.add_exchange(erasing.screened(exchange, forgotten), self._chosen)

    def capture(self, notes: Sequence[Episode], replacing: str | None = None) -> None:
        self._local.capture(notes, replacing)

    def record(self, report: Report, turns: Sequence[Episode]) -> None:
        self._local.record(report, turns)
        if report["has_ended"]:
            self._box.release(session=report["session"])

    def forget(self, selection: Selection) -> int:
        with self._box.locked():
            erasing.take_back(self._box, selection, self._local.tombstones())
        return self._local.forget(selection)
