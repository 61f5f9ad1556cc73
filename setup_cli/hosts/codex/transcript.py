"""Codex's rollout file. Only completed items are read: the other lines repeat them, with injected text mixed in."""

from collections.abc import Iterable, Iterator

from setup_cli.hosts.events import string
from setup_cli.hosts.transcript import Answer, Prompt, Row, Step, ToolCall, Use, blocks, joined_text, mapping

USE = Use.CURRENT


def steps(rows: Iterable[Row]) -> Iterator[Step]:
    for row in rows:
        if row.get("type") != "event_msg" or mapping(row, "payload").get("type") != "item_completed":
            continue
        item = mapping(row, "payload", "item")
        text = joined_text(blocks(item.get("content")))
        match item.get("type"):
            case "UserMessage" if text:
                yield Prompt(text, string(row, "timestamp"))
            case "AgentMessage" if text:
                yield Answer(text)
            case "CommandExecution":
                yield ToolCall("Bash")
            case "McpToolCall":
                yield ToolCall(string(item, "tool"))
            case "FileChange" if item.get("status") == "completed":
                yield ToolCall("apply_patch", list(mapping(item, "changes")))
