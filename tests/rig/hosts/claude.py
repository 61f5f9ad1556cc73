"""Claude Code, speaking the Anthropic Messages API (server-sent events)."""

from __future__ import annotations

import json
import re
import uuid
from typing import Any

from tests.rig.script import Answer, NewFile, PlanFile, Run, Shell, Step

Reply = tuple[int, str, bytes]

# Allow rules, because --dangerously-skip-permissions is refused for root. A rule has to name its
# MCP server; for another server pass the argument --allowedTools=mcp__NAME.
ALLOWED = "Bash,Write,mcp__memstore,mcp__plugin_memstore_memstore"


def command(run: Run) -> tuple[list[str], dict[str, str]]:
    argv = ["claude", "-p", run.prompt, f"--allowedTools={ALLOWED}"]
    if run.resume:
        argv.append("--continue")
    return argv, {
        "ANTHROPIC_BASE_URL": run.model_url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
    }


def side_reply(path: str, body: dict[str, Any]) -> Reply | None:
    route = path.partition("?")[0]
    if route == "/v1/messages/count_tokens":
        return 200, "application/json", b'{"input_tokens": 100}'
    if route != "/v1/messages":
        return 404, "application/json", b"{}"
    if not body.get("tools"):
        return _message(body, {"type": "text", "text": "ok"})
    return None


def reply(path: str, body: dict[str, Any], step: Step) -> Reply:
    if isinstance(step, Answer):
        return _message(body, {"type": "text", "text": step.text})
    if isinstance(step, Shell):
        return tool_call(body, "Bash", {"command": step.command})
    if isinstance(step, NewFile):
        return tool_call(body, "Write", {"file_path": str(step.path), "content": step.line})
    if isinstance(step, PlanFile):
        [path, *_] = re.findall(r"/[^\s\"]+/plans/[\w-]+\.md", json.dumps(body["messages"]))
        return tool_call(body, "Write", {"file_path": path, "content": step.text})
    # MCP tools are deferred by default: named in a message, absent from `tools`, yet callable.
    offered = [tool["name"] for tool in body["tools"]] + json.dumps(body["messages"]).replace("\\n", '"').split('"')
    for name in offered:
        if re.fullmatch(rf"mcp__[\w-]+__{re.escape(step.tool)}", name):
            return tool_call(body, name, step.arguments)
    return _message(body, {"type": "text", "text": f"rig: the host offered no MCP tool named {step.tool}"})


def tool_call(body: dict[str, Any], name: str, arguments: dict[str, Any]) -> Reply:
    return _message(
        body, {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", "name": name, "input": arguments}
    )


def _message(body: dict[str, Any], block: dict[str, Any]) -> Reply:
    if block["type"] == "text":
        stop, empty, delta = "end_turn", {"text": ""}, {"type": "text_delta", "text": block["text"]}
    else:
        stop, empty, delta = (
            "tool_use",
            {"input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(block["input"])},
        )
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {
        "id": f"msg_{uuid.uuid4().hex[:24]}",
        "type": "message",
        "role": "assistant",
        "model": body.get("model"),
        "content": [block],
        "stop_reason": stop,
        "stop_sequence": None,
        "usage": usage,
    }
    if not body.get("stream"):
        return 200, "application/json", json.dumps(message).encode()
    events: list[dict[str, Any]] = [
        {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": {**block, **empty}},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop, "stop_sequence": None}, "usage": usage},
        {"type": "message_stop"},
    ]
    return 200, "text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode()
