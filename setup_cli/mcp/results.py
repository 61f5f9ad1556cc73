"""The shape of a tool's answer."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Arguments = dict[str, "Any"]
Result = dict[str, "Any"]


def result(text: str, structured: dict[str, Any]) -> Result:
    return {"content": [{"type": "text", "text": text}], "structuredContent": structured}


def failure(message: str) -> Result:
    return {"content": [{"type": "text", "text": message}], "isError": True}
