"""Codex's rollout file. Only completed items are read: the other lines repeat them, with injected text mixed in."""

import shlex
from collections.abc import Iterable, Iterator

from setup_cli.hosts.events import Call, string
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
                output, failed = string(item, "aggregated_output"), item.get("exit_code") not in (0, None)
                yield ToolCall("Bash", [], Call({"command": _command_line(item.get("command"))}, output, failed=failed))
            case "McpToolCall":
                output = joined_text(blocks(mapping(item, "result").get("content")))
                call = Call(item.get("arguments"), output, failed=item.get("status") != "completed")
                yield ToolCall(f"{string(item, 'server')}-{string(item, 'tool')}", [], call)
            case "FileChange" if item.get("status") == "completed":
                yield ToolCall("apply_patch", list(mapping(item, "changes")), Call({}, "", failed=False))


def _command_line(argv: object) -> str:
    words = [str(word) for word in argv] if isinstance(argv, list) else []
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc", "-Command") else shlex.join(words)
