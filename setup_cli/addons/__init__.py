"""The registry of add-ons: features that hooks, the worker and the service run without knowing them.

An add-on is a folder whose `addon.py` has some of the functions below, with the same arguments. That module is
imported only when one of them is due. One with `opening` is imported by hooks, so it has to be light.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from setup_cli.addons.contract import FilesHolding, Listener, Writers
    from setup_cli.base.paths import Folders
    from setup_cli.base.projects import Project
    from setup_cli.memory.frame import Sections
    from setup_cli.memory.model import Selection
    from setup_cli.memory.types import Memory
    from setup_cli.state.queued_event import Item
    from setup_cli.state.situation import Situation

ADDONS = {
    "memento": ("opening", "on_words", "after_event", "files_holding", "unread_files"),
    "starter": ("after_event", "unread_files"),
    "keeper": ("after_change", "files_holding", "unread_files"),
    "sync": ("after_change", "exchange", "files_holding"),
}
# What users call them, when they ask an agent to import.
WORDS = ("keeper", "memento", "vault")
FROM_KEEPER = "memory-keeper"
# How the source begins of what was imported from another tool.
IMPORT_SOURCES = (FROM_KEEPER,)


def opening(situation: Situation) -> Sections:
    """In a hook: what to add to a conversation's opening."""
    for function in _each("opening"):
        yield from function(situation)


def on_words(folders: Folders, item: Item) -> list[Listener]:
    """In the worker: who listens to this event's prompts and answers. An add-on returns a listener, or None."""
    return [listener for function in _each("on_words") if (listener := function(folders, item))]


def after_event(folders: Folders, writers: Writers, item: Item) -> None:
    """In the worker, once an event's words are stored."""
    for function in _each("after_event"):
        function(folders, writers, item)


def after_change(folders: Folders) -> None:
    """After the embedded store has changed. An add-on logs its own failure, since the change has been made."""
    for function in _each("after_change"):
        function(folders)


def exchange(folders: Folders, take_in: Callable[[], None], seconds: float, *, waits: bool) -> list[str]:
    """Trade changes with the user's other machines within this time, and return what went wrong.

    An add-on calls `take_in` after it has changed the store. Unless it `waits`, it leaves the work to a process that is
    at it already.
    """
    return [problem for function in _each("exchange") if (problem := function(folders, take_in, seconds, waits=waits))]


def files_holding(folders: Folders, memory: Memory, selection: Selection) -> list[FilesHolding]:
    """Before forgetting, while the memories can still be read: the user's own files that hold them too."""
    return [function(folders, memory, selection) for function in _each("files_holding")]


def unread_files(folders: Folders, project: Project) -> list[str]:
    """For doctor: the user's files that hooks and the worker pass over, each with the cause and the next step."""
    return [problem for function in _each("unread_files") for problem in function(folders, project)]


def _each(member: str) -> Iterator[Callable[..., Any]]:
    for name, members in ADDONS.items():
        if member in members:
            __import__(module := f"{__name__}.{name}.addon")
            yield getattr(sys.modules[module], member)
