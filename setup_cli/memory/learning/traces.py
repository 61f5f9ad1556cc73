"""The text of a turn's trace: a labelled line for the prompt, each tool call and its result, and the answer.

Lines rather than JSON, so that a forgotten passage can be cut out and leave the rest readable.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

# In the place of a tool's name, whatever the host calls them.
SHELL = "shell"
EDIT = "edit"

MAX_ARGUMENTS = 300
MAX_RESULT = 200


@dataclass
class Call:
    tool: str
    arguments: str
    result: str = ""
    failed: bool = False


@dataclass
class Trace:
    prompts: list[str] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)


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
