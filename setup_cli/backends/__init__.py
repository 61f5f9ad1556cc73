"""The registry of back ends: the embedded store, a team's server and ReMe.

`Contexts.used_by` says which one a project has. Hooks import this module, so it loads a back end only to use it.
"""

from __future__ import annotations

import os

from setup_cli.base.contexts import LOCAL, REME, Contexts, Reme, Team

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from setup_cli.backends.contract import Backend
    from setup_cli.backends.types import RoutedMemory
    from setup_cli.base.contexts import Joined
    from setup_cli.base.paths import Folders
    from setup_cli.memory.frame import Sections
    from setup_cli.state.situation import Situation


def of(folders: Folders, joined: Joined | None) -> Backend:
    if isinstance(joined, Team):
        from setup_cli.backends.team.backend import TeamBackend

        return TeamBackend(folders, joined)
    if joined:
        from setup_cli.backends.reme.backend import RemeBackend

        return RemeBackend(folders, joined)
    from setup_cli.backends.contract import Backend

    return Backend()


def every(folders: Folders) -> list[Backend]:
    """The back ends that the user has joined."""
    return [of(folders, joined) for joined in Contexts(folders).joined]


def marked(folders: Folders, context: str) -> Backend | None:
    """The back end of a queued event. None if its team is gone, so that another person's words go nowhere."""
    known = () if context == LOCAL else Contexts(folders).joined
    joined = next((each for each in known if each.context == context), None)
    return of(folders, joined) if joined or context.partition(":")[0] in (LOCAL, REME) else None


def extended(
    folders: Folders, memory: RoutedMemory, notify: Callable[[str], None], *, agent_waits: bool
) -> RoutedMemory:
    """Add the back end that works beside the embedded store and not in its place, if this machine has had one."""
    if not (memory.contexts.reme or os.path.isdir(folders.in_data(REME))):
        return memory
    from setup_cli.backends.reme.memory import RemeMemory

    return RemeMemory(folders, memory, notify, agent_waits=agent_waits)


def ask(situation: Situation) -> None:
    """In a hook, at a prompt: start the search of a back end that has no copy on this machine."""
    if isinstance(situation.joined, Reme):
        from setup_cli.backends.reme import recall

        recall.ask(situation, situation.joined)


def answers(situation: Situation) -> Sections:
    """In a hook: what the searches that `ask` started have found."""
    from setup_cli.backends.reme import recall

    return recall.answers(situation)
