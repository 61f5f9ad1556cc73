"""`memstore mcp`: the MCP server that hosts start, as JSON-RPC lines on stdin and stdout.

It does not use the MCP SDK, whose import takes longer than the second that Codex waits for a server.
"""

import os
import sys

from setup_cli import __version__
from setup_cli.base import log, paths, tool_names
from setup_cli.base.contexts import Contexts
from setup_cli.base.text import storable
from setup_cli.mcp import tools, wire
from setup_cli.mcp.after_upgrade import InstalledProgram
from setup_cli.mcp.wire import Message, Refusal

PROTOCOL_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")


class Bridge:
    def __init__(self) -> None:
        self._client = "mcp"
        self._session = ""
        self._program = InstalledProgram()

    def answer_line(self, line: bytes) -> Message | list[Message] | None:
        try:
            message = wire.parsed(line)
        except Refusal as refusal:
            return refusal.reply_to(wire.id_in(line))
        if isinstance(message, list) and message:
            return [reply for part in message if (reply := self._answer(part))] or None
        return self._answer(message)

    def _answer(self, message: object) -> Message | None:
        if not isinstance(message, dict):
            return Refusal(wire.INVALID_REQUEST, "The message is not an object.").reply_to(None)
        if "id" not in message or "result" in message or "error" in message:
            return None
        if type(request_id := message["id"]) not in (str, int):
            return Refusal(wire.INVALID_REQUEST, "The id must be a string or an integer.").reply_to(None)
        parameters = message.get("params")
        try:
            result = self._result(message.get("method"), parameters if isinstance(parameters, dict) else {})
        except Refusal as refusal:
            return refusal.reply_to(request_id)
        except Exception as error:  # Few hosts start a server again.
            reason = f"memstore failed ({log.describe(error)}). If it has just been upgraded, try again."
            return Refusal(wire.INTERNAL_ERROR, reason).reply_to(request_id)
        return {"jsonrpc": "2.0", "id": request_id, "result": result}

    def _result(self, method: object, parameters: Message) -> Message:
        match method:
            case "initialize":
                return self._initialize(parameters)
            case "ping":
                return {}
            case "tools/list":
                return {"tools": _offered_tools()}
            case "tools/call":
                return self._call(parameters)
        # Hosts try `server/discover` first, and move on to `initialize` at once only if it is refused.
        raise Refusal(wire.NO_SUCH_METHOD, "There is no such method.")

    def _initialize(self, parameters: Message) -> Message:
        if isinstance(client := parameters.get("clientInfo"), dict) and isinstance(client.get("name"), str):
            self._client = storable(client["name"][:100])
        _fetch_from_other_machines()
        asked = parameters.get("protocolVersion")
        return {
            "protocolVersion": asked if asked in PROTOCOL_VERSIONS else PROTOCOL_VERSIONS[-1],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": tool_names.SERVER, "version": __version__},
            "instructions": tools.INSTRUCTIONS,
        }

    def _call(self, parameters: Message) -> Message:
        every = tools.offered(with_team=True, with_tasks=True)
        if not (tool := next((tool for tool in every if tool["name"] == parameters.get("name")), None)):
            raise Refusal(wire.INVALID_PARAMS, "There is no such tool.")
        given = parameters.get("_meta")
        meta = {wire.SESSION_KEY: self._session, **(given if isinstance(given, dict) else {})}
        if self._program.is_replaced():
            result = self._program.call({**parameters, "_meta": meta}, self._client)
        else:
            from setup_cli.mcp import this_machine

            result = this_machine.call(tool, parameters.get("arguments") or {}, self._client, _own_folder(), meta=meta)
        self._follow(tool["name"], result.get("structuredContent", {}).get("session_id", ""))
        return result

    def _follow(self, tool: str, session: str) -> None:
        """Track the session of an agent with no hooks, which only the session tools are told."""
        if tool == "start_session":
            self._session = session
        elif tool == "end_session" and session == self._session:
            self._session = ""


def main() -> None:
    bridge = Bridge()
    try:
        for line in wire.lines(sys.stdin.buffer):
            if reply := bridge.answer_line(line):
                sys.stdout.buffer.write(wire.line_of(reply))
                sys.stdout.buffer.flush()
    except (BrokenPipeError, KeyboardInterrupt):
        pass  # The host has gone.
    os._exit(0)  # Every reply is flushed and every write committed, and a keyring's thread may never end.


def _offered_tools() -> list[tools.Schema]:
    folders, wants_all = paths.locate(started_by_host=True), os.environ.get("MEMSTORE_MCP_TOOLS") == "all"
    with_team = wants_all or bool(Contexts(folders).teams)
    return tools.offered(
        with_team=with_team,
        with_briefs=with_team or os.path.exists(folders.has_memories),
        with_tasks=wants_all or os.path.exists(folders.has_tasks),
    )


def _fetch_from_other_machines() -> None:
    """Some agents have no hooks, and some run the first only once the user has typed."""
    if os.path.exists(paths.locate(started_by_host=True).other_machines):
        from contextlib import suppress

        from setup_cli.state import spool

        with suppress(OSError):
            spool.start_worker()


def _own_folder() -> str | None:
    try:
        return os.getcwd()
    except FileNotFoundError:  # A worktree can be removed under a running host.
        return None
