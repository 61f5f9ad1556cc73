"""What a rated session teaches, read from its trace with no model."""

import re
from typing import NamedTuple

from setup_cli.base.text import shorten
from setup_cli.memory.forgetting.tombstones import GAP
from setup_cli.memory.learning import commands, errors
from setup_cli.memory.learning.traces import AT_ROOT, EDIT, SHELL, Call, Trace

MAX_STEPS = 8
MAX_PITFALLS = 3


class Failure(NamedTuple):
    step: str
    error: str

    def __str__(self) -> str:
        return f"{self.step} failed" + (f" with: {self.error}" if self.error else "")


class Lesson(NamedTuple):
    task: str
    is_good: bool
    steps: tuple[str, ...]
    failures: tuple[Failure, ...]
    conclusion: str
    reason: str

    def advice(self) -> str:
        """Empty if there is nothing to pass on."""
        lines = []
        if self.steps:
            label = "Steps that worked" if self.is_good else "Tried, with a bad outcome"
            lines.append(f"{label}: {'; '.join(self.steps)}")
        lines += [f"Pitfall: {failure}" for failure in self.failures]
        if self.reason:
            lines.append(f"{'Why it was good' if self.is_good else 'Pitfall'}: {self.reason}")
        if lines and self.is_good and self.conclusion:
            lines.append(f"Concluded: {self.conclusion}")
        return "\n".join([f"Task: {self.task}", *lines]) if lines and self.task else ""


def lesson(trace: Trace, reward: float, reason: str) -> Lesson:
    actions = [call for call in trace.calls if step_of(call)]
    # The last of each repeated step, since that is the one that led to the outcome.
    worked = list(dict.fromkeys(step_of(call) for call in reversed(actions) if not call.failed))[::-1]
    failures = {step_of(call): _failure(call) for call in actions if call.failed}
    return Lesson(
        task=shorten(_task(trace.prompts), 300),
        is_good=reward > 0,
        steps=tuple(worked[-MAX_STEPS:]),
        failures=tuple(failure for failure in failures.values() if not failure.step.startswith(EDIT))[-MAX_PITFALLS:],
        conclusion=shorten(trace.answers[-1], 250) if trace.answers else "",
        reason=shorten(reason, 250),
    )


def step_of(call: Call) -> str:
    """How advice names a call; empty for one that changes and proves nothing."""
    if call.tool == EDIT:
        return f"{EDIT} `{call.arguments}`"
    if call.tool != SHELL or call.arguments in ("", GAP):
        return ""
    line = call.arguments.replace(AT_ROOT, "")
    return "" if commands.only_looks(line) else "`" + shorten(line, 160).replace("`", "'") + "`"


def was_applied(advice: str, trace: Trace) -> bool:
    """Whether the session took at least half of the advised steps or, given only warnings, heeded them."""
    done = {step_of(call).removeprefix(f"{EDIT} ") for call in trace.calls}
    done |= {f"`{' '.join(part)}`" for call in trace.calls for part in commands.parts(call.arguments)}
    labelled = [(line.partition(":")[0], re.findall("`[^`]+`", line)) for line in advice.split("\n")]
    warned = {step for label, steps in labelled if label.startswith(("Pitfall", "Tried")) for step in steps}
    unadvised = ("Task", "Error", "Concluded", "Why", "Pitfall", "Tried")
    if advised := {step for label, steps in labelled if not label.startswith(unadvised) for step in steps}:
        return len(advised & done) * 2 >= len(advised)
    return bool(warned and trace.calls) and not warned & done


def _task(prompts: list[str]) -> str:
    """Pick the prompt that sets the task: a greeting or a command can come first."""
    tasks = (prompt for prompt in prompts if len(prompt) > 15 and not prompt.startswith("/"))
    return next(tasks, " ".join(prompts[:1]))


def _failure(failed: Call) -> Failure:
    return Failure(step_of(failed), errors.without_exit_notice(failed.result))
