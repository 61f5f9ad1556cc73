"""GitHub Copilot CLI, in its bring-your-own-provider mode (OpenAI chat completions, no sign-in)."""

from __future__ import annotations

import json
import sys
import uuid
from typing import Any

from tests.rig import programs
from tests.rig.script import Answer, NewFile, Run, Shell, Step

MODEL = "scripted"
USAGE = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}


def command(run: Run) -> tuple[list[str], dict[str, str]]:
    # The flag, not COPILOT_ALLOW_ALL=true: that variable also trusts the folder and its hooks.
    argv = ["copilot", "--prompt", run.prompt, "--allow-all-tools", "--silent"]
    argv += ["--add-dir", sys.prefix]  # It asks before a shell command names a path elsewhere, as memstore's is.
    if run.resume:
        argv.append("--continue")
    return argv, {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{run.model_url}/v1",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": MODEL,
        # Or it unpacks 235 MB into each home.
        "COPILOT_PKG_CACHE_HOME": str(programs.FOLDER / "copilot-cache"),
    }


def side_reply(path: str, body: dict[str, Any]) -> tuple[int, str, bytes] | None:
    if not path.endswith("/chat/completions"):
        return 404, "application/json", b"{}"
    if not body.get("tools"):  # session titles and the like
        return _completion(body, {"content": "Scripted session"})
    if "respond only with the summary text" in str(body["messages"][-1].get("content")):  # compaction
        return _completion(body, {"content": "Summary."})
    return None


def reply(path: str, body: dict[str, Any], step: Step) -> tuple[int, str, bytes]:
    if isinstance(step, Answer):
        return _completion(body, {"content": step.text})
    if isinstance(step, Shell):
        name, arguments = "bash", {"command": step.command, "description": "Run a command"}
    elif isinstance(step, NewFile):
        name, arguments = "create", {"path": str(step.path), "file_text": step.line}
    else:
        offered = [tool["function"]["name"] for tool in body["tools"] if "function" in tool]
        matches = [name for name in offered if name.endswith(f"-{step.tool}")]
        if not matches:
            return _completion(body, {"content": f"rig: the host offers no MCP tool {step.tool}"})
        name, arguments = matches[0], step.arguments
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"index": 0, "id": f"call_{uuid.uuid4().hex[:12]}", "type": "function", "function": function}
    return _completion(body, {"content": None, "tool_calls": [call]})


def _completion(body: dict[str, Any], message: dict[str, Any]) -> tuple[int, str, bytes]:
    message = {"role": "assistant", **message}
    choice = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
    head = {"id": f"chatcmpl-{uuid.uuid4().hex[:12]}", "created": 0, "model": MODEL, "usage": USAGE}
    if not body.get("stream"):
        whole = {**head, "object": "chat.completion", "choices": [{**choice, "message": message}]}
        return 200, "application/json", json.dumps(whole).encode()
    chunk = {**head, "object": "chat.completion.chunk", "choices": [{**choice, "delta": message}]}
    return 200, "text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode()
