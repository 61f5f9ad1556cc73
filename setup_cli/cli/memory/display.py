"""Prints memories and tasks."""

from typing import Any

from setup_cli import hosts
from setup_cli.base import clock, dates
from setup_cli.base.text import condensed, counted, one_line, shorten
from setup_cli.cli.terminal import say, show, show_wrapped
from setup_cli.memory import notes
from setup_cli.memory.model import CONVERSATION, GENERAL, PROPOSED, TEAM, WRONG, own_kind
from setup_cli.memory.types import Episode, Session


def show_memories(found: list[Episode], *, with_project: bool) -> None:
    for episode in found:
        show_wrapped(f"{episode['id']}  ", _facts(episode, with_project=with_project), style="dim")
        for line in shorten(text_of(episode), 600).splitlines():
            show_wrapped("  ", line)
        if later := episode.get("followed_by"):
            show_wrapped("  ", one_line(later), style="yellow")
        if stale := episode.get("stale"):
            show_wrapped("  Stale: ", one_line(stale), style="yellow")


def text_of(memory: Episode) -> str:
    return notes.readable(memory["text"]) if own_kind(memory) == CONVERSATION else memory["text"]


def standing(memory: Episode) -> list[str]:
    """What has happened to it since it was kept, in sentences."""
    facts = (
        (memory.get("pinned"), "Pinned."),
        (memory.get("marked") == WRONG, "Marked wrong, so it is not recalled."),
        (memory.get("marked") == PROPOSED, "It waits for an admin, and is yours alone until then."),
        (memory.get("version_of"), "An earlier text."),
        (memory.get("replaced_by") and not memory.get("version_of"), "Since replaced."),
        (
            memory.get("edited_at") and not memory.get("version_of"),
            f"Revised {clock.age(memory.get('edited_at', ''))}.",
        ),
        (memory.get("stale"), f"Stale: {memory.get('stale')}"),
    )
    return [sentence for holds, sentence in facts if holds]


def session_facts(session: Session) -> str:
    facts = [session["session"], hosts.title_of(session["source"]), session["branch"], clock.age(session["active_at"])]
    facts += [
        counted(session["turns"], "turn") if session["turns"] else "",
        "ended" if session["has_ended"] else "open",
    ]
    if session["reward"]:
        facts.append(f"rated {'good' if session['reward'] > 0 else 'bad'}")
    if session["advice"]:
        facts.append(f"given {counted(len(session['advice']), 'piece')} of advice")
    return "  ".join(filter(None, facts))


def local_time(moment: str) -> str:
    return f"{dates.local(moment):%Y-%m-%d %H:%M}"


def say_briefly(episode: Episode) -> None:
    say(
        "\n".join(
            [f"{episode['id']}  {_facts(episode, with_project=True)}", *indented(condensed(text_of(episode), 200))]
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
        facts.append(f"{'an earlier text of' if episode.get('version_of') else 'replaced by'} {newer}")
    facts += filter(
        None, ["pinned" * bool(episode.get("pinned")), episode.get("marked") and f"marked {episode['marked']}"]
    )
    if episode["session"]:
        facts.append(f"session {episode['session']}")
    return "  ".join(facts)
