"""Runs a tool on the memory of this machine's user: the embedded store, and the teams that they have joined."""

import functools
from collections.abc import Mapping

from setup_cli import hosts
from setup_cli.base import clock, log, paths, projects, settings, tool_names
from setup_cli.base.errors import MemstoreError
from setup_cli.base.projects import names
from setup_cli.base.text import shorten
from setup_cli.hosts.events import string
from setup_cli.mcp import calls, results, task_calls, tools, wire
from setup_cli.mcp.session_calls import SessionRules
from setup_cli.memory.frame import inert
from setup_cli.memory.model import Selection
from setup_cli.memory.types import Memory
from setup_cli.service import queue
from setup_cli.service.agent_limits import callers
from setup_cli.service.agent_limits.limits import KEPT_TO, Limits
from setup_cli.service.agent_limits.memory import LimitedMemory
from setup_cli.service.agent_limits.tasks import LimitedBoard
from setup_cli.service.forget import Forgetting
from setup_cli.service.open_memory import open_memory
from setup_cli.service.tasks import Board
from setup_cli.state import pauses


def call(
    tool: tools.Schema,
    given: object,
    client: str,
    default_folder: str | None,
    *,
    meta: Mapping[str, object] | None = None,
    local_only: bool = False,
) -> results.Result:
    """Run a tool. `meta` is what the bridge and the host add; the stateless /mcp has none."""
    folders, name = paths.locate(started_by_host=True), tool["name"]
    notices: list[str] = []
    try:
        arguments = calls.arguments_for(tool, _with_own_session(name, given, client, meta or {}))
        project = _named_or_here(folders, calls.named_project(arguments), default_folder)
        caller = callers.of_tool_call(folders, client, meta or {}, default_folder, project)
        limits = Limits(folders, caller) if caller and name in tool_names.PRE_APPROVED else None
        if caller and (project is None or _means_its_own(caller, project, arguments)):
            project = caller.project
        if limits and project:
            project = _allowed(limits, project, name, notices)
        here = project or projects.NONE
        memory = open_memory(folders, here, notices.append, agent_waits=True, local_only=local_only)
        if name in tool_names.TASKS:
            # What was said a moment ago belongs to the task too.
            queue.catch_up(folders, to_write=name not in tool_names.READ_ONLY)
            board = LimitedBoard(limits, memory, here) if limits else Board(folders, memory, here, client)
            result: results.Result = getattr(task_calls, name)(board, arguments)
        else:
            seen = LimitedMemory(memory, limits, here, notices.append) if limits else memory
            has_team = bool(project and memory.team_of(project.name))
            forget, rules = functools.partial(_forget, folders, memory, notices), _session_rules(folders)
            on_memory = calls.Calls(
                seen,
                project,
                client,
                rules,
                limits,
                has_team=has_team,
                forget=forget,
                session=_session(meta or {}, caller),
            )
            result = on_memory.run(name, arguments)
    except Exception as error:
        if not isinstance(error, MemstoreError):
            log.write(folders, "mcp", log.describe(error))
        result = results.failure(log.describe(error))
    result["content"] += [{"type": "text", "text": notice} for notice in dict.fromkeys(notices)]
    if "structuredContent" in result and (narrowed := [each for each in dict.fromkeys(notices) if KEPT_TO in each]):
        result["structuredContent"]["limits"] = " ".join(narrowed)  # Some hosts show this in the place of the text.
    return result


def _with_own_session(tool: str, given: object, client: str, meta: Mapping[str, object]) -> object:
    """A host that names its conversation in each call can rate it without the id."""
    host = hosts.of_client(client)
    if tool == "end_session" and host and host.traits.session_key and isinstance(given, dict):
        return {**given, "session_id": given.get("session_id") or string(meta, host.traits.session_key) or None}
    return given


def _named_or_here(folders: paths.Folders, named: str | None, folder: str | None) -> projects.Project | None:
    if not (meant := named or folder):
        return None
    project = projects.named(folders, meant)
    if folder and project.name == (here := projects.at(folders, folder)).name:
        return here  # It knows the checkout.
    return project


def _means_its_own(caller: callers.Caller, project: projects.Project, arguments: results.Arguments) -> bool:
    own = caller.project
    spellings = (*names.reach(own.names), *projects.short_names(own.name, own.folders))
    return not calls.named_project(arguments) or project.name in spellings


def _allowed(limits: Limits, project: projects.Project, tool: str, notices: list[str]) -> projects.Project:
    """Redirect a write to the caller's own project, or refuse a read, unless the user allowed it."""
    if tool not in tool_names.READ_ONLY and not limits.may_write(project.name):
        notices.append(limits.notice("`project` was ignored", of_a_write=True))
        return limits.project
    if not limits.may_read(project.name):
        raise MemstoreError(limits.notice("Nothing was read. Leave out `project`"))
    return project


def _session(meta: Mapping[str, object], caller: callers.Caller | None) -> str | None:
    """The session that the bridge follows, or else the host's. None if there may be one that neither knows."""
    known = string(meta, wire.SESSION_KEY) or (caller.session if caller else "")
    return known if known or wire.SESSION_KEY in meta else None


def _session_rules(folders: paths.Folders) -> SessionRules:
    chosen = settings.load_for_host(folders)

    def may_capture(project: projects.Project, since: str) -> bool:
        known = (*project.pause_names, *projects.named(folders, project.name).pause_names)
        paused = pauses.Pauses(folders)
        return chosen.capture and not (paused.is_paused(known) or paused.touch(known, since, clock.now()))

    return SessionRules(may_capture, chosen.advice_useful_min)


def _forget(folders: paths.Folders, memory: Memory, notices: list[str], selection: Selection) -> int:
    forgetting = Forgetting(folders, memory, selection)
    restored = memory.preview(selection, 5)["restored"]
    if count := forgetting.run():
        notices += [inert(f"Tell the user that this holds again: {shorten(each['text'], 300)}") for each in restored]
        notices += [f"Tell the user: {notice}" for notice in forgetting.notices()]
    return count
