"""Which tools and arguments a client is shown. Each costs context on every request, and the others still answer."""

import os

from setup_cli import hosts
from setup_cli.base import paths
from setup_cli.base.contexts import Contexts
from setup_cli.mcp import tools
from setup_cli.state import hooks_in_use

# What an agent with hooks is not shown: a tool, an argument of every tool, or `tool.argument`.
# Hooks keep its session and bring it advice, and a team has a tool of its own.
_NEVER_NEEDED = {
    "start_session",
    "get_advice",
    "end_session.transcript",
    "end_session.reward",
    "remember_memory.session_id",
    "remember_memory.for",
}
_NEED_MEMORIES = {"get_episode", "search_memory.limit", "search_memory.all_projects", "remember_memory.replaces"}
# Codex adds 1,900 characters of its own for any MCP server. So while it is given no ids, it goes without these too.
_CAN_WAIT = {"end_session", "project", "remember_memory.source"}
# The opening, the guide and the slash commands explain these arguments.
_UNDESCRIBED = {"project", "query", "source"}


def for_client(client: str) -> list[tools.Schema]:
    if os.environ.get("MEMSTORE_MCP_TOOLS") == "all":
        return tools.offered(with_team=True, with_tasks=True)
    folders = paths.locate(started_by_host=True)
    contexts, with_tasks = Contexts(folders), os.path.exists(folders.has_tasks)
    with_team, with_memories = bool(contexts.teams), hooks_in_use.has_memories(folders, contexts)
    host = hosts.of_client(client)
    if not (host and hooks_in_use.keep_sessions(folders, host, with_memories=with_memories)):
        return tools.offered(with_team=with_team, with_briefs=with_memories, with_tasks=with_tasks)

    # It has a shell for `memstore brief`. But from a sandbox that can neither reach a team nor queue a summary.
    with_briefs = with_team or (with_memories and os.path.exists(folders.model))
    hidden = set(_NEVER_NEEDED)
    if not with_memories:
        hidden |= _NEED_MEMORIES
    if not hooks_in_use.give_ids(folders, host, with_memories=with_memories):
        hidden |= _CAN_WAIT
    if host.traits.session_key:  # `this_machine` takes it from the call.
        hidden.add("end_session.session_id")
    offered = tools.offered(with_team=with_team, with_briefs=with_briefs, with_tasks=with_tasks)
    return [_without(hidden, tool) for tool in offered if tool["name"] not in hidden]


def _without(hidden: set[str], tool: tools.Schema) -> tools.Schema:
    schema = dict(tool["inputSchema"])
    shown = schema["properties"] = {
        name: {"type": rule["type"]} if name in _UNDESCRIBED else rule
        for name, rule in schema["properties"].items()
        if hidden.isdisjoint((name, f"{tool['name']}.{name}"))
    }
    if required := [name for name in schema.pop("required", ()) if name in shown]:
        schema["required"] = required
    return {**tool, "inputSchema": schema}
