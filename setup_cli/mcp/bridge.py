"""`memstore mcp`: the MCP server that hosts start, as JSON-RPC lines on stdin and stdout.

It does not use the MCP SDK, whose import takes longer than the second that Codex waits for a server.
"""

import os
import sys

from setup_cli.base import log, paths
from setup_cli.base.text import storable
from setup_cli.mcp import listing, revisions, tools, wire
from setup_cli.mcp.after_upgrade import InstalledProgram
from setup_cli.mcp.wire import Message, Refusal

_NO_SUCH_METHOD = "There is no such method."


class Bridge:
    def __init__(self) -> None:
        self._client = wire.UNNAMED_CLIENT
        self._has_met_client = False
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
        try:
            return self._reply(request_id, message.get("method"), _object_at(message, "params"))
        except Refusal as refusal:
            return refusal.reply_to(request_id)
        except Exception as error:  # Few hosts start a server again.
            reason = f"memstore failed ({log.describe(error)}). If it has just been upgraded, try again."
            return Refusal(wire.INTERNAL_ERROR, reason).reply_to(request_id)

    def _reply(self, request_id: object, method: object, parameters: Message) -> Message:
        meta = _object_at(parameters, "_meta")
        if revisions.is_stateless(method, meta):
            revisions.check(meta)
            self._meet(_object_at(meta, revisions.CLIENT_KEY))
            if method == "subscriptions/listen":
                return revisions.empty_subscription(request_id)
            result = revisions.completed(self._stateless_result(method, parameters, meta))
        else:
            result = self._result_with_handshake(method, parameters, meta)
        return {"jsonrpc": "2.0", "id": request_id, "result": result}

    def _stateless_result(self, method: object, parameters: Message, meta: Message) -> Message:
        match method:
            case "server/discover":
                return revisions.discovery()
            case "tools/list":
                return {"tools": listing.for_client(self._client), **revisions.UNCACHED}
            case "tools/call":
                # Here one process may serve many conversations, so it follows no session.
                return self._call(parameters, meta)
        raise Refusal(wire.NO_SUCH_METHOD, _NO_SUCH_METHOD)

    def _result_with_handshake(self, method: object, parameters: Message, meta: Message) -> Message:
        match method:
            case "initialize":
                self._meet(_object_at(parameters, "clientInfo"))
                return revisions.handshake(parameters.get("protocolVersion"))
            case "ping":
                return {}
            case "tools/list":
                return {"tools": listing.for_client(self._client)}
            case "tools/call":
                result = self._call(parameters, {wire.SESSION_KEY: self._session, **meta})
                self._follow(parameters["name"], result.get("structuredContent", {}).get("session_id", ""))
                return result
        raise Refusal(wire.NO_SUCH_METHOD, _NO_SUCH_METHOD)

    def _meet(self, client: Message) -> None:
        """Note the client's name, and start a sync the first time.

        A request with no name keeps the earlier one, since an agent's limits go by it and must not lapse.
        """
        if isinstance(name := client.get("name"), str):
            self._client = storable(name[:100])
        if not self._has_met_client:
            self._has_met_client = True
            _fetch_from_other_machines()

    def _call(self, parameters: Message, meta: Message) -> Message:
        name, every = parameters.get("name"), tools.offered(with_team=True, with_tasks=True)
        if not (tool := next((tool for tool in every if tool["name"] == name), None)):
            raise Refusal(wire.INVALID_PARAMS, tools.no_such_tool(name))
        if self._program.is_replaced():
            return self._program.call({**parameters, "_meta": meta}, self._client)
        from setup_cli.mcp import this_machine

        return this_machine.call(tool, parameters.get("arguments") or {}, self._client, _own_folder(), meta=meta)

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


def _object_at(message: Message, key: str) -> Message:
    return found if isinstance(found := message.get(key), dict) else {}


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
