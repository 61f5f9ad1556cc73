"""What the worker and the service need of a back end."""

from __future__ import annotations

from collections.abc import Callable

from setup_cli.base.projects import Project
from setup_cli.memory.engine import Engine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.backends.types import Verdict, Voice
    from setup_cli.memory.types import OfflineWriter
    from setup_cli.state.queued_event import Item


class Backend:
    """The embedded store, which has nothing to send and cannot be left. The others override every member."""

    def writer(self, local: Callable[[], Engine]) -> OfflineWriter:
        """Where the worker writes, with no network. `local` opens the embedded store."""
        return local()

    def send(self, handled: list[Item]) -> list[Item]:
        """In the background, after a drain: send what is due. Returns the events for which a copy was refreshed."""
        return []

    def flush(self, voice: Voice, here: Project | None = None, refused: Verdict | None = None) -> str | None:
        """Send everything now, however long that takes. Returns why work is left, if any is."""
        return None

    def send_before_leaving(self, voice: Voice) -> int:
        """Make one short try, and return how many writes are left."""
        return 0

    def why_unsent(self) -> str:
        """The end of the message that refuses to leave, with the next step."""
        return ""

    def clear(self, voice: Voice, unsent: int, *, discard_unsent: bool) -> None:
        """After leaving: delete its files, and say what stays."""

    def warn_of_purge(self, voice: Voice) -> None:
        """Say what `uninstall --purge` would lose, and what it would leave."""
