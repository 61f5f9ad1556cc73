"""`memstore remember`, `search` and `list`."""

from typing import Annotated, Any

import typer

from setup_cli.backends.contract import RoutedMemory
from setup_cli.base import paths, projects
from setup_cli.base.errors import UsageError
from setup_cli.base.text import one_line, shorten, storable
from setup_cli.cli.memory.display import show_memories, show_tasks
from setup_cli.cli.memory.first_steps import limits_of_this_shell, open_memory, prepare_here, typed_or_piped
from setup_cli.cli.options import AllProjects, AsJson, Limit
from setup_cli.cli.terminal import say, show, show_json, warn
from setup_cli.memory import episodes, lost_store, overview
from setup_cli.memory.model import GENERAL, ME, PERSON, STATED_KINDS, SUGGESTION, TEAM, Selection
from setup_cli.memory.types import Episode
from setup_cli.service.remember import attributed_to_agent
from setup_cli.service.remember import remember as keep

_NOTHING_YET = 'No memories here yet. Talk to an agent, or run: memstore remember "..."'


def remember(
    text: Annotated[
        list[str], typer.Argument(metavar="TEXT", help="What to keep, or a suggestion's id; - reads it from stdin.")
    ],
    general: Annotated[
        bool | None,
        typer.Option(
            "--general/--here",
            help="Recall it in every project, or in this one. Default: this one, except for a correction.",
        ),
    ] = None,
    kind: Annotated[
        str | None, typer.Option("--kind", metavar="KIND", help=f"One of: {', '.join(STATED_KINDS)}.")
    ] = None,
    audience: Annotated[str, typer.Option("--for", metavar="me|team", help="Who may recall it.")] = ME,
    source: Annotated[str | None, typer.Option(metavar="NAME", help="Where it comes from. Default: terminal.")] = None,
    replaces: Annotated[str, typer.Option(metavar="ID", help="The statement that it takes the place of.")] = "",
    as_json: AsJson = False,
) -> None:
    if audience not in (ME, TEAM):
        raise UsageError(f"--for takes me or team, not {audience!r}.")
    if kind is not None and kind not in STATED_KINDS:
        raise UsageError(f"There is no kind {kind!r}. Choose from: {', '.join(STATED_KINDS)}.")
    words = typed_or_piped(text)
    folders, here = prepare_here()
    limits, here = limits_of_this_shell(folders, here)
    memory = open_memory(folders, here)
    origin = {**here.origin(), "speaker": PERSON}
    project, source = GENERAL if general and not limits else here.name, source or ("" if limits else "terminal")
    episode = episodes.statement(words, project, source=source, kind=kind, audience=audience, origin=origin)
    episode = attributed_to_agent(limits, memory, episode) if limits else episode
    kept, remarks = keep(memory, episode, limits, general=general, replaces=replaces)
    warn(*remarks)
    episode, audience = kept["statement"], episode["audience"]
    if as_json:
        show_json({**episode, **({"replaced": kept["replaced"]} if kept["replaced"] else {})})
        return
    team = memory.team_of(here.name if audience == TEAM else episode["project"])
    where = "every project" if episode["project"] == GENERAL else here.name
    folder = f", only in {episode['applies_in']}" if episode.get("applies_in") else ""
    say(f"Remembered as a {episode['kind']} for {where}{folder}.")
    if team:
        say(f"{'Everyone' if audience == TEAM else 'Only you'} in {team.name} will be able to read it.")
    if episodes.ID_PATTERN.fullmatch(words.strip()) and episode["text"] != words.strip():
        say(f"Accepted: {shorten(episode['text'], 300)}")
    elif one_line(episode["text"]) != one_line(words):
        say(f"Secret or private text was left out: {shorten(episode['text'], 300)}")
    for older in kept["replaced"]:
        say(f"It replaces {older['id']}, which comes back if you forget this one: {shorten(older['text'], 300)}")
    show(episode["id"])


def search(
    words: Annotated[list[str] | None, typer.Argument(metavar="[WORDS]", help="What to look for.")] = None,
    limit: Limit = 10,
    all_projects: AllProjects = False,
    as_json: AsJson = False,
) -> None:
    """Search this project's memories and the general ones. With no words, show the index."""
    memory, names = _memory_and_scope(all_projects)
    if not (query := storable(" ".join(words or ()))).strip():
        _show_index(overview.of(memory, names, limit), as_json=as_json, with_project=all_projects)
        return
    found = memory.search(query, names, limit)
    hint = "" if all_projects else " Try --all-projects."
    _report(found, as_json=as_json, with_project=all_projects, if_none=f"Nothing matches.{hint}")


def list_memories(
    limit: Limit = 20,
    kind: Annotated[
        str | None, typer.Option("--kind", metavar="KIND", help="Only this kind, such as preference or suggestion.")
    ] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Only this conversation.")] = None,
    all_projects: AllProjects = False,
    as_json: AsJson = False,
) -> None:
    memory, names = _memory_and_scope(all_projects or session is not None)
    found = memory.newest(Selection(projects=names, session=session, kinds=[kind] if kind else None), limit)
    if_none = "No suggestions are waiting." if kind == SUGGESTION else _NOTHING_YET
    _report(found, as_json=as_json, with_project=all_projects, if_none=if_none)
    if kind == SUGGESTION and found and not as_json:
        say("`memstore remember ID` makes a rule of one, and `memstore forget ID` drops it.")


def _memory_and_scope(all_projects: bool) -> tuple[RoutedMemory, tuple[str, ...] | None]:
    folders = paths.locate()
    if lost_store.is_gone(folders):
        warn("The store that held your memories has been emptied or deleted. Run `memstore doctor`.")
    here = projects.here(folders)
    return open_memory(folders, here), None if all_projects else (*here.read_names, GENERAL)


def _show_index(found: dict[str, Any], *, as_json: bool, with_project: bool) -> None:
    if as_json:
        show_json(found)
        return
    if found["projects"]:
        show(("Projects:", "bold"))
    for topic in found["projects"]:
        show((topic["active_at"][:10], "dim"), f"  {topic['name']}")
    if found["tasks"]:
        show(("Open tasks:", "bold"))
        show_tasks(found["tasks"])
    if found["results"]:
        show(("Newest:" if with_project else "Newest here:", "bold"))
    _report(found["results"], as_json=False, with_project=with_project, if_none=_NOTHING_YET)


def _report(found: list[Episode], *, as_json: bool, with_project: bool, if_none: str) -> None:
    if as_json:
        show_json({"results": found})
    elif not found:
        say(if_none)
    else:
        show_memories(found, with_project=with_project)
