"""What each MCP tool does."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from setup_cli import log, paths, projects
from setup_cli.capture import forgetting
from setup_cli.errors import MemstoreError
from setup_cli.mcp import tools
from setup_cli.memory import episodes, stores
from setup_cli.memory.frame import Frame
from setup_cli.memory.model import GENERAL, TEAM, Selection
from setup_cli.text import storable

if TYPE_CHECKING:
    from setup_cli.memory.model import Episode

Arguments = dict[str, Any]
Result = dict[str, Any]

_MAX_RESULT_BYTES = 40_000


def call(tool: tools.Schema, given: object, client: str) -> Result:
    folders = paths.locate(started_by_host=True)
    try:
        arguments = json.loads(storable(json.dumps(tools.checked(tool, given), ensure_ascii=False)))
        handler: Callable[[Arguments], Result] = getattr(_Calls(folders, client), tool["name"])
        return handler(arguments)
    except Exception as error:
        if not isinstance(error, MemstoreError):
            log.write(folders, "mcp", log.describe(error))
        return {"content": [{"type": "text", "text": log.describe(error)}], "isError": True}


class _Calls:
    """One method for each tool, under its name."""

    def __init__(self, folders: paths.Folders, client: str) -> None:
        self._folders = folders
        self._client = client

    def search_memory(self, arguments: Arguments) -> Result:
        found = self._search(arguments["query"], arguments)
        return _result(_framed("Best match first:", found, 1_000), {"results": found})

    def get_episode(self, arguments: Arguments) -> Result:
        with stores.local(self._folders, create=False) as memory:
            episode = memory.get(arguments["id"])
        if not episode:
            raise _no_such_id()
        return _result(_framed("In full:", [episode], episodes.MAX_TEXT), dict(episode))

    def remember_memory(self, arguments: Arguments) -> Result:
        if arguments.get("for") == TEAM:
            raise MemstoreError(
                "This project has no team. Nothing was stored: leave out `for` to keep it for the user."
            )
        project = GENERAL if arguments.get("general") else self._project(arguments).name
        source = arguments.get("source") or self._client
        episode = episodes.statement(arguments["text"], project, source=source, kind=arguments.get("kind"))
        with stores.local(self._folders) as memory:
            memory.put([episode])
        return _result(f"Remembered as {episode['id']} in {project}.", {"id": episode["id"], "project": project})

    def forget_memory(self, arguments: Arguments) -> Result:
        if ("id" in arguments) == ("matching" in arguments):
            raise MemstoreError("Give either `id` or `matching`.")
        if "matching" in arguments:
            found = self._search(arguments["matching"], arguments)
            heading = "Nothing is forgotten yet. Ask the user which of these should go, then call again with its id:"
            return _result(_framed(heading, found, 400), {"forgotten": 0, "candidates": found})
        if not forgetting.forget(self._folders, Selection(id=arguments["id"])):
            raise _no_such_id()
        return _result("Forgotten.", {"forgotten": 1})

    def _search(self, query: str, arguments: Arguments) -> list[Episode]:
        names = None if arguments.get("all_projects") else (*self._project(arguments).names, GENERAL)
        with stores.local(self._folders, create=False) as memory:
            return memory.search(query, names, arguments.get("limit", tools.DEFAULT_LIMIT))

    def _project(self, arguments: Arguments) -> projects.Project:
        if (given := arguments.get("project", "").strip()) and given != GENERAL:
            return projects.named(self._folders, episodes.clean(given, "project", episodes.MAX_LABEL))
        return projects.at(self._folders, os.getcwd(), remember=False)


def _framed(heading: str, found: list[Episode], max_chars: int) -> str:
    frame = Frame(max(_MAX_RESULT_BYTES, max_chars * 5))
    frame.add_section(heading, found, max_chars=max_chars)
    return frame.text() or "Memory has nothing on that."


def _result(text: str, structured: Result) -> Result:
    return {"content": [{"type": "text", "text": text}], "structuredContent": structured}


def _no_such_id() -> MemstoreError:
    return MemstoreError("No memory has that id. search_memory gives ids.")
