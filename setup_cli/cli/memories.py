"""remember, search and list."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from setup_cli import paths, projects
from setup_cli.cli.terminal import say, show, show_json
from setup_cli.errors import MemstoreError, UsageError
from setup_cli.memory import episodes, stores
from setup_cli.memory.model import GENERAL, ME, STATED_KINDS, TEAM, Selection
from setup_cli.text import shorten, storable

if TYPE_CHECKING:
    from setup_cli.memory.model import Episode

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
AllProjects = Annotated[bool, typer.Option("--all-projects", help="Cover every project, not only this one.")]
Limit = Annotated[int, typer.Option("--limit", "-n", min=1, max=10_000, metavar="N", help="The most to show.")]


def remember(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="What to keep; - reads it from stdin.")],
    general: Annotated[bool, typer.Option("--general", help="Recall it in every project.")] = False,
    kind: Annotated[str | None, typer.Option(help=f"One of: {', '.join(STATED_KINDS)}.")] = None,
    audience: Annotated[str, typer.Option("--for", metavar="me|team", help="Who may recall it.")] = ME,
    source: Annotated[str, typer.Option(help="Where it comes from.")] = "terminal",
    as_json: AsJson = False,
) -> None:
    """Keep something for every agent to recall."""
    if audience not in (ME, TEAM):
        raise UsageError(f"--for takes me or team, not {audience!r}.")
    if kind is not None and kind not in STATED_KINDS:
        raise UsageError(f"There is no kind {kind!r}. Choose from: {', '.join(STATED_KINDS)}.")
    if audience == TEAM:
        raise MemstoreError("This project has no team. Leave out --for to keep it for yourself.")
    folders = paths.locate()
    words = sys.stdin.read(episodes.MAX_TEXT + 1) if text == ["-"] else " ".join(text)
    paths.prepare(folders)
    project = GENERAL if general else projects.at(folders, os.getcwd()).name
    episode = episodes.statement(words, project, source=source, kind=kind)
    with stores.local(folders) as memory:
        memory.put([episode])
    if as_json:
        show_json(episode)
        return
    say(f"Remembered as a {episode['kind']} for {'every project' if general else project}.")
    if episode["text"] != words.strip():
        say(f"Secret or private text was left out: {shorten(episode['text'], 300)}")
    show(episode["id"])


def search(
    words: Annotated[list[str], typer.Argument(metavar="WORDS", help="What to look for.")],
    limit: Limit = 10,
    all_projects: AllProjects = False,
    as_json: AsJson = False,
) -> None:
    """Search this project's memories and the general ones."""
    folders = paths.locate()
    with stores.local(folders, create=False) as memory:
        found = memory.search(storable(" ".join(words)), _scope(folders, all_projects), limit)
    hint = "" if all_projects else " Try --all-projects."
    _report(found, as_json=as_json, with_project=all_projects, if_none=f"Nothing matches.{hint}")


def list_memories(
    limit: Limit = 20,
    kind: Annotated[str | None, typer.Option(help="Only this kind, such as preference or conversation.")] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Only this conversation.")] = None,
    all_projects: AllProjects = False,
    as_json: AsJson = False,
) -> None:
    """Show the newest memories."""
    folders = paths.locate()
    names = _scope(folders, all_projects or session is not None)
    with stores.local(folders, create=False) as memory:
        found = memory.newest(Selection(projects=names, session=session, kinds=[kind] if kind else None), limit)
    if_none = 'No memories here yet. Talk to an agent, or run: memstore remember "..."'
    _report(found, as_json=as_json, with_project=all_projects, if_none=if_none)


def describe(episode: Episode, *, with_project: bool) -> list[str]:
    """A line of facts, then the text."""
    facts = [episode["id"], episode["created_at"][:10], episode["kind"], f"from {episode['source']}"]
    if with_project or episode["project"] == GENERAL:
        facts.append(episode["project"])
    if episode["session"]:
        facts.append(f"session {episode['session']}")
    return ["  ".join(facts), *(f"  {line}" for line in shorten(episode["text"], 600).splitlines())]


def _scope(folders: paths.Folders, all_projects: bool) -> tuple[str, ...] | None:
    return None if all_projects else (*projects.at(folders, os.getcwd(), remember=False).names, GENERAL)


def _report(found: list[Episode], *, as_json: bool, with_project: bool, if_none: str) -> None:
    if as_json:
        show_json({"results": found})
    elif not found:
        say(if_none)
    else:
        for episode in found:
            facts, *lines = describe(episode, with_project=with_project)
            show((facts, "dim"), "\n", "\n".join(lines))
