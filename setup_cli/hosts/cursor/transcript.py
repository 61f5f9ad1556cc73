"""Cursor's transcript. It mixes reasoning into answers, so it is read only where no prompt hook fires (`-p`)."""

from collections.abc import Iterable, Iterator

from setup_cli.hosts.cursor.events import EDITING_TOOLS, speaker_of
from setup_cli.hosts.events import Call, edited_file, mapping, string
from setup_cli.hosts.transcript import Answer, Prompt, Row, Step, ToolCall, Use, blocks, inside, joined_text

USE = Use.LAST_RESORT


def steps(rows: Iterable[Row]) -> Iterator[Step]:
    for row in rows:
        content = blocks(mapping(row, "message").get("content"))
        if row.get("role") == "user" and (query := inside(joined_text(content), "user_query")):
            yield Prompt(query, speaker=speaker_of(query))
        elif row.get("role") == "assistant":
            if text := joined_text(content).removesuffix("[REDACTED]").strip():
                yield Answer(text)
            for call in (block for block in content if block.get("type") == "tool_use"):
                name = string(call, "name")
                # No result is written here.
                done = Call(call.get("input"), "", failed=False)
                yield ToolCall(name, edited_file(name, call.get("input"), EDITING_TOOLS), done)
