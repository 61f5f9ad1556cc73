"""OpenAI Codex CLI: `codex exec` against a custom provider that speaks the Responses API over SSE.

Hook trust is left as a user meets it: hooks that nobody has trusted are skipped.
The model name is one that Codex does not know, so every tool is listed in the request as a plain function.
"""

from __future__ import annotations

import json
import uuid
from typing import Any

from tests.rig.script import Answer, McpCall, NewFile, Run, Shell, Step


def command(run: Run) -> tuple[list[str], dict[str, str]]:
    provider = (
        f'{{name="rig", base_url="{run.model_url}/v1", wire_api="responses", env_key="RIG_API_KEY", '
        "request_max_retries=0, stream_max_retries=0}"
    )
    argv = [
        "codex",
        "exec",
        *(["resume", "--last"] if run.resume else []),
        # This flag covers tool approvals and the sandbox. It does not trust hooks.
        "--dangerously-bypass-approvals-and-sandbox",
        "--skip-git-repo-check",
        "-c",
        'model="rig-model"',
        "-c",
        'model_provider="rig"',
        "-c",
        f"model_providers.rig={provider}",
        # By default a request goes out without the MCP servers that took over 1 s to start: flaky on a busy machine.
        "-c",
        "mcp_optional_startup_grace_ms=15000",
        # Or it spends 5 s after each turn trying to send them.
        "-c",
        "analytics.enabled=false",
        run.prompt,
    ]
    return argv, {"RIG_API_KEY": "dummy"}


def side_reply(path: str, body: Any) -> tuple[int, str, bytes] | None:
    if not path.partition("?")[0].endswith("/responses"):
        return 404, "application/json", b"{}"
    turn = json.loads(body.get("client_metadata", {}).get("x-codex-turn-metadata", "{}"))
    if turn.get("request_kind", "turn") != "turn" or turn.get("thread_source", "user") != "user":
        return _stream(_message("Side answer."))  # compaction, titles, subagents
    return None


def reply(path: str, body: Any, step: Step) -> tuple[int, str, bytes]:
    match step:
        case Shell(line):
            return _stream(_call("exec_command", {"cmd": line}))
        case NewFile(file, line):  # Codex takes this command for a call of its own patch tool.
            patch = f"*** Begin Patch\n*** Add File: {file}\n+{line}\n*** End Patch"
            return _stream(_call("exec_command", {"cmd": f"apply_patch <<'PATCH'\n{patch}\nPATCH"}))
        case McpCall(tool, arguments):
            for group in body.get("tools", []):
                if group.get("name", "").startswith("mcp__") and any(t["name"] == tool for t in group.get("tools", [])):
                    return _stream({**_call(tool, arguments), "namespace": group["name"]})
            error = {"error": {"message": f"rig: Codex offered no MCP tool named {tool}"}}
            return 400, "application/json", json.dumps(error).encode()
        case Answer(text):
            return _stream(_message(text))


def _id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:12]}"


def _call(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "function_call",
        "id": _id("fc"),
        "call_id": _id("call"),
        "name": name,
        "arguments": json.dumps(arguments),
    }


def _message(text: str) -> dict[str, Any]:
    return {
        "type": "message",
        "id": _id("msg"),
        "role": "assistant",
        "content": [{"type": "output_text", "text": text}],
    }


def _stream(item: dict[str, Any]) -> tuple[int, str, bytes]:
    response = {"id": _id("resp")}
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    events: list[dict[str, Any]] = [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {**response, "usage": usage}},
    ]
    return 200, "text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode()
