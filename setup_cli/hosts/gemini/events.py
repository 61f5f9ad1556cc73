"""Gemini CLI's hook payloads and replies."""

import os

from setup_cli.base.text import without_spans
from setup_cli.hosts import events
from setup_cli.hosts.events import Event, Payload, string

CONTEXT_LIMIT = 30_000
ANNOUNCES_CLEAR = True
EDITING_TOOLS = ("write_file", "replace")
_MENTIONED_FILES = "\n--- Content from referenced files ---"

# Context at the start is dropped or glued to the prompt, and after a tool it may go to a subagent unannounced.
_EVENTS = {
    "SessionStart": (events.START, events.NEVER),
    "BeforeAgent": (events.PROMPT, events.SURELY),
    "AfterTool": (events.TOOL, events.MAYBE),
    "AfterAgent": (events.TURN_END, events.NEVER),
    "PreCompress": (events.COMPACT, events.NEVER),
    "SessionEnd": (events.END, events.NEVER),
}


def parse(payload: Payload, event_name: str | None) -> Event | None:
    name = string(payload, "hook_event_name")
    # An "auto" PreCompress comes before every model request, whether or not anything is compressed.
    if name not in _EVENTS or payload.get("trigger") == "auto":
        return None
    kind, delivery = _EVENTS[name]
    tool, arguments = string(payload, "tool_name"), payload.get("tool_input")
    response = events.mapping(payload, "tool_response")
    failed = bool(response.get("error"))
    text = string(payload, "prompt_response" if kind == events.TURN_END else "prompt")
    event = Event(
        kind,
        string(payload, "session_id"),
        string(payload, "cwd"),
        delivery=delivery,
        # On resume, the start event names a throw-away file.
        transcript="" if kind == events.START else string(payload, "transcript_path"),
        text="" if text == "[no response text]" else without_hook_context(text),
        tool=tool,
        changed_files=[] if failed else events.edited_file(tool, arguments, EDITING_TOOLS),
        keeps_context=payload.get("source") == "resume",
        is_clear="clear" in (payload.get("source"), payload.get("reason")),
        call=tool_call(arguments, string(response, "llmContent"), failed=failed) if kind == events.TOOL else None,
    )
    if kind == events.PROMPT:
        from setup_cli.hosts.gemini import speakers  # Most events are tool calls.

        event.wrapped, event.text, event.may_be_expanded = event.text, without_files(event.text), True
        event.speaker = events.PERSON if speakers.is_in_an_editor(event.transcript) else ""
    return event


def loads(source: str, root: str) -> bool:
    if source == "gemini:memory/MEMORY.md" or events.is_loaded_through("GEMINI.md", source, root):
        return True
    # The setting `context.fileName` can name others.
    places = (root, os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"))
    return any(events.file_mentions(os.path.join(place, ".gemini", "settings.json"), f'"{source}"') for place in places)


def without_hook_context(text: str) -> str:
    return without_spans(text, "<hook_context>", "</hook_context>").strip()


def without_files(prompt: str) -> str:
    return prompt.partition(_MENTIONED_FILES)[0].strip()


def tool_call(arguments: object, result: str, *, failed: bool) -> events.Call:
    """Takes Gemini's wrapping off a tool's result."""
    text = without_hook_context(result).removeprefix("<untrusted_context>").removesuffix("</untrusted_context>")
    output = text.strip().removeprefix("Output: ").partition("\nProcess Group PGID:")[0].partition("\nExit Code:")[0]
    return events.Call(arguments, output, failed=failed or bool(events.exit_code_after("\nExit Code: ", text)))
