"""Claude Code's transcript. Injected context is in `attachment` rows of types that are never read."""

from collections.abc import Iterable, Iterator

from setup_cli.base.text import without_spans
from setup_cli.hosts.claude import prompts
from setup_cli.hosts.claude.events import EDITING_TOOLS, HOST_MADE_PROMPTS
from setup_cli.hosts.events import AGENT, Call, edited_file, mapping, string
from setup_cli.hosts.transcript import (
    Answer,
    HostPrompt,
    Prompt,
    Row,
    Shown,
    Step,
    ToolCall,
    Use,
    blocks,
    inside,
    joined_text,
)

USE = Use.CURRENT

# It comes before each command that the host runs itself.
_NOT_FOR_THE_MODEL = "<local-command-caveat>"
# The model answers these: a background task's result, and the output of the user's `!command`.
_REPORTS = ("<task-notification>", "<bash-stdout>")


def steps(rows: Iterable[Row]) -> Iterator[Step]:
    running: dict[str, Row] = {}
    for row in _without_local_commands(_without_inherited(rows)):
        content = _content(row)
        text = joined_text(content)
        if row.get("isSidechain") or row.get("isCompactSummary") or row.get("isApiErrorMessage"):
            continue
        if row.get("isMeta"):  # Such as a command's template, with the output of its inline commands.
            yield Shown(text)
        elif row.get("type") == "user":
            yield from _prompt(row, text)
            for result in content:
                if use := running.pop(string(result, "tool_use_id"), None):
                    yield _finished(use, result)
        elif (typed_ahead := mapping(row, "attachment")).get("type") == "queued_command":
            yield from _prompt(row, joined_text(blocks(typed_ahead.get("prompt"))))
        elif mentioned := string(mapping(row, "attachment", "content", "file"), "content"):
            yield Shown(mentioned)
        elif row.get("type") == "assistant" and mapping(row, "message").get("model") != "<synthetic>":
            if text:
                yield Answer(text)
            for call in (block for block in content if block.get("type") == "tool_use"):
                yield ToolCall(string(call, "name"))
                running[string(call, "id") or "no id"] = call


def _without_local_commands(rows: Iterable[Row]) -> Iterator[Row]:
    follows_caveat = False
    for row in rows:
        text = string(row.get("message"), "content")
        if not (follows_caveat and text.startswith("<command-name>")):
            yield row
        if row.get("type") == "user":
            follows_caveat = text.startswith(_NOT_FOR_THE_MODEL)


def _without_inherited(rows: Iterable[Row]) -> Iterator[Row]:
    """Skip the copy of its parent's turns that a fork begins with. Each has the fork's `promptId`."""
    is_at_start = is_inherited = False
    for row in rows:
        is_at_start |= "parentUuid" in row and row["parentUuid"] is None and not row.get("isSidechain")
        if is_at_start and row.get("type") == "user":
            if row.get("turnPromptId") and row.get("promptId"):
                is_at_start = is_inherited = row["turnPromptId"] != row["promptId"]
            elif is_inherited and _is_user_prompt(row):
                is_inherited = False  # Nothing says whose it is.
        if not is_inherited:
            yield row


def _is_user_prompt(row: Row) -> bool:
    return not row.get("isMeta") and any(isinstance(step, Prompt) for step in _prompt(row, joined_text(_content(row))))


def _content(row: Row) -> list[Row]:
    return blocks(mapping(row, "message").get("content"))


def _finished(use: Row, result: Row) -> ToolCall:
    name, failed = string(use, "name"), bool(result.get("is_error"))
    output = without_spans(joined_text(blocks(result.get("content"))), "<system-reminder>", "</system-reminder>")
    changed = [] if failed else edited_file(name, use.get("input"), EDITING_TOOLS)
    return ToolCall(name, changed, Call(use.get("input"), output, failed=failed))


def _prompt(row: Row, written: str) -> Iterator[Step]:
    if mapping(row, "origin").get("kind") == "task-notification" or written.startswith(_REPORTS):
        yield Shown(written)
        yield HostPrompt()
        return
    text = prompts.unwrapped(written)
    if text != written:
        yield Shown(written)
    if text.startswith("<command-"):
        text = f"{inside(text, 'command-name')} {inside(text, 'command-args')}".strip()
    if text and not text.startswith(HOST_MADE_PROMPTS) and not prompts.is_local_command(text):
        is_own_reminder = row.get("turnOrigin") == "scheduled"
        speaker = AGENT if is_own_reminder else prompts.speaker(text, string(row, "entrypoint"))
        yield Prompt(text, string(row, "timestamp"), speaker)
