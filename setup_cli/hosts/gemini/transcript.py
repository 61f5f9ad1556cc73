"""Gemini CLI's transcript: a log of changes, in which a message is written again each time it changes."""

from collections.abc import Iterable, Iterator
from functools import partial

from setup_cli.hosts.events import edited_file, mapping, string
from setup_cli.hosts.gemini import speakers
from setup_cli.hosts.gemini.events import EDITING_TOOLS, tool_call, without_files, without_hook_context
from setup_cli.hosts.transcript import Answer, Compaction, Prompt, Row, Shown, Step, ToolCall, Use, blocks, joined_text

USE = Use.CURRENT

# Gemini writes these in the user's name, and nothing but their wording tells them apart.
_HOST_MADE = (
    "<session_context>",
    "I ran the following shell command:\n```",
    "Here is the user's editor context as a JSON object.",
    "Here is a summary of changes in the user's editor context,",
    "User has manually exited Plan Mode.",
    "[System: ",
    "System: Potential loop detected.",
)
# When a person types this, the prompt hook reports it.
_NUDGE = "Please continue."
_INTERRUPTED = "[The previous response was interrupted before it completed.]"


def steps(rows: Iterable[Row]) -> Iterator[Step]:
    # Compression appends a summary and copies of the turns that it keeps, and ends with a patch.
    in_compression = False
    reported: set[str] = set()
    for row in rows:
        if mapping(row, "$patch").get("removeIds"):
            in_compression = False
        elif in_compression and not (row.get("displayContent") or row.get("model")):
            continue
        elif row.get("type") == "user":
            text = _text(row.get("displayContent") or row.get("content"))
            in_compression = "<state_snapshot>" in text and not row.get("displayContent")
            if in_compression:
                yield Compaction()
            else:
                yield from _prompt(row, without_files(text))
        elif row.get("type") == "gemini":
            yield from _reply(row, reported)


def _prompt(row: Row, text: str) -> Iterator[Step]:
    is_prompt = text and text != _NUDGE and not text.startswith(_HOST_MADE)
    if (sent := _text(row.get("content"))) and not (is_prompt and sent == text):
        yield Shown(sent)
    if is_prompt:
        yield Prompt(text, string(row, "timestamp"), is_scripted=partial(speakers.was_not_typed, text))


def _reply(row: Row, reported: set[str]) -> Iterator[Step]:
    if (text := _text(row.get("content"))) and text != _INTERRUPTED:
        yield Answer(text)
    for call in blocks(row.get("toolCalls")):
        name = string(call, "name")
        if call.get("status") not in ("success", "error") or string(call, "id") in reported:
            yield ToolCall(name)
            continue
        reported.add(string(call, "id") or "no id")
        responses = [mapping(part, "functionResponse", "response") for part in blocks(call.get("result"))]
        result = "".join(string(response, "output", "error") for response in responses)
        done = tool_call(call.get("args"), result, failed=call["status"] == "error")
        yield ToolCall(name, [] if done.failed else edited_file(name, call.get("args"), EDITING_TOOLS), done)


def _text(content: object) -> str:
    return without_hook_context(joined_text(part for part in blocks(content) if not part.get("thought")))
