"""`memstore pause` and `resume`."""

import os
from typing import Annotated

import typer

from setup_cli.base import paths, projects, settings
from setup_cli.cli.terminal import say
from setup_cli.state import pauses


def pause(project: Annotated[bool, typer.Option("--project", help="Only in this project.")] = False) -> None:
    """Stop taking notes of conversations. Recall goes on."""
    folders = paths.locate()
    paths.prepare(folders)
    name = None
    if project:
        projects.at(folders, os.getcwd())
        name = _settled_here(folders).name
    pauses.Pauses(folders).start(name)
    say(f"Capture is paused {_where(name)}. `memstore resume` starts it again.")


def resume() -> None:
    """Take notes again. What was said meanwhile stays out."""
    folders = paths.locate()
    here = _settled_here(folders)
    paused = pauses.Pauses(folders)
    ended = paused.end([None, here.name])
    say("The pause is over." if ended else "Capture was not paused here.")
    for name in paused.active():
        say(f"Capture is still paused {_where(name)}: run `memstore resume` there.")
    chosen = settings.load(folders)
    if not chosen.capture:
        say(f"Capture is switched off by {chosen.origins['capture']}, so nothing is noted until that changes.")


def _settled_here(folders: paths.Folders) -> projects.Project:
    """Return this project, after any pending rename has moved its pauses."""
    if not (here := projects.named(folders, os.getcwd())).is_settled:
        from setup_cli.service import queue

        queue.catch_up(folders)
    return here


def _where(project: str | None) -> str:
    return f"in {project}" if project else "everywhere"
