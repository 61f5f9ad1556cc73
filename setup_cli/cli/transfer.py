"""export and import."""

import functools
import itertools
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from typing import Annotated, TextIO

import typer

from setup_cli import files, paths, projects
from setup_cli.cli.terminal import counted, say
from setup_cli.errors import MemstoreError
from setup_cli.memory import jsonl, stores
from setup_cli.memory.model import Selection

import_app = typer.Typer(help="Bring memories in from a file.", no_args_is_help=True)

_BATCH = 2_000
_PROBLEMS_SHOWN = 10


def export(
    file: Annotated[str, typer.Argument(metavar="[FILE]", help="Where to write; stdout if left out.")] = "-",
    project: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this project; . is the current one.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
) -> None:
    """Write every memory as JSON Lines."""
    if file != "-" and os.path.isfile(file) and os.path.getsize(file) and not force:
        raise MemstoreError(f"{file} exists. Choose another name, or add --force to replace it.")
    folders = paths.locate()
    selection = Selection(projects=None if project is None else projects.named(folders, project).names)
    count = 0
    with stores.local(folders, create=False) as memory:
        target = sys.stdout.fileno() if file == "-" else file
        with open(target, "w", encoding="utf-8", newline="\n", closefd=file != "-", opener=files.private_opener) as out:
            for episode in memory.export(selection):
                out.write(jsonl.line_of(episode))
                count += 1
    if file != "-":
        say(f"Exported {counted(count, 'memory', 'memories')} to {file}.")


@import_app.command("jsonl")
def import_jsonl(
    file: Annotated[str, typer.Argument(metavar="FILE", help='One {"text": ...} object a line; - reads stdin.')],
) -> None:
    """Import JSON Lines, such as `memstore export` writes. Importing a file again adds nothing twice."""
    folders = paths.locate()
    paths.prepare(folders)
    here = projects.at(folders, os.getcwd()).name

    @functools.cache
    def project_for(given: str) -> str:
        return projects.named(folders, given).name if given else here

    # A copy, because a pipe cannot be read twice: once to check it, and once to store it.
    with tempfile.TemporaryFile("w+", encoding="utf-8", dir=folders.data) as copy:
        try:
            with open(sys.stdin.fileno() if file == "-" else file, encoding="utf-8-sig", closefd=file != "-") as source:
                shutil.copyfileobj(source, copy)
        except UnicodeDecodeError as error:
            raise MemstoreError(f"{file} is not UTF-8 text. Save it as UTF-8, then import it again.") from error
        _check(file, copy, project_for)
        copy.seek(0)
        episodes = (episode for episode in jsonl.read(copy, project_for) if not isinstance(episode, str))
        new = total = 0
        with stores.local(folders) as memory:
            while batch := list(itertools.islice(episodes, _BATCH)):
                new += memory.put(batch)
                total += len(batch)
    known = f"; {total - new:,} more {'was' if total - new == 1 else 'were'} here already" if total > new else ""
    say(f"Imported {counted(new, 'memory', 'memories')}{known}.")


def _check(name: str, file: TextIO, project_for: Callable[[str], str]) -> None:
    file.seek(0)
    problems = (problem for problem in jsonl.read(file, project_for) if isinstance(problem, str))
    if shown := [f"{name}, {problem}" for problem in itertools.islice(problems, _PROBLEMS_SHOWN)]:
        raise MemstoreError("\n".join(["Nothing was imported. Correct the file, then import it again.", *shown]))
