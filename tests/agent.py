"""Plays a host's part in a conversation: fires its hooks with its sample payloads and writes its transcript."""

import json
import os
import uuid
from pathlib import Path
from unittest import mock

from setup_cli.base import paths
from setup_cli.memory import stores
from setup_cli.memory.model import Selection
from setup_cli.service import queue
from setup_cli.state import spool
from tests.support import contents

SAMPLES = Path(__file__).with_name("samples")
HOSTS = ("claude", "codex", "gemini", "cursor", "copilot")

EVENT_SAMPLES = {
    "claude": ("SessionStart-startup", "UserPromptSubmit", "PostToolUse", "Stop", "PreCompact", "SessionEnd"),
    "codex": ("session-start", "user-prompt-submit", "post-tool-use", "stop", "pre-compact", "session-end"),
    "gemini": (
        "SessionStart-startup",
        "BeforeAgent",
        "AfterTool",
        "AfterAgent",
        "PreCompress-manual",
        "SessionEnd-exit",
    ),
    "cursor": ("sessionStart", "beforeSubmitPrompt", "postToolUse", "stop", "preCompact", "sessionEnd"),
    "copilot": ("sessionStart", "userPromptTransformed", "postToolUse", "agentStop", "preCompact", "sessionEnd"),
}
EVENTS = ("start", "prompt", "tool", "stop", "compact", "end")


def sample(host, name):
    suffix = ".composed.json" if host == "cursor" else ".json"
    return json.loads((SAMPLES / host / f"{name}{suffix}").read_bytes())


def context_of(reply):
    """The text that the reply gives the model, wherever this host takes it from."""
    return (
        reply.get("hookSpecificOutput", {}).get("additionalContext")
        or reply.get("additional_context")
        or reply.get("additionalContext")
        or reply.get("modifiedTransformedPrompt", "").partition("<system_reminder>\n")[2].rpartition("\n</")[0]
    )


def notice_of(reply):
    """The line that the reply shows the user."""
    return reply.get("systemMessage") or (reply["message"] if reply.get("type") == "progress" else "")


def transcript_rows(host, role, text):
    is_user = role == "user"
    match host:
        case "claude":
            return {"type": role, "message": {"content": text if is_user else [{"type": "text", "text": text}]}}
        case "codex":
            item = {"type": "UserMessage" if is_user else "AgentMessage", "content": [{"text": text}]}
            return {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}
        case "gemini":
            return {"type": "user", "content": [{"text": text}]} if is_user else {"type": "gemini", "content": text}
        case "cursor":
            text = f"<user_query>\n{text}\n</user_query>" if is_user else f"{text}\n\nI was thinking aloud."
            return {"role": role, "message": {"content": [{"type": "text", "text": text}]}}
        case "copilot":
            return {"type": f"{role}.message", "data": {"content": text}}


def call_rows(host, command, output):
    """A finished shell call. Cursor's transcript has no results."""
    call, arguments = str(uuid.uuid4()), {"command": command}
    match host:
        case "claude":
            use = {"type": "tool_use", "id": call, "name": "Bash", "input": arguments}
            result = {"type": "tool_result", "tool_use_id": call, "content": output}
            return [
                {"type": "assistant", "message": {"content": [use]}},
                {"type": "user", "message": {"content": [result]}},
            ]
        case "codex":
            item = {"type": "CommandExecution", "command": ["sh", "-c", command], "aggregated_output": output}
            return [{"type": "event_msg", "payload": {"type": "item_completed", "item": item}}]
        case "gemini":
            result = [{"functionResponse": {"response": {"output": output}}}]
            done = {"id": call, "name": "run_shell_command", "args": arguments, "status": "success", "result": result}
            return [{"type": "gemini", "content": "", "toolCalls": [done]}]
        case "cursor":
            return []
        case "copilot":
            request = {"toolCallId": call, "name": "bash", "arguments": arguments}
            done = {"toolCallId": call, "success": True, "result": {"content": output}}
            return [
                {"type": "assistant.message", "data": {"toolRequests": [request]}},
                {"type": "tool.execution_complete", "data": done},
            ]


class Agent:
    def __init__(self, user, host, folder=None, env=None):
        self.user, self.host, self.folder, self.env = user, host, folder or user.repo, env or {}
        self.session = str(uuid.uuid4())
        self.notices = []
        name = "rollout-1.jsonl" if host == "codex" else "events.jsonl"
        self.transcript = user.home / f".{host}" / "session-state" / self.session / name
        self.transcript.parent.mkdir(parents=True)

    def payload(self, name, **fields):
        ours = {
            **dict.fromkeys(("session_id", "sessionId", "conversation_id"), self.session),
            **dict.fromkeys(("transcript_path", "transcriptPath"), str(self.transcript)),
            "cwd": str(self.folder),
            "workspace_roots": [str(self.folder)],
        }
        return {key: ours.get(key, value) for key, value in sample(self.host, name).items()} | fields

    def fire(self, event, harness=None, **fields):
        """Run the hook for an event (or a sample's name), and return its reply."""
        name = dict(zip(EVENTS, EVENT_SAMPLES[self.host], strict=True)).get(event, event)
        flags = ["--event", name.partition(".")[0]] if self.host == "copilot" else []
        stdin = json.dumps(self.payload(name, **fields))
        done = self.user.run("hook", "--harness", harness or self.host, *flags, stdin=stdin, env=self.env, cwd="/")
        assert done.stderr == ""
        return self.shown(json.loads(done.stdout))

    def shown(self, reply):
        self.notices += filter(None, [notice_of(reply)])
        return reply

    def write(self, *rows):
        with self.transcript.open("a") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)

    def start(self):
        return context_of(self.fire("start"))

    def ask(self, prompt):
        row = transcript_rows(self.host, "user", prompt)
        if self.host == "codex":  # The only one whose prompt is on disk before the hook runs.
            self.write(row)
        reply = self.fire("prompt", prompt=prompt, **({"transformedPrompt": prompt} if self.host == "copilot" else {}))
        if self.host != "codex":
            self.write(row)
        return context_of(reply)

    def shell(self, command, output="ok"):
        self.write(*call_rows(self.host, command, output))
        if self.host == "cursor":
            self.fire("tool", tool_input={"command": command}, tool_output=output)

    def answer(self, text):
        self.write(transcript_rows(self.host, "assistant", text))
        if self.host == "cursor":
            self.fire("afterAgentResponse", text=text)
        field = {"claude": "last_assistant_message", "codex": "last_assistant_message", "gemini": "prompt_response"}
        reply = self.fire("stop", **({field[self.host]: text} if self.host in field else {}))
        assert reply.keys() <= {"systemMessage", "type", "message"}, "anything else could restart the turn"

    def turn(self, prompt, answer="Done."):
        context = self.ask(prompt)
        self.answer(answer)
        return context

    def opening(self, prompt="Hello"):
        """All that reaches the model by its first request."""
        return f"{self.start()}\n{self.ask(prompt)}"


def stored(user):
    """Every local episode, once the queue is drained. In this process, which is much quicker than the commands."""
    with mock.patch.dict(os.environ, user.env):
        folders = paths.locate()
        if spool.waiting(folders):
            with spool.locked(folders):
                queue.drain(folders)
        with stores.local(folders, create=False) as memory:
            return list(memory.export(Selection()))


def texts(user):
    return [episode["text"] for episode in stored(user)]


def files_holding(folder, text):
    return [path for path, content in contents(folder).items() if text.encode() in content.lower()]
