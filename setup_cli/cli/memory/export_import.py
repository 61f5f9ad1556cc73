"""`memstore export` and `import jsonl`."""

import functools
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
from setup_cli.cli.terminal import say, warn
from setup_cli.memory import jsonl, stores
from setup_cli.memory.model import Selection
from setup_cli.memory.ride_alongs import form
from setup_cli.memory.ride_alongs.packing import Packing
from setup_cli.memory.ride_alongs.staging import Staged
from setup_cli.memory.ride_alongs.unpacking import Unpacking
from setup_cli.memory.statements import replacing
from setup_cli.memory.types import Episode
from setup_cli.service import changes

_BATCH = 2_000
_GATHERED_IN_MEMORY_BYTES = 16_000_000
_PROBLEMS_SHOWN = 10
_MEMORIES = "memories"
# A team's server would let these overwrite later traces and ratings, so they go only to the embedded store.
_OF_A_PROJECT = (form.SESSIONS, form.TRACES, form.RECALLS)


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
        lines = map(str.encode, _lines(Packing(embedded, selection), (embedded if local else memory).export(selection)))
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


def _lines(packing: Packing, episodes: Iterator[Episode]) -> Iterator[str]:
    yield from packing.lines(episodes)
    if left := packing.left_behind:
        forgettings = left[form.TOMBSTONES] + left[form.PERIODS]
        parts = ((forgettings, "forgetting"), (left.total() - forgettings, "session record"))
        missing = " and ".join(counted(count, name, f"{name}s") for count, name in parts if count)
        warn(f"The export lacks {missing}: they travel on the lines of memories, and there are too few of those.")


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

    with Staged(folders.data) as staged:
        memory = open_memory(folders, here)
        team_of = functools.cache(memory.team_of)
        with_sessions_left_out: set[str] = set()
        for kind, row in _rows_in(file, project_for):
            if kind in _OF_A_PROJECT and team_of(row["project"]):
                with_sessions_left_out.add(row["project"])
            else:
                staged.add(kind, _taken_in(row, checkouts_of))
        counts: Counter[str] = Counter()
        imported_projects: set[str] = set()
        for batch in staged.batches(_MEMORIES, _BATCH):
            counts.update(memory.put(batch, even_if_forgotten=forgotten_too), read=len(batch))
            imported_projects.update(episode["project"] for episode in batch)
        with stores.local(folders) as local:
            Unpacking(local, staged, even_if_forgotten=forgotten_too).run()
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
    for name in sorted(with_sessions_left_out):
        say(f"The traces and ratings of {name} were left out: a team's server takes only the memories from a file.")


def _taken_in(row: form.Row, checkouts_of: Callable[[str], tuple[str, ...]]) -> form.Row:
    """Add a local checkout to another machine's row, so that it follows a rename here."""
    theirs = row.get("checkout", "").split()
    ours = checkouts_of(row["project"]) if theirs and row["project"] else ()
    if ours and not set(theirs) & set(ours):
        return {**row, "checkout": " ".join([*theirs[-10:], ours[0]])}
    return row


def _rows_in(file: str, project_for: Callable[[str], str]) -> Iterator[tuple[str, form.Row]]:
    """Yield a file's memories and what rides on them. Raise at the end if a line is bad, or sooner if many are."""

    def parse(record: form.Row) -> list[tuple[str, form.Row]]:
        episode = jsonl.episode_of(record, project_for)
        return [(_MEMORIES, dict(episode)), *form.rows_on(record, episode)]

    problems: list[str] = []
    try:
        with open(sys.stdin.fileno() if file == "-" else file, encoding="utf-8-sig", closefd=file != "-") as source:
            for found in jsonl.read_with(source, parse):
                if not isinstance(found, str):
                    yield from found
                    continue
                problems.append(f"{file}, {found}")
                if len(problems) == _PROBLEMS_SHOWN:
                    break
    except UnicodeDecodeError as error:
        raise MemstoreError(f"{file} is not UTF-8 text. Save it as UTF-8, then import it again.") from error
    if problems:
        raise MemstoreError("\n".join(["Nothing was imported. Correct the file, then import it again.", *problems]))
