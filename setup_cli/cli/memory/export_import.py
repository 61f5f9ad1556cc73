"""`memstore export` and `import jsonl`."""

import functools
import itertools
import json
import os
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Annotated

import typer

from setup_cli.base import files, paths, projects
from setup_cli.base.contexts import Contexts
from setup_cli.base.errors import MemstoreError
from setup_cli.base.text import counted
from setup_cli.cli.memory.first_steps import open_memory, prepare_here
from setup_cli.cli.terminal import say
from setup_cli.memory import jsonl, stores
from setup_cli.memory.model import Selection
from setup_cli.memory.statements import replacing
from setup_cli.memory.types import Episode
from setup_cli.service import changes

_BATCH = 2_000
_GATHERED_IN_MEMORY_BYTES = 16_000_000
_PROBLEMS_SHOWN = 10


def export(
    file: Annotated[str, typer.Argument(metavar="[FILE]", help="Where to write; stdout if left out.")] = "-",
    project: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this project; . is the current one.")
    ] = None,
    local: Annotated[bool, typer.Option("--local", help="Only what is on this machine, not on a team server.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
) -> None:
    if file != "-" and os.path.isfile(file) and os.path.getsize(file) and not force:
        raise MemstoreError(f"{file} exists. Choose another name, or add --force to replace it.")
    folders = paths.locate()
    named = None if project is None else projects.named(folders, project)
    selection = Selection(projects=named.names if named else None)
    memory = open_memory(folders, named or projects.here(folders))
    with stores.local(folders, create=False) as embedded:
        episodes = (embedded if local else memory).export(selection)
        lines = (jsonl.line_of(episode).encode() for episode in episodes)
        asks_a_server = not local and bool(Contexts(folders).teams)
        if file == "-" and not asks_a_server:
            sys.stdout.buffer.writelines(lines)
            return
        # Gathered first, so that a failure half way leaves no export that looks whole. This disk may be the full one.
        beside = None if file == "-" or os.path.exists(file) else os.path.dirname(os.path.abspath(file))
        with tempfile.SpooledTemporaryFile(_GATHERED_IN_MEMORY_BYTES, dir=beside) as gathered:
            try:
                count = sum(gathered.write(line) > 0 for line in lines)
            except MemstoreError as error:
                if local:
                    raise
                advice = "Nothing was exported; --local exports what is on this machine."
                raise MemstoreError(f"{error} {advice}") from error
            gathered.seek(0)
            if file == "-":
                shutil.copyfileobj(gathered, sys.stdout.buffer)
                return
            with open(file, "wb", opener=files.private_opener) as out:
                shutil.copyfileobj(gathered, out)
    say(f"Exported {counted(count, 'memory', 'memories')} to {file}.")


def import_jsonl(
    file: Annotated[str, typer.Argument(metavar="FILE", help='One {"text": ...} object a line; - reads stdin.')],
    forgotten_too: Annotated[bool, typer.Option("--forgotten-too", help="Bring back what you have forgotten.")] = False,
) -> None:
    """Import JSON Lines, such as `memstore export` writes. Importing a file again adds nothing twice."""
    folders, here = prepare_here()

    @functools.cache
    def project_for(given: str) -> str:
        return projects.named(folders, given).name if given else here.name

    @functools.cache
    def checkouts_of(name: str) -> tuple[str, ...]:
        return (here.checkout, *here.checkouts) if name == here.name else projects.named(folders, name).checkouts

    # All of it is checked before any is stored, and a pipe cannot be read twice.
    with tempfile.TemporaryFile("w+", encoding="utf-8", dir=folders.data) as checked:
        checked.writelines(jsonl.line_of(_taken_in(each, checkouts_of)) for each in _episodes_in(file, project_for))
        checked.seek(0)
        episodes = map(json.loads, checked)
        counts: Counter[str] = Counter()
        memory = open_memory(folders, here)
        imported_projects: set[str] = set()
        while batch := list(itertools.islice(episodes, _BATCH)):
            counts.update(memory.put(batch, even_if_forgotten=forgotten_too), read=len(batch))
            imported_projects.update(episode["project"] for episode in batch)
    with changes.to_the_store(folders) as local:
        replacing.review(local)  # Only now is it known which replacements came too.
    old = counts["read"] - counts["new"] - counts["forgotten"]
    already = f"; {old:,} more {'was' if old == 1 else 'were'} here already" if old else ""
    say(f"Imported {counted(counts['new'], 'memory', 'memories')}{already}.")
    if counts["forgotten"]:
        say(f"Left out {counts['forgotten']:,} that you have forgotten. --forgotten-too brings them back.")
    for name in sorted(imported_projects):
        if team := memory.team_of(name):
            say(f"Those of {name} are in {team.name}, where only you can read them.")


def _taken_in(episode: Episode, checkouts_of: Callable[[str], tuple[str, ...]]) -> Episode:
    """Add a local checkout to another machine's memory, so that it follows a rename here."""
    theirs, ours = episode.get("checkout", "").split(), checkouts_of(episode["project"])
    if theirs and ours and not set(theirs) & set(ours):
        return {**episode, "checkout": " ".join([*theirs[-10:], ours[0]])}
    return episode


def _episodes_in(file: str, project_for: Callable[[str], str]) -> Iterator[Episode]:
    """Yield a file's memories. Raise at the end if a line is bad, or sooner if many are."""
    problems: list[str] = []
    try:
        with open(sys.stdin.fileno() if file == "-" else file, encoding="utf-8-sig", closefd=file != "-") as source:
            for found in jsonl.read(source, project_for):
                if not isinstance(found, str):
                    yield found
                    continue
                problems.append(f"{file}, {found}")
                if len(problems) == _PROBLEMS_SHOWN:
                    break
    except UnicodeDecodeError as error:
        raise MemstoreError(f"{file} is not UTF-8 text. Save it as UTF-8, then import it again.") from error
    if problems:
        raise MemstoreError("\n".join(["Nothing was imported. Correct the file, then import it again.", *problems]))
