"""`memstore mcp`: the MCP server that hosts start, as JSON-RPC lines on stdin and stdout.

It does not use the MCP SDK, whose import takes longer than the second that Codex waits for a server.
"""

from __future__ import annotations

import _thread
import os
import sys
import time

from setup_cli import __version__, paths, quick_json, tool_names
from setup_cli.contexts import Contexts
from setup_cli.mcp import tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Message = dict[str, Any]

PROTOCOL_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
MAX_MESSAGE_BYTES = 4_000_000

_PARSE_ERROR, _INVALID_REQUEST, _NO_SUCH_METHOD, _INVALID_PARAMS = -32700, -32600, -32601, -32602
# By then the host has its list of tools.
_QUIET_SECONDS = 0.5
_LATE_MODULES = (
    "setup_cli.mcp.this_machine",
    "setup_cli.memory.keeper.copy",
    "setup_cli.memory.sqlite.migrations",
    "filelock",
)
_LATE_TEAM_MODULES = ("setup_cli.memory.team.client",)


class _Refusal(Exception):
    def __init__(self, code: int, message: str) -> None:
        self.error = {"code": code, "message": message}


class Bridge:
    def __init__(self) -> None:
        self._client = "mcp"

    def answer_line(self, line: bytes) -> Message | list[Message] | None:
        try:
            message = quick_json.loads(line)
        except ValueError:
            return _refused(None, _Refusal(_PARSE_ERROR, "The message is not JSON."))
        if isinstance(message, list) and message:
            return [reply for part in message if (reply := self._answer(part))] or None
        return self._answer(message)

    def _answer(self, message: object) -> Message | None:
        if not isinstance(message, dict):
            return _refused(None, _Refusal(_INVALID_REQUEST, "The message is not an object."))
        if "id" not in message or "method" not in message:
            return None
        parameters = message.get("params")
        try:
            result = self._result(message["method"], parameters if isinstance(parameters, dict) else {})
        except _Refusal as refusal:
            return _refused(message["id"], refusal)
        return {"jsonrpc": "2.0", "id": message["id"], "result": result}

    def _result(self, method: object, parameters: Message) -> Message:
        match method:
            case "initialize":
                return self._initialize(parameters)
            case "ping":
                return {}
            case "tools/list":
                return {"tools": _offered_tools()}
            case "tools/call":
                from setup_cli.mcp import this_machine

                for tool in tools.offered(with_team=True, with_tasks=True):
                    if tool["name"] == parameters.get("name"):
                        return this_machine.call(tool, parameters.get("arguments") or {}, self._client, _own_folder())
                raise _Refusal(_INVALID_PARAMS, "There is no such tool.")
        # Hosts try `server/discover` first, and move on to `initialize` at once only if it is refused.
        raise _Refusal(_NO_SUCH_METHOD, "There is no such method.")

    def _initialize(self, parameters: Message) -> Message:
        if isinstance(client := parameters.get("clientInfo"), dict) and isinstance(client.get("name"), str):
            self._client = client["name"][:100]
        asked = parameters.get("protocolVersion")
        return {
            "protocolVersion": asked if asked in PROTOCOL_VERSIONS else PROTOCOL_VERSIONS[-1],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": tool_names.SERVER, "version": __version__},
            "instructions": tools.INSTRUCTIONS,
        }


def main() -> None:
    _thread.start_new_thread(_import_the_rest, ())
    bridge = Bridge()
    try:
        while line := sys.stdin.buffer.readline(MAX_MESSAGE_BYTES):
            if len(line) == MAX_MESSAGE_BYTES and not line.endswith(b"\n"):
                _skip_to_line_end()
                _send(_refused(None, _Refusal(_INVALID_REQUEST, f"The message is over {MAX_MESSAGE_BYTES:,} bytes.")))
            elif line.strip() and (reply := bridge.answer_line(line)):
                _send(reply)
    except (BrokenPipeError, KeyboardInterrupt):
        pass  # The host has gone.
    os._exit(0)  # Every reply is flushed and every write committed; the importing thread need not be waited for.


def _import_the_rest() -> None:
    """A bridge can outlive an upgrade, and must not load the new version's modules then."""
    time.sleep(_QUIET_SECONDS)
    for module in _LATE_MODULES + (_LATE_TEAM_MODULES if _has_teams() else ()):
        __import__(module)


def _has_teams() -> bool:
    return bool(Contexts(paths.locate(started_by_host=True)).teams)


def _offered_tools() -> list[tools.Schema]:
    folders, wants_all = paths.locate(started_by_host=True), os.environ.get("MEMSTORE_MCP_TOOLS") == "all"
    with_team = wants_all or _has_teams()
    return tools.offered(
        with_team=with_team,
        with_briefs=with_team or os.path.exists(folders.has_memories),
        with_tasks=wants_all or os.path.exists(folders.has_tasks),
    )


def _own_folder() -> str | None:
    try:
        return os.getcwd()
    except FileNotFoundError:  # A worktree can be removed under a running host.
        return None


def _skip_to_line_end() -> None:
    while (rest := sys.stdin.buffer.readline(MAX_MESSAGE_BYTES)) and not rest.endswith(b"\n"):
        pass


def _refused(request_id: object, refusal: _Refusal) -> Message:
    return {"jsonrpc": "2.0", "id": request_id, "error": refusal.error}


def _send(reply: object) -> None:
    sys.stdout.buffer.write(quick_json.dumps(reply) + b"\n")
    sys.stdout.buffer.flush()
