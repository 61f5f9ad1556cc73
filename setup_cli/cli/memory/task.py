"""`memstore task`."""

import os
from typing import Annotated

import typer

from setup_cli.base import paths, projects
from setup_cli.base.text import counted, storable
from setup_cli.cli.memory.display import show_memories, show_tasks
from setup_cli.cli.memory.first_steps import limits_of_this_shell, open_memory, typed_or_piped
from setup_cli.cli.options import AsJson
from setup_cli.cli.terminal import say, show, show_json
from setup_cli.memory.tasks import naming, record
from setup_cli.service import queue
from setup_cli.service.tasks import Board

app = typer.Typer(help="Gather what is learned under a task, across repositories.")

_NAMING = "Its slug, its id, or words of its title."
OrTheActive = Annotated[list[str] | None, typer.Argument(metavar="[TASK]", help=f"{_NAMING} Default: the active one.")]


@app.command()
def add(
    title: Annotated[list[str], typer.Argument(metavar="TITLE", help="A few words; - reads them from stdin.")],
    description: Annotated[str, typer.Option("--description", "-d", metavar="TEXT", help="More about it.")] = "",
    and_start: Annotated[bool, typer.Option("--start", help="Make it the active task.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add a task."""
    task = _board(to_write=True).add(typed_or_piped(title), description)
    if and_start:
        start([task.id], as_json)
        return
    say(f"Added. `memstore task start {naming.slug(task)}` starts it.")
    _report(task, as_json=as_json)


@app.command("list")
def list_tasks(
    with_done: Annotated[bool, typer.Option("--all", help="Also those that are done.")] = False, as_json: AsJson = False
) -> None:
    """Show the tasks, the active one first."""
    every = _board().tasks()
    tasks = [naming.described(task) for task in every if with_done or task.status != record.DONE]
    if as_json:
        show_json({"tasks": tasks})
    elif tasks:
        show_tasks(tasks)
    else:
        say("No task is open. --all shows the done ones." if every else 'No tasks yet. Run: memstore task add "..."')


@app.command()
def start(name: Annotated[list[str], typer.Argument(metavar="TASK", help=_NAMING)], as_json: AsJson = False) -> None:
    """Make a task the active one. What is learned from now on attaches to it."""
    task, paused = _board(to_write=True).start(_joined(name))
    say(f"Active: {task.title}.\nWhat is learned in any repository now attaches to it.")
    if paused:
        say(f"Pending again: {paused.title}.")
    _report(task, as_json=as_json)


@app.command()
def done(
    name: OrTheActive = None,
    summary: Annotated[str, typer.Option("--summary", "-m", metavar="TEXT", help="How it ended.")] = "",
    as_json: AsJson = False,
) -> None:
    """Finish a task. Each repository that it touched gets a summary."""
    task, filed = _board(to_write=True, with_queue=True).finish(_joined(name), summary)
    say(f"Done: {task.title}. Filed {counted(len(filed), 'summary', 'summaries')}.")
    if as_json:
        show_json({**naming.described(task), "summaries": filed})
    else:
        show_memories(filed, with_project=True)


@app.command("show")
def show_task(name: OrTheActive = None, as_json: AsJson = False) -> None:
    """Show a task, and what was learned while it was active."""
    details = _board(with_queue=True).details(_joined(name))
    if as_json:
        show_json(details)
        return
    show_tasks([details])
    if details["description"]:
        show(details["description"])
    for heading, part in (("Learned:", "learned"), ("Summaries:", "summaries")):
        if details[part]:
            show("\n", (heading, "bold"))
            show_memories(details[part], with_project=True)


def _board(*, to_write: bool = False, with_queue: bool = False) -> Board:
    folders = paths.locate()
    if to_write:
        paths.prepare(folders)
    if with_queue:
        queue.catch_up(folders, to_write=to_write)
    here = projects.at(folders, os.getcwd(), remember=to_write)
    limits, here = limits_of_this_shell(folders, here) if to_write else (None, here)
    if limits:
        from setup_cli.service.agent_limits.tasks import LimitedBoard

        return LimitedBoard(limits, open_memory(folders, here), here)
    return Board(folders, open_memory(folders, here), here, "terminal")


def _joined(words: list[str] | None) -> str:
    return storable(" ".join(words or ()))


def _report(task: record.Task, *, as_json: bool) -> None:
    if as_json:
        show_json(naming.described(task))
    else:
        show(naming.slug(task))
