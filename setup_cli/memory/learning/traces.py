"""The text of a turn's trace: a labelled line for the prompt, each tool call and its result, and the answer.

Lines rather than JSON, so that a forgotten passage can be cut out and leave the rest readable.
"""

import re
from collections.abc import Iterable

from setup_cli.base.records import Record, fresh
from setup_cli.base.tool_names import REMEMBER

# In the place of a tool's name, whatever the host calls them.
SHELL = "shell"
EDIT = "edit"

# In the place of a `cd` to the checkout, which is elsewhere for each checkout.
AT_ROOT = "cd (project root) && "

MAX_ARGUMENTS = 300
MAX_RESULT = 200

# In the text of its result, or in the structured form that some hosts show in its place.
_STORED_ID = re.compile(r"(?:Remembered as |\bid\W{1,8})([0-9a-f]{16})\b")


class Call(Record):
    tool: str
    arguments: str
    result: str = ""
    failed: bool = False


class Trace(Record):
    prompts: list[str] = fresh(list)
    calls: list[Call] = fresh(list)
    answers: list[str] = fresh(list)


def write(prompt: str, calls: Iterable[Call], answer: str) -> str:
    """Every part has to be one line already."""
    lines = [f"Asked: {prompt}"] if prompt else []
    for call in calls:
        lines.append(f"Called {call.tool}: {call.arguments}")
        lines.append(f"{'Failed' if call.failed else 'Gave'}: {call.result}")
    return "\n".join([*lines, *([f"Answered: {answer}"] if answer else [])])


def read(turns: Iterable[str]) -> Trace:
    trace = Trace()
    for line in (line for turn in turns for line in turn.split("\n")):
        label, _, rest = (part.strip() for part in line.partition(":"))
        if label == "Asked":
            trace.prompts.append(rest)
        elif label == "Answered":
            trace.answers.append(rest)
        elif label.startswith("Called "):
            trace.calls.append(Call(label.removeprefix("Called "), rest))
        elif label in ("Gave", "Failed") and trace.calls:
            trace.calls[-1].result, trace.calls[-1].failed = rest, label == "Failed"
    return trace


def of_our_tool(tool: str, output: str, *, failed: bool) -> Call:
    """Record a call of our own tool. Only the stored id is kept: recalled text must not be captured again."""
    stored = _STORED_ID.search(output) if tool.endswith(REMEMBER) and not failed else None
    return Call(tool, "", stored[1] if stored else "", failed)


def remembered_ids(trace: Trace) -> list[str]:
    return [call.result for call in trace.calls if call.tool.endswith(REMEMBER) and call.result]
