"""Copilot CLI's event log. Injected context is in `transformedContent`, never read, and after tool results."""

from collections.abc import Iterable, Iterator

from setup_cli.hosts.copilot.events import changed_files, tool_call, unwrapped
from setup_cli.hosts.events import PERSON, SCRIPT, mapping, string
from setup_cli.hosts.transcript import Answer, Driver, HostPrompt, Prompt, Row, Step, ToolCall, Use, blocks

USE = Use.LAGGING

# Nothing but the opening of the system prompt, which each run writes, tells `copilot -p` from a person.
_SCRIPTED = "running in non-interactive mode"


def steps(rows: Iterable[Row]) -> Iterator[Step]:
    running: dict[str, Row] = {}
    for row in rows:
        data = mapping(row, "data")
        if row.get("agentId") or data.get("parentToolCallId"):
            continue
        text = string(data, "content").strip()
        match row.get("type"):
            case "user.message" if data.get("source") not in (None, "user"):
                yield HostPrompt()
            case "user.message" if text:
                yield Prompt(unwrapped(text), string(row, "timestamp"))
            case "system.message" if text.startswith("You are "):
                yield Driver(SCRIPT if _SCRIPTED in text[:400] else PERSON, is_late=True)
            case "assistant.message":
                if text:
                    yield Answer(text)
                for call in blocks(data.get("toolRequests")):
                    yield ToolCall(string(call, "name"))
                    running[string(call, "toolCallId")] = call
            case "tool.execution_complete" if request := running.pop(string(data, "toolCallId"), None):
                yield _finished(request, data)


def _finished(request: Row, data: Row) -> ToolCall:
    name, arguments = string(request, "name"), request.get("arguments")
    result = string(data.get("result"), "content") or string(data.get("error"), "message")
    done = tool_call(
        arguments, result.partition(f'Tool "{name}" succeeded. Additional guidance')[0], failed=not data.get("success")
    )
    return ToolCall(name, [] if done.failed else changed_files(name, arguments), done)
