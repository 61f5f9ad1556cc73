"""`memstore project`."""

import os
from typing import Annotated

import typer

from setup_cli.addons.sync import syncing
from setup_cli.base import paths, projects
from setup_cli.base.contexts import LOCAL, Contexts
from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.base.projects import names
from setup_cli.base.projects.checkouts import Checkouts
from setup_cli.base.text import counted, one_line
from setup_cli.cli.memory.display import say_briefly
from setup_cli.cli.memory.first_steps import open_memory, prepare_here
from setup_cli.cli.options import AsJson, Yes
from setup_cli.cli.terminal import confirm_or_exit, say, short_path, show, show_json, succeed, warn
from setup_cli.memory import episodes
from setup_cli.memory.model import GENERAL, ME, Selection
from setup_cli.service import queue

app = typer.Typer()

_SHOWN = 5


@app.command("list")
def list_projects(as_json: AsJson = False) -> None:
    """Show the projects that have memories. A * marks this one."""
    folders = paths.locate()
    here = projects.here(folders)
    topics = [topic for topic in open_memory(folders, here).topics() if topic["active_at"]]
    checkouts = Checkouts(folders)
    rows = [(topic["name"], topic["active_at"], _folders_of(checkouts, topic["name"])) for topic in topics]
    if as_json:
        listed = [{"name": name, "active_at": at, "folders": places} for name, at, places in rows]
        show_json({"current": here.name, "projects": listed})
        return
    for name, at, places in rows:
        where = ", ".join(short_path(place) for place in places if place != name) if places else "no checkout here"
        show("* " if name == here.name else "  ", (at[:10], "dim"), f"  {name}", (where and f"  {where}", "dim"))
    if not rows:
        say("No project has memories yet.")


@app.command()
def merge(
    project: Annotated[str, typer.Argument(metavar="PROJECT", help="A name from the list, a remote or a folder.")],
    into: Annotated[str, typer.Argument(metavar="[INTO]", help="Default: this project.")] = ".",
    yes: Yes = False,
) -> None:
    """Make a project part of another, after a preview.

    It is for what memstore cannot know: a fork, or a folder from another machine.
    """
    folders, here = prepare_here()
    queue.catch_up(folders)
    memory = open_memory(folders, here)
    listed = {topic["name"] for topic in memory.topics()} | {projects.NONE.name}
    old, new = (_name(folders, given, listed) for given in (project, into))
    if old == new:
        raise UsageError(f"Both are {old}. `memstore project list` shows the others.")
    checkouts, selection = Checkouts(folders), Selection(projects=[old])
    moving, is_a_merge = list(checkouts.named(old)), new in listed or bool(checkouts.named(new))
    if not ((count := memory.count(selection)) or moving):
        raise MemstoreError(f"There is no project {old}. `memstore project list` shows them.")

    say((f"{counted(count, 'memory', 'memories')} of {old} will belong to {new}.", "bold"))
    for episode in memory.newest(selection, _SHOWN):
        if episode["audience"] == ME:
            say_briefly(episode)
    _say_where_it_leads(folders, checkouts, old, new)
    if is_a_merge and (kept_out := [name for name in (old, new) if syncing.is_kept_out(folders, name)]):
        warn(f"{kept_out[0]} is kept out of sync, so all of {new} will be. `memstore sync include` sends it.")
    if not yes:
        confirm_or_exit("Merge them?" if is_a_merge else "Rename it?", default=False)

    checkouts = Checkouts(folders)  # Hooks have gone on writing it.
    for key in moving:
        checkouts.rename(key, new)
    checkouts.save()
    if not moving:
        syncing.link_projects(folders, old, new)
    queue.catch_up(folders)
    memory = open_memory(folders, projects.at(folders, os.getcwd()))
    memory.move({"projects": [old], "into": new, "checkout": "", "sessions": [], "ids": []})
    succeed(f"{old} is now {'part of ' if is_a_merge else ''}{new}.")


@app.command()
def rename(name: Annotated[str, typer.Argument(metavar="NAME", help="Its new name.")], yes: Yes = False) -> None:
    """Give this project another name, after a preview."""
    merge(".", name, yes)


def _say_where_it_leads(folders: paths.Folders, checkouts: Checkouts, old: str, new: str) -> None:
    """Say which folders and contexts would change. Alters `checkouts` without saving."""
    before, places = Contexts(folders).name_of(projects.of(checkouts, old)), _folders_of(checkouts, old)
    joined_before = Contexts(folders).name_of(projects.of(checkouts, new)) if checkouts.named(new) else None
    for key in checkouts.named(old):
        checkouts.rename(key, new)
    after = Contexts(folders).name_of(projects.of(checkouts, new))
    for place in places:
        say(f"{short_path(place)} will use that name until its remote changes.")
    if changed := {before if places else None, joined_before} - {after, None}:
        warn(f"What is new will go to {after}, and no longer to {' or '.join(map(str, changed))}.")
    if before not in (LOCAL, after):
        warn(f"What {before} holds stays there, under the old name.")


def _name(folders: paths.Folders, given: str, listed: set[str]) -> str:
    """Resolve a project's name. A listed one is kept as it is: it may be another system's path."""
    if given in listed:
        return given
    if os.path.isdir(given) and (os.path.isabs(given) or given.startswith(".")):
        return projects.at(folders, given).name
    name = projects.named(folders, one_line(episodes.indexable(episodes.clean(given, "name"), "name"))).name
    if not name or name == GENERAL or names.split(name)[0]:
        raise UsageError(f"{given!r} cannot be a project's name. Choose another.")
    return name


def _folders_of(checkouts: Checkouts, name: str) -> list[str]:
    return [
        each["path"] for each in checkouts.named(name).values() if not each["is_gone"] and os.path.isdir(each["path"])
    ]
