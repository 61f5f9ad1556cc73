"""`memstore why`."""

import os
from typing import Annotated

import typer

from setup_cli import hosts
from setup_cli.backends.types import RoutedMemory
from setup_cli.base import clock, paths, settings
from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.base.projects import Project
from setup_cli.base.text import condensed, storable
from setup_cli.cli.memory.display import local_time, session_facts, standing, text_of
from setup_cli.cli.memory.first_steps import open_caught_up, typed_or_piped
from setup_cli.cli.memory.id_arguments import session_option
from setup_cli.cli.options import AsJson
from setup_cli.cli.terminal import say, show, show_json, show_wrapped
from setup_cli.hosts import events
from setup_cli.memory.model import CONVERSATION, Selection, own_kind, said_at
from setup_cli.memory.types import Session
from setup_cli.service import ids, timeline, trial
from setup_cli.service.timeline import Entry, Step
from setup_cli.state import pauses

_MOST_LOOKED_AT = 20
_HOW_TO_CORRECT = (
    "`memstore show ID` prints one in full, `memstore edit ID` corrects it, and `memstore forget ID` erases it."
)


def why(
    words: Annotated[list[str] | None, typer.Argument(metavar="[PROMPT]", help="Try this prompt instead.")] = None,
    session: Annotated[str | None, session_option("Another conversation than this project's last.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what the last conversation was told and what was kept from it, prompt by prompt.

    With a prompt, show what a new conversation would be told for it, and what just missed. That records nothing.
    """
    if words and session:
        raise UsageError("Give either a prompt or --session.")
    memory, here = open_caught_up(to_write=False)
    if words:
        _try(memory, here, storable(typed_or_piped(words)).strip(), as_json=as_json)
        return
    found = _named(memory, session) if session else _last(memory, here)
    steps = timeline.of(memory, found["session"]) if found else []
    if as_json:
        show_json({"session": found and found["session"], "steps": steps})
        return
    if found:
        show((found["subject"] or "Nothing has been said yet", "bold"))
        show((session_facts(found), "dim"))
        _show_steps(steps)
    else:
        say('No conversation here has been recorded yet. `memstore why "PROMPT"` shows what one would be told.')
    folders = paths.locate()
    if pauses.Pauses(folders).is_paused(here.pause_names) or not settings.load_for_host(folders).capture:
        say("Capture is off here, so what conversations are told now is not recorded.")


def _named(memory: RoutedMemory, given: str) -> Session:
    selection = Selection(session=ids.of_session(memory, given))
    if found := next(iter(memory.sessions(selection, 1)), None) or _of_last_turn(memory, selection):
        return found
    raise MemstoreError(f"There is no session {given}. `memstore sessions` lists them.")


def _last(memory: RoutedMemory, here: Project) -> Session | None:
    """In an agent's shell, its own. Otherwise the latest in which anything was said or told."""
    latest = memory.sessions(Selection(projects=here.names), _MOST_LOOKED_AT)
    latest.sort(key=lambda each: each["session"] != hosts.surrounding_session(os.environ))
    for each in latest:
        if each["turns"] or any(told["id"] for told in memory.recalls(Selection(session=each["session"]), 2)):
            return each
    return next(iter(latest), None) or _of_last_turn(memory, Selection(projects=here.names))


def _of_last_turn(memory: RoutedMemory, selection: Selection) -> Session | None:
    """An import brings turns and no sessions, and so does a team's local copy."""
    for turn in (each for each in memory.newest(selection.but(kinds=[CONVERSATION]), 1) if each["session"]):
        return timeline.session_of(turn)
    return None


def _try(memory: RoutedMemory, here: Project, prompt: str, *, as_json: bool) -> None:
    if not prompt:
        raise UsageError("The prompt is empty. Leave it out to see the last conversation.")
    used = [each["source"] for each in memory.sessions(Selection(projects=here.names), 1)]
    host = next((each for each in hosts.having("events") if each.name in used), hosts.HOSTS[0])
    found = trial.of(paths.locate(), host, prompt)
    if as_json:
        show_json({"agent": host.name, **found})
        return
    show((f"A new conversation in {host.title}", "bold"))
    _show_steps(found["steps"], found["missed"])


def _show_steps(steps: list[Step], missed: list[Entry] | None = None) -> None:
    for step in steps:
        show()
        is_start = step["event"] == events.START
        title = "The opening" if is_start else f"> {condensed(step['prompt'], 300) or '(not kept)'}"
        cost = f"  {step['size']:,} characters" if step["size"] else ""
        show_wrapped("", title, f"  {local_time(step['at'])}{cost}" if missed is None else cost, style="bold")
        if not step["told"]:
            show((f"  {timeline.why_none_told(step)}", "dim"))
        for label, entries in (("told", step["told"]), ("kept", step["kept"])):
            for entry in entries:
                _show_entry(label, entry)
    if missed:
        show()
        show(("Just missed", "bold"))
    for entry in missed or ():
        _show_entry("not ", entry)
    if missed or any(step["told"] or step["kept"] for step in steps):
        say()
        say((_HOW_TO_CORRECT, "dim"))


def _show_entry(label: str, entry: Entry) -> None:
    lead, memory = f"  {label} {entry['id']}  ", entry.get("memory")
    if not memory:
        show_wrapped(lead, f"{entry['reason']} It is not in the store.", style="dim")
    elif label == "kept" and own_kind(memory) == CONVERSATION:
        show_wrapped(lead, " ".join([entry["reason"], *standing(memory)]), style="dim")
    else:
        show_wrapped(lead, condensed(text_of(memory), 200))
        facts = f"{own_kind(memory).capitalize()}, {clock.age(said_at(memory))}. {entry['reason']}"
        show_wrapped(" " * len(lead), " ".join([facts, *standing(memory)]), style="dim")
