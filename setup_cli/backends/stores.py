"""Opens every store on this machine to read it."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from setup_cli.backends import team as team_files
from setup_cli.base.contexts import LOCAL, Contexts
from setup_cli.base.paths import Folders
from setup_cli.memory import sqlite
from setup_cli.memory.model import Viewer
from setup_cli.memory.reading import Reader


def on_this_machine(folders: Folders) -> dict[str, tuple[str, Viewer]]:
    """The embedded store and each team's copy, by their contexts: where it is, and who reads it."""
    places = {LOCAL: (folders.database, Viewer())}
    for team in Contexts(folders).teams:
        places[team.key] = (team_files.copy_path(folders, team.key), Viewer(team.org, team.person))
    return places


@contextmanager
def opened(folders: Folders) -> Iterator[dict[str, Reader]]:
    """A reader for each that exists."""
    with ExitStack() as stack:
        yield {
            context: Reader(stack.enter_context(closing(database)), viewer)
            for context, (path, viewer) in on_this_machine(folders).items()
            if (database := sqlite.open_for_hook(path))
        }
