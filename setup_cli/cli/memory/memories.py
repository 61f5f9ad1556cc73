"""`memstore remember`, `search` and `list`."""

from typing import Annotated, Any, cast

import typer

from setup_cli.backends.types import RoutedMemory
from setup_cli.base import paths, projects
from setup_cli.base.errors import UsageError
from setup_cli.base.text import counted, one_line, shorten, storable
from setup_cli.cli.memory.display import show_memories, show_tasks
from setup_cli.cli.memory.first_steps import limits_of_this_shell, open_memory, prepare_here, typed_or_piped
from setup_cli.cli.memory.id_arguments import memory_ids, session_option
from setup_cli.cli.options import AllProjects, AsJson, Limit
from setup_cli.cli.terminal import say, show, show_json, warn
from setup_cli.memory import episodes, lost_store, overview
from setup_cli.memory.model import GENERAL, ME, PERSON, PROPOSED, STATED_KINDS, SUGGESTION, TEAM
from setup_cli.memory.statements import scope
from setup_cli.memory.types import Episode, Filter
from setup_cli.service import ids
from setup_cli.service.remember import attributed_to_agent
from setup_cli.service.remember import remember as keep

_NOTHING_YET = 'No memories here yet. Talk to an agent, or run: memstore remember "..."'
_MOST_LISTED = 10_000
_WHOSE = {ME: "yours alone", TEAM: "the team's"}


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
    replaces: Annotated[
        str, typer.Option(metavar="ID", help="The statement that it takes the place of.", autocompletion=memory_ids)
    ] = "",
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
    if not (folder or origin.get("folder")) and scope.is_this_folder(words) and episode["project"] != GENERAL:
        say("This folder is the project's top, so it applies to all of the project.")
    if team and episode.get("marked") == PROPOSED:
        say(f"An admin of {team.name} has to approve it. Until then it is yours alone.")
    elif team:
        say(f"{'Everyone' if audience == TEAM else 'Only you'} in {team.name} will be able to read it.")
    if episodes.MAY_BE_AN_ID.fullmatch(words.strip()) and episode["text"] != words.strip():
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
    audience: Annotated[str | None, typer.Option("--for", metavar="me|team", help="Only yours, or the team's.")] = None,
    session: Annotated[str | None, session_option("Only this conversation.")] = None,
    page: Annotated[int, typer.Option("--page", min=1, metavar="N", help="Older ones, in pages of --limit.")] = 1,
    all_projects: AllProjects = False,
    as_json: AsJson = False,
) -> None:
    if audience not in (None, ME, TEAM):
        raise UsageError(f"--for takes me or team, not {audience!r}.")
    if page * limit > _MOST_LISTED:
        raise UsageError(f"Pages end at {_MOST_LISTED:,} memories. Narrow the list, or use `memstore export`.")
    memory, names = _memory_and_scope(all_projects or session is not None)
    conditions = {
        "kinds": kind and [kind],
        "audience": audience,
        "session": session and ids.of_session(memory, session),
    }
    wanted = cast(Filter, {"projects": names, **{name: value for name, value in conditions.items() if value}})
    found = memory.browse(wanted, page * limit)
    shown, total = found["results"][(page - 1) * limit :], found["total"]
    if as_json:
        show_json({"results": shown, "total": total})
    elif not shown:
        say(
            f"There {'is' if total <= limit else 'are'} only {counted(-(-total // limit), 'page')}."
            if total
            else _why_none(memory, wanted)
        )
    else:
        show_memories(shown, with_project=all_projects)
        if total > page * limit:
            say(f"{(page - 1) * limit + 1:,} to {page * limit:,} of {total:,}. For older ones, add --page {page + 1}.")
        if kind == SUGGESTION:
            say("`memstore remember ID` makes a rule of one, and `memstore forget ID` drops it.")


def _why_none(memory: RoutedMemory, wanted: Filter) -> str:
    if session := wanted.get("session"):
        others = memory.browse({"session": session}, 1)["total"]
        return f"None of the {others:,} of that session fits." if others else f"Nothing is kept of a session {session}."
    if wanted.get("kinds") == [SUGGESTION] and "audience" not in wanted:
        return "No suggestions are waiting."
    here = memory.browse({"projects": wanted["projects"]}, 1)["total"]
    elsewhere = memory.browse({**wanted, "projects": None}, 1)["total"] if wanted["projects"] else 0
    hint = f" Other projects have {elsewhere:,}: add --all-projects." if elsewhere else ""
    if not here:
        return f"No memories here yet.{hint}" if hint else _NOTHING_YET
    if (kind := next(iter(wanted.get("kinds", ())), "")) and kind not in (kinds := memory.facets()["kinds"]):
        hint = f" The kinds that there are: {', '.join(kinds)}."
    what = " and ".join(filter(None, [kind and f"of the kind {kind}", _WHOSE.get(wanted.get("audience", ""))]))
    return f"Of {counted(here, 'memory', 'memories')} here, none is {what}.{hint}"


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
