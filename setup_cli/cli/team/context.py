"""`memstore context`."""

import os
from typing import Annotated

import typer

from setup_cli.auth import coverage
from setup_cli.backends.reme import NO_PROJECTS
from setup_cli.base import paths, projects
from setup_cli.base.contexts import LOCAL, REME, Contexts, Joined, Reme, Team, is_signed_in
from setup_cli.base.errors import MemstoreError
from setup_cli.cli import terminal
from setup_cli.cli.options import AsJson
from setup_cli.cli.team.project_choice import describe

app = typer.Typer()


@app.command("list")
def list_contexts(as_json: AsJson = False) -> None:
    """Show the contexts. A * marks this project's."""
    folders = paths.locate()
    contexts = Contexts(folders)
    current = contexts.name_of(projects.here(folders))
    remes = [contexts.reme] if contexts.reme else []
    kept_local = [name for name, choice in contexts.chosen.items() if choice == LOCAL]
    if as_json:
        teams = [
            {"name": team.name, "server": team.server, "org": team.org, "email": team.email}
            | {"signed_in": is_signed_in(folders, team), "projects": coverage.of(contexts, team)}
            for team in contexts.teams
        ]
        teams += [{"name": reme.name, "server": reme.server, "projects": coverage.of(contexts, reme)} for reme in remes]
        terminal.show_json({"current": current, "contexts": [{"name": LOCAL, "projects": kept_local}, *teams]})
        return
    rest = "every other project" if contexts.joined else "all projects"
    rows = {LOCAL: (", ".join([*map(terminal.short_path, kept_local), rest]), "")}
    for team in contexts.teams:
        rows[team.name] = (describe(contexts, team), team.email if is_signed_in(folders, team) else "signed out")
    rows |= {reme.name: (describe(contexts, reme), "no sign-in") for reme in remes}
    width = max(map(len, rows)) + 2
    for name, (covered, who) in rows.items():
        terminal.show(
            "* " if name == current else "  ", (name.ljust(width), "bold"), covered, (who and f"  ({who})", "dim")
        )


@app.command()
def use(
    name: Annotated[str, typer.Argument(metavar="NAME", help="An org, a name from the list, reme or local.")],
) -> None:
    """Choose this project's context."""
    from setup_cli.backends.team import sending
    from setup_cli.service import queue

    folders = paths.locate()
    team = _named(folders, name)
    paths.prepare(folders)
    project = projects.at(folders, os.getcwd())
    if not projects.named(folders, os.getcwd()).is_settled:
        queue.catch_up(folders)  # A pending rename must first move the earlier choices.
    contexts, choice = Contexts(folders), team.name if team else LOCAL
    is_a_change = contexts.name_of(project) != choice
    contexts.choose(project, choice)
    contexts.save(is_a_change=is_a_change)
    terminal.succeed(f"{terminal.short_path(project.name)} now uses {choice}.")
    if isinstance(team, Reme):
        terminal.say(f"  Its earlier memories stay where they are. {NO_PROJECTS}")
        return
    terminal.say("  Its earlier memories stay where they are; `export` and `import` carry them over.")
    if team:
        try:
            sending.refresh(folders, team, project)
        except MemstoreError as error:
            terminal.warn(f"The team's memories could not be fetched yet: {error}")


@app.command()
def remove(
    name: Annotated[str, typer.Argument(metavar="NAME", help="An org, or a name from the list.")],
    discard_unsent: Annotated[
        bool, typer.Option("--discard-unsent", help="Leave even if work cannot be sent, and delete that work.")
    ] = False,
) -> None:
    """Leave a team, or ReMe, on this machine. Its projects become local."""
    from setup_cli.service import leave

    folders = paths.locate()
    if not (team := _named(folders, name)):
        raise MemstoreError("The local context cannot be removed. `memstore context list` shows the teams.")
    leave.leave(folders, team, terminal, discard_unsent=discard_unsent)


def _named(folders: paths.Folders, name: str) -> Joined | None:
    contexts, name = Contexts(folders), name.strip().lower()
    if name == LOCAL:
        return None
    short_names = {each: each.org if isinstance(each, Team) else REME for each in contexts.joined}
    meant = [each for each, short in short_names.items() if name.rpartition("://")[2] in (each.name.lower(), short)]
    if len(meant) == 1:
        return meant[0]
    if meant:
        raise MemstoreError(f"{name} could be {' or '.join(team.name for team in meant)}. Give the whole name.")
    names = ", ".join([LOCAL, *(team.name for team in short_names)])
    raise MemstoreError(f"There is no context {name}. Choose from {names}, or add one with `memstore join SERVER`.")
