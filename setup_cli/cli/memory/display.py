"""Prints memories and tasks."""

from typing import Any

from setup_cli.base.text import condensed, one_line, shorten
from setup_cli.cli.terminal import say, show, show_wrapped
from setup_cli.memory.model import GENERAL, TEAM
from setup_cli.memory.types import Episode


def show_memories(found: list[Episode], *, with_project: bool) -> None:
    for episode in found:
        show_wrapped(f"{episode['id']}  ", _facts(episode, with_project=with_project), style="dim")
        for line in shorten(episode["text"], 600).splitlines():
            show_wrapped("  ", line)
        if later := episode.get("followed_by"):
            show_wrapped("  ", one_line(later), style="yellow")
        if stale := episode.get("stale"):
            show_wrapped("  Stale: ", one_line(stale), style="yellow")


def say_briefly(episode: Episode) -> None:
    say(
        "\n".join(
            [f"{episode['id']}  {_facts(episode, with_project=True)}", *indented(condensed(episode["text"], 200))]
        )
    )


def show_tasks(tasks: list[dict[str, Any]]) -> None:
    for task in tasks:
        facts = "  ".join([task["id"], task["created_at"][:10], task["slug"], ", ".join(task["projects"])])
        show(f"{task['status']:<8} {task['title']}\n", (f"{'':<8} {facts}".rstrip(), "dim"))


def indented(text: str) -> list[str]:
    return [f"  {line}" for line in text.splitlines()]


def _facts(episode: Episode, *, with_project: bool) -> str:
    kind = f"team {episode['kind']}" if episode["audience"] == TEAM else episode["kind"]
    facts = [episode["created_at"][:10], kind, f"from {episode['source']}"]
    if with_project or episode["project"] == GENERAL:
        facts.append(episode["project"])
    if folder := episode.get("applies_in"):
        facts.append(f"only in {folder}")
    if newer := episode.get("replaced_by"):
        facts.append(f"replaced by {newer}")
    if episode["session"]:
        facts.append(f"session {episode['session']}")
    return "  ".join(facts)
