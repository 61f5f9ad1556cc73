"""pause and resume."""

import os
from typing import Annotated

import typer

from setup_cli import paths, projects, settings
from setup_cli.capture import pauses
from setup_cli.cli.terminal import say


def pause(project: Annotated[bool, typer.Option("--project", help="Only in this project.")] = False) -> None:
    """Stop taking notes of conversations. Recall goes on."""
    folders = paths.locate()
    paths.prepare(folders)
    name = projects.at(folders, os.getcwd()).name if project else None
    pauses.load(folders).start(name)
    say(f"Capture is paused {_where(name)}. `memstore resume` starts it again.")


def resume() -> None:
    """Take notes again. What was said meanwhile stays out."""
    folders = paths.locate()
    here = projects.at(folders, os.getcwd(), remember=False)
    if not here.is_settled:
        from setup_cli.capture import worker

        worker.catch_up(folders)  # It copies a pause from an earlier name, which other checkouts may still need.
    paused = pauses.load(folders)
    ended = paused.end([None, here.name])
    say("The pause is over." if ended else "Capture was not paused here.")
    for name in paused.active():
        say(f"Capture is still paused {_where(name)}: run `memstore resume` there.")
    chosen = settings.load(folders)
    if not chosen.capture:
        say(f"Capture is switched off by {chosen.origins['capture']}, so nothing is noted until that changes.")


def _where(project: str | None) -> str:
    return f"in {project}" if project else "everywhere"
