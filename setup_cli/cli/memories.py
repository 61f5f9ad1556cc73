"""remember, search and list."""

from __future__ import annotations

import functools
import os
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from setup_cli import paths, projects
from setup_cli.cli.terminal import say, show, show_json
from setup_cli.errors import UsageError
from setup_cli.memory import episodes
from setup_cli.memory.model import GENERAL, ME, STATED_KINDS, TEAM, Selection
from setup_cli.memory.router import Router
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
    folders = paths.locate()
    words = sys.stdin.read(episodes.MAX_TEXT + 1) if text == ["-"] else " ".join(text)
    paths.prepare(folders)
    here = projects.at(folders, os.getcwd())
    episode = episodes.statement(words, GENERAL if general else here.name, source=source, kind=kind, audience=audience)
    memory = open_memory(folders, here)
    memory.remember(episode)
    if as_json:
        show_json(episode)
        return
    team = memory.team_of(here.name if audience == TEAM else episode["project"])
    readers = (
        "" if not team else f" {'Everyone' if audience == TEAM else 'Only you'} in {team.name} will be able to read it."
    )
    say(f"Remembered as a {episode['kind']} for {'every project' if general else here.name}.{readers}")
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
    memory, names = _memory_and_scope(all_projects)
    found = memory.search(storable(" ".join(words)), names, limit)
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
    memory, names = _memory_and_scope(all_projects or session is not None)
    found = memory.newest(Selection(projects=names, session=session, kinds=[kind] if kind else None), limit)
    if_none = 'No memories here yet. Talk to an agent, or run: memstore remember "..."'
    _report(found, as_json=as_json, with_project=all_projects, if_none=if_none)


def describe(episode: Episode, *, with_project: bool) -> list[str]:
    """A line of facts, then the text."""
    facts = [
        episode["id"],
        episode["created_at"][:10],
        f"team {episode['kind']}" if episode["audience"] == TEAM else episode["kind"],
        f"from {episode['source']}",
    ]
    if with_project or episode["project"] == GENERAL:
        facts.append(episode["project"])
    if episode["session"]:
        facts.append(f"session {episode['session']}")
    return ["  ".join(facts), *(f"  {line}" for line in shorten(episode["text"], 600).splitlines())]


def open_memory(folders: paths.Folders, here: projects.Project) -> Router:
    @functools.cache  # Once is enough for each notice.
    def warn(notice: str) -> None:
        say(("! ", "yellow"), notice)

    return Router(folders, here, warn)


def _memory_and_scope(all_projects: bool) -> tuple[Router, tuple[str, ...] | None]:
    folders = paths.locate()
    here = projects.at(folders, os.getcwd(), remember=False)
    return open_memory(folders, here), None if all_projects else (*here.names, GENERAL)


def _report(found: list[Episode], *, as_json: bool, with_project: bool, if_none: str) -> None:
    if as_json:
        show_json({"results": found})
    elif not found:
        say(if_none)
    else:
        for episode in found:
            facts, *lines = describe(episode, with_project=with_project)
            show((facts, "dim"), "\n", "\n".join(lines))
