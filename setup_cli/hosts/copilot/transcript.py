"""Copilot CLI's event log. Injected context is in `transformedContent` and tool results, which are never read."""

from collections.abc import Iterable, Iterator

from setup_cli.hosts.copilot.events import changed_files, without_skills
from setup_cli.hosts.events import string
from setup_cli.hosts.transcript import Answer, HostPrompt, Prompt, Row, Step, ToolCall, Use, blocks, mapping

USE = Use.LAGGING


def steps(rows: Iterable[Row]) -> Iterator[Step]:
    # An edit counts once its result says that it succeeded.
    edits: dict[str, ToolCall] = {}
    for row in rows:
        data = mapping(row, "data")
        if row.get("agentId") or data.get("parentToolCallId"):
            continue
        text = string(data, "content").strip()
        match row.get("type"):
            case "user.message" if data.get("source") not in (None, "user"):
                yield HostPrompt()
            case "user.message" if text:
                yield Prompt(without_skills(text), string(row, "timestamp"))
            case "assistant.message":
                if text:
                    yield Answer(text)
                for call in blocks(data.get("toolRequests")):
                    name = string(call, "name")
                    yield ToolCall(name)
                    edits[string(call, "toolCallId")] = ToolCall(name, changed_files(name, call.get("arguments")))
            case "tool.execution_complete":
                if (edit := edits.pop(string(data, "toolCallId"), None)) and data.get("success"):
                    yield edit
