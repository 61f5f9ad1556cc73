"""Codex's rollout file. Words come only from completed items: other lines repeat them, with injected text."""

import shlex
from collections.abc import Iterable, Iterator

from setup_cli.hosts.codex.events import unwrapped
from setup_cli.hosts.events import PERSON, SCRIPT, Call, mapping, string
from setup_cli.hosts.transcript import Answer, Driver, Prompt, Row, Shown, Step, ToolCall, Use, blocks, joined_text

USE = Use.CURRENT

# By what began the conversation, or the turn: `codex exec resume` can go on with a person's, and the other way round.
_DRIVERS = {"exec": SCRIPT, "mcp": SCRIPT, "user": PERSON}


def steps(rows: Iterable[Row]) -> Iterator[Step]:
    for row in rows:
        if speaker := _DRIVERS.get(_started_by(row)):
            yield Driver(speaker)
        if row.get("type") != "event_msg" or mapping(row, "payload").get("type") != "item_completed":
            continue
        item = mapping(row, "payload", "item")
        text = joined_text(blocks(item.get("content")))
        match item.get("type"):
            case "UserMessage" if text:
                if (typed := unwrapped(text)) != text:
                    yield Shown(text)
                yield Prompt(typed, string(row, "timestamp"))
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
                changes = mapping(item, "changes")
                yield ToolCall("apply_patch", list(changes), Call(changes, "", failed=False))


def _started_by(row: Row) -> str:
    if row.get("type") == "session_meta":
        return string(row.get("payload"), "source")
    return string(mapping(row, "payload", "turn_attribution"), "turn_trigger")


def _command_line(argv: object) -> str:
    words = [str(word) for word in argv] if isinstance(argv, list) else []
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc", "-Command") else shlex.join(words)
