"""`memstore brief`."""

from typing import Annotated

import typer

from setup_cli.base import paths
from setup_cli.base.errors import UsageError
from setup_cli.base.text import condensed, one_line
from setup_cli.cli.memory.display import text_of
from setup_cli.cli.memory.first_steps import open_caught_up
from setup_cli.cli.options import AsJson
from setup_cli.cli.terminal import say, show, show_json, show_wrapped, warn
from setup_cli.memory import briefs
from setup_cli.memory.llm import embedded
from setup_cli.memory.model import TEAM
from setup_cli.memory.types import Brief, Topic


def brief(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="A project or a subject; . is this project.")
    ] = None,
    refresh: Annotated[bool, typer.Option("--refresh", help="Have the model summarise it again.")] = False,
    as_json: AsJson = False,
) -> None:
    """Say where a subject stands, with sources. With no name, list the subjects."""
    if refresh and not name:
        raise UsageError("Name the brief to refresh, such as: memstore brief . --refresh")
    memory, here = open_caught_up(to_write=False)
    if not name:
        _list(memory.topics(), as_json)
        return
    names = briefs.names_meant(memory, name, here)
    found = memory.brief(names, refresh=refresh)
    if refresh and found["summary_is_queued"]:
        for problem in embedded.summarise_now(paths.locate(), names):
            warn(problem)
        found = memory.brief(names, refresh=False)
    if as_json:
        show_json(found)
    else:
        _show(found)


def _list(topics: list[Topic], as_json: bool) -> None:
    if as_json:
        show_json({"briefs": topics})
        return
    if not topics:
        say("There is nothing to brief yet.")
    for topic in topics:
        show(one_line(topic["name"]), (f"  {one_line(topic['about']) or topic['active_at'][:10]}", "dim"))


def _show(found: Brief) -> None:
    if not found["sections"]:
        say(f"Memory has nothing on {found['name']} yet.")
        return
    show((found["name"], "bold"))
    if found["summary"]:
        show((f"\nSummary, by a model on {found['summarised_at'][:10]}", "bold"))
    for point in found["summary"]:
        show_wrapped("- ", point["text"], f" (from {', '.join(point['sources'])})")
    for heading, episodes in found["sections"].items():
        show((f"\n{heading}", "bold"))
        for episode in episodes:
            source = ("team, " if episode["audience"] == TEAM else "") + condensed(episode["source"], 80)
            origin = f" ({episode['created_at'][:10]}, {source}, {episode['id']})"
            show_wrapped("- ", condensed(text_of(episode), 300), origin)
    if found["summary_is_queued"]:
        say("A model's summary is queued.")
