"""`memstore show`."""

from typing import Annotated

from setup_cli import hosts
from setup_cli.base import clock
from setup_cli.base.text import condensed, counted
from setup_cli.cli.memory.display import local_time, standing
from setup_cli.cli.memory.first_steps import open_caught_up
from setup_cli.cli.memory.id_arguments import memory_argument
from setup_cli.cli.options import AsJson
from setup_cli.cli.terminal import show, show_json, show_wrapped
from setup_cli.memory import notes
from setup_cli.memory.model import AGENT, GENERAL, PERSON, SCRIPT, TEAM, own_kind
from setup_cli.memory.types import Episode
from setup_cli.service import details, ids
from setup_cli.service.details import Details

_SPEAKERS = {PERSON: "You said it", AGENT: "An agent stored it", SCRIPT: "A script said it"}


def show_memory(memory_id: Annotated[str, memory_argument()], as_json: AsJson = False) -> None:
    memory, _ = open_caught_up(to_write=False)
    found = details.of(memory, ids.memory_named(memory, memory_id))
    if as_json:
        show_json({**found["memory"], **{name: value for name, value in found.items() if name != "memory"}})
        return
    for line in found["memory"]["text"].splitlines():
        show_wrapped("", line)
    show()
    for label, value in _facts(found):
        if value:
            show_wrapped(f"{label:<12}", value)


def _facts(found: Details) -> list[tuple[str, str]]:
    memory, turn, successor, recalled = found["memory"], found["said_in_turn"], found["successor"], found["recalled"]
    scope = "every project" if memory["project"] == GENERAL else memory["project"]
    last = f". Last: {clock.age(recalled['last_at'])}" if recalled["last_at"] else ""
    is_changed = memory.get("changed_at", "") > memory["created_at"]
    return [
        ("Id", memory["id"]),
        ("Kind", own_kind(memory) + (", shared with the team" if memory["audience"] == TEAM else "")),
        ("State", " ".join(standing(memory))),
        ("Applies in", scope + (f", only in {memory['applies_in']}" if memory.get("applies_in") else "")),
        ("Origin", _origin(memory)),
        (
            "Created",
            f"{local_time(memory['created_at'])} ({clock.age(memory['created_at'])})" if memory["created_at"] else "",
        ),
        ("Changed", local_time(memory["changed_at"]) if is_changed else ""),
        ("Session", memory["session"]),
        ("Prompt", f"{turn['id']}  {condensed(notes.asked(turn['text']), 200)}" if turn else ""),
        ("Recalled", f"{counted(recalled['times'], 'time')} in the last {recalled['days']} days{last}"),
        ("Replaced by", _brief(successor) if successor else ""),
        *(("Replaces", _brief(older)) for older in found["replaces"]),
        *(("Was", f"{_brief(older)} (until {local_time(older['changed_at'])})") for older in found["history"]),
    ]


def _origin(memory: Episode) -> str:
    places = [f"{name} {value}" for name in ("branch", "worktree", "folder") if (value := memory.get(name))]
    agent = hosts.title_of(memory.get("agent", ""))
    speaker = "" if memory["audience"] == TEAM else _SPEAKERS.get(memory.get("speaker", ""), "")
    source = "" if hosts.title_of(memory["source"]) == agent else f"from {memory['source']}"
    return ", ".join(filter(None, [speaker, agent and f"in {agent}", source, *places]))


def _brief(memory: Episode) -> str:
    return f"{memory['id']}  {condensed(memory['text'], 600)}"
