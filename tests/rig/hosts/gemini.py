"""Gemini CLI against a scripted Gemini API.

Folder trust is left as a user meets it: in a folder that was never trusted the host exits 55 before
any hook runs.
"""

from __future__ import annotations

import json
from typing import Any

from tests.rig.script import Answer, McpCall, NewFile, Run, Shell, Step

Reply = tuple[int, str, bytes]


def command(run: Run) -> tuple[list[str], dict[str, str]]:
    # A named model skips the routing request that "auto" sends before each prompt.
    # To see what a user gets without auto-approval, pass the argument --no-yolo.
    argv = ["gemini", "--model", "gemini-2.5-pro", "--yolo", "--prompt", run.prompt]
    if run.resume:
        argv += ["--resume", "latest"]
    return argv, {
        "GOOGLE_GEMINI_BASE_URL": run.model_url,
        "GEMINI_API_KEY": "dummy",
        # A base URL alone selects "gateway" sign-in, which the CLI then rejects. This stands in for
        # security.auth.selectedType, so that settings.json stays as the installer left it.
        "GEMINI_CLI_AUTH_OVERRIDE": "gemini-api-key",
        "GEMINI_CLI_NO_RELAUNCH": "true",  # one Node process instead of two
    }


def side_reply(path: str, body: dict[str, Any]) -> Reply | None:
    if ":streamGenerateContent" in path:
        return None
    if ":countTokens" in path:
        return 200, "application/json", b'{"totalTokens": 100}'
    if ":generateContent" in path:  # routing, summaries, compression
        wants_json = body.get("generationConfig", {}).get("responseMimeType") == "application/json"
        verdict = {"complexity_reasoning": "-", "complexity_score": 1, "reasoning": "-", "next_speaker": "user"}
        return 200, "application/json", _response({"text": json.dumps(verdict) if wants_json else "Summary."})
    return 404, "application/json", b"{}"


def reply(path: str, body: dict[str, Any], step: Step) -> Reply:
    part: dict[str, Any]
    match step:
        case Shell(line):
            part = {"functionCall": {"name": "run_shell_command", "args": {"command": line}}}
        case NewFile(file, line):
            part = {"functionCall": {"name": "write_file", "args": {"file_path": str(file), "content": line}}}
        case McpCall(tool, arguments):
            part = {"functionCall": {"name": _mcp_name(body, tool), "args": arguments}}
        case Answer(text):
            part = {"text": text}
    return 200, "text/event-stream", b"data: " + _response(part) + b"\n\n"


def _mcp_name(body: dict[str, Any], tool: str) -> str:
    """The offered name, mcp_<server>_<tool>; if none is offered, one that the host reports as not found."""
    names = (f["name"] for group in body.get("tools", []) for f in group.get("functionDeclarations", []))
    return next((n for n in names if n.startswith("mcp_") and n.endswith(f"_{tool}")), f"mcp_missing_{tool}")


def _response(part: dict[str, Any]) -> bytes:
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP", "index": 0}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
    return json.dumps({"candidates": [candidate], "usageMetadata": usage}).encode()
