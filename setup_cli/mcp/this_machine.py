"""Runs a tool on the memory of this machine's user: the embedded store, and the teams that they have joined."""

from __future__ import annotations

import functools

from setup_cli import clock, log, paths, projects, settings, tool_names
from setup_cli.capture import forgetting, pauses, unfinished, worker
from setup_cli.errors import MemstoreError
from setup_cli.mcp import calls, results, task_calls, tools
from setup_cli.mcp.session_calls import SessionRules
from setup_cli.memory.frame import inert
from setup_cli.memory.model import Selection
from setup_cli.memory.router import Router
from setup_cli.memory.tasks.board import Board
from setup_cli.text import shorten


def call(
    tool: tools.Schema, given: object, client: str, default_folder: str | None, *, local_only: bool = False
) -> results.Result:
    folders = paths.locate(started_by_host=True)
    notices: list[str] = []
    try:
        arguments = calls.arguments_for(tool, given)
        project = None
        if named := calls.named_project(arguments) or default_folder:
            project = projects.named(folders, named)
            if default_folder and project.name == (here := projects.at(folders, default_folder)).name:
                project = here  # It knows the checkout.
        memory = Router(folders, project or projects.NONE, notices.append, agent_waits=True, local_only=local_only)
        unfinished.finish(folders, project or projects.NONE, memory)
        has_team = bool(project and memory.team_of(project.name))
        forget = functools.partial(_forget, folders, memory, notices)
        if tool["name"] in tool_names.TASKS:
            # What was said a moment ago belongs to the task too.
            worker.catch_up(folders, to_write=tool["name"] not in tool_names.READ_ONLY)
            result: results.Result = getattr(task_calls, tool["name"])(
                Board(folders, memory, project or projects.NONE, client), arguments
            )
        else:
            on_memory = calls.Calls(memory, project, has_team, client, forget, _session_rules(folders))
            result = on_memory.run(tool["name"], arguments)
    except Exception as error:
        if not isinstance(error, MemstoreError):
            log.write(folders, "mcp", log.describe(error))
        result = results.failure(log.describe(error))
    result["content"] += [{"type": "text", "text": notice} for notice in dict.fromkeys(notices)]
    return result


def _session_rules(folders: paths.Folders) -> SessionRules:
    chosen = settings.load_for_host(folders)

    def may_capture(project: projects.Project, since: str) -> bool:
        names, paused = (*project.pause_names, *projects.named(folders, project.name).pause_names), pauses.load(folders)
        return chosen.capture and not (paused.is_paused(names) or paused.touch(names, since, clock.now()))

    return SessionRules(may_capture, chosen.advice_useful_min)


def _forget(folders: paths.Folders, memory: Router, notices: list[str], selection: Selection) -> int:
    from setup_cli.capture.leftovers import Leftovers

    leftovers = Leftovers(folders, memory, selection)
    restored = memory.preview(selection, 5)["restored"]
    if count := forgetting.forget(folders, memory, selection):
        notices += [inert(f"Tell the user that this holds again: {shorten(each['text'], 300)}") for each in restored]
        notices += [f"Tell the user: {notice}" for notice in leftovers.notices()]
    return count
