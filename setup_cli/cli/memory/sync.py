"""`memstore sync`."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Annotated

import typer

from setup_cli.addons.sync import exchange, membership, status, syncing
from setup_cli.addons.sync.membership import Membership
from setup_cli.addons.sync.project_names import ProjectNames
from setup_cli.addons.sync.sealing import Key
from setup_cli.base import paths, projects, user_text
from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.base.locks import LockBusy
from setup_cli.base.paths import Folders
from setup_cli.base.text import counted
from setup_cli.cli import terminal
from setup_cli.cli.memory import sync_screens
from setup_cli.cli.memory.first_steps import prepare_here
from setup_cli.cli.options import AsJson, Yes
from setup_cli.cli.terminal import can_ask, confirm_or_exit, say, say_wrapped, succeed, warn
from setup_cli.memory import stores
from setup_cli.memory.model import GENERAL, Selection
from setup_cli.service import other_machines, queue
from setup_cli.state import spool

app = typer.Typer(help="Share this memory with your other machines, with no server. Alone, it syncs now.")

# Longer than a worker holds it.
_LOCK_SECONDS = 60
_LONGEST_KEY = 1_000

Location = Annotated[str, typer.Argument(metavar="LOCATION", help="A folder that is copied for you, or a git URL.")]
Excluded = Annotated[
    list[str] | None, typer.Option("--exclude", metavar="PROJECT", help="Keep this project out. May be repeated.")
]
Project = Annotated[str, typer.Argument(metavar="[PROJECT]", help="A name, a remote or a folder. Default: this one.")]


@app.callback(invoke_without_command=True)
def sync(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        with _changing() as (folders, _):
            pass
        _sync_and_report(folders)


@app.command()
def init(location: Location, exclude: Excluded = None, yes: Yes = False) -> None:
    """Begin on your first machine. It shows what will go, and prints the key."""
    joined = membership.at(location)
    with _beginning(joined, exclude) as folders:
        if earlier := membership.load(folders):
            raise MemstoreError(f"This machine syncs through {earlier.shown} already. Run `memstore sync off` first.")
        syncing.check_is_free(folders, joined)
        _ask_to_send(folders, joined, yes=yes)
        syncing.begin(folders, joined, key := Key.new(), may_prompt=can_ask())
    say()
    say_wrapped("This is the key. Put it in your password manager now: it is not shown again, and cannot be recovered.")
    terminal.show(key.text)
    say()
    _sync_and_report(folders)
    say_wrapped("On each other machine, run `memstore sync join` with the same location. After that it runs by itself.")


@app.command()
def join(
    location: Location,
    key_stdin: Annotated[bool, typer.Option("--key-stdin", help="Read the key from stdin.")] = False,
    exclude: Excluded = None,
    yes: Yes = False,
) -> None:
    """Join on another machine, with the key that `init` printed."""
    joined = membership.at(location)
    with _beginning(joined, exclude) as folders:
        earlier = membership.load(folders)
        key = syncing.check_key(folders, joined, partial(_given_key, from_stdin=key_stdin))
        if earlier:
            syncing.rejoin(folders, earlier, joined, key, may_prompt=can_ask())
        else:
            _ask_to_send(folders, joined, yes=yes)
            syncing.begin(folders, joined, key, may_prompt=can_ask())
    _sync_and_report(folders)


@app.command("status")
def show_status(as_json: AsJson = False) -> None:
    """Show the location, and when each machine was last heard."""
    sync_screens.show_status(paths.locate(), as_json=as_json)


@app.command()
def exclude(project: Project = ".") -> None:
    """Keep a project on this machine. It also leaves this machine's files at the location."""
    with _changing() as (folders, joined):
        joined.kept_out = sorted({*joined.kept_out, name := _project(folders, project)})
    succeed(f"This machine no longer sends {name}. Other machines keep what they have, and send their own.")
    _sync_and_report(folders)


@app.command()
def include(project: Project = ".") -> None:
    """Send a project that was kept out."""
    with _changing() as (folders, joined):
        names, name = ProjectNames(folders, {}, ()), _project(folders, project, joined.kept_out)
        joined.kept_out = [each for each in joined.kept_out if name not in names.with_all_names({each})]
        if name in ProjectNames(folders, {}, joined.kept_out).kept_out:
            raise MemstoreError(f"{name} is in a folder that is kept out. Include that one: `sync status` lists it.")
    if name in names.of_teams:
        raise MemstoreError(f"{name} stays with its team's server. `memstore context use local` takes it back.")
    succeed(f"This machine sends {name}.")
    _sync_and_report(folders)


@app.command()
def off(
    machine: Annotated[
        str | None, typer.Argument(metavar="[MACHINE]", help="Another machine that is gone for good, by name or id.")
    ] = None,
) -> None:
    """Stop syncing. Every machine keeps its memories."""
    folders = paths.locate()
    if not (machine or os.path.exists(folders.other_machines)):
        say("Sync is off already.")
        return
    with _changing() as (folders, joined):
        pass
    if machine:
        gone = status.other_machine(syncing.look(folders, joined), machine)
        _sync_and_report(folders, dismissed=gone["id"])
        succeed(f"The files of {gone['name']} are removed, and this machine's have its memories.")
        say("It still has the key, so if it syncs again it is back.")
        return
    leave(folders)
    succeed("Sync is off. This machine keeps its memories.")
    say_wrapped(f"Another machine takes over its files at {joined.shown}. After your last one, delete them yourself.")


def leave(folders: Folders) -> None:
    with _locked(folders):
        warn(*syncing.leave(folders, partial(other_machines.take_in, folders), may_prompt=can_ask()))


@contextmanager
def _locked(folders: Folders) -> Iterator[None]:
    spool.will_exchange = True
    with ExitStack() as stack:
        try:
            stack.enter_context(exchange.locked(folders, _LOCK_SECONDS))
        except LockBusy:
            raise MemstoreError("Another `memstore sync` is still running. Let it finish, then try again.") from None
        yield


@contextmanager
def _beginning(joined: Membership, excluded: list[str] | None) -> Iterator[Folders]:
    folders, _ = prepare_here()
    with _locked(folders):
        queue.catch_up(folders)
        chosen = {_project(folders, each) for each in excluded or ()}
        joined.kept_out = sorted({*chosen, *membership.kept_out_before(folders)})
        syncing.use_this_terminal(folders, joined)
        yield folders


@contextmanager
def _changing() -> Iterator[tuple[Folders, Membership]]:
    membership.required(paths.locate())
    folders, _ = prepare_here()
    with _locked(folders):
        queue.catch_up(folders)
        before, joined = membership.required(folders), membership.required(folders)
        syncing.use_this_terminal(folders, joined)
        yield folders, joined
        if joined != before:
            joined.save(folders)


def _sync_and_report(folders: Folders, *, dismissed: str = "") -> None:
    with _locked(folders), terminal.progress_bar("Syncing", None):
        take_in = partial(other_machines.take_in, folders)
        outcome = syncing.run(folders, take_in, may_prompt=can_ask(), dismissed=dismissed)
    if os.path.exists(exchange.wanted_path(folders)):
        spool.start_worker()
    for machine in outcome.status["machines"]:
        if machine["is_waited_for"]:
            warn(f"The files of {machine['name']} have not all arrived. They are read once they have.")
    if refusals := status.refusals(outcome.status):
        raise MemstoreError("\n".join(refusals))
    succeed(f"Synced: {counted(outcome.received, 'change')} received, {outcome.sent:,} sent.")


def _ask_to_send(folders: Folders, joined: Membership, *, yes: bool) -> None:
    if sync_screens.show_what_goes(folders, joined) and can_ask() and not yes:
        confirm_or_exit("Go ahead?", default=True)


def _given_key(*, from_stdin: bool) -> Key:
    if not from_stdin:
        return Key.parse(terminal.secret("The key that `memstore sync init` printed:", flag="--key-stdin"))
    return Key.parse(user_text.from_stdin(_LONGEST_KEY, one_line=True))


def _project(folders: Folders, given: str, known: list[str] | None = None) -> str:
    """A slip in the name must not send the project that was meant to stay."""
    project = projects.at(folders, given) if os.path.isdir(given) else projects.named(folders, given)
    with stores.local(folders, create=False) as local:
        for name in (given, project.name):
            if name != GENERAL and (name in (known or ()) or local.newest(Selection(projects=[name]), 1)):
                return name
    if not project.folders:
        raise UsageError(f"There is no project {given}. Give its folder, or a name from `memstore project list`.")
    return project.name
