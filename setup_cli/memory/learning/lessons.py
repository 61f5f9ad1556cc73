"""What a rated session teaches, read from its trace with no model."""

import re
from dataclasses import dataclass

from setup_cli.base.text import shorten
from setup_cli.memory.learning.traces import EDIT, SHELL, Call, Trace

MAX_STEPS = 8
MAX_FIXES = 3

_LOOKING_AROUND = re.compile(
    r"(ls|cat|head|tail|less|pwd|cd|echo|printf|find|fd|grep|rg|which|wc|tree|stat|file|diff|sleep|true|env|nl|sort"
    r"|sed -n|git (status|diff|log|show|branch|blame|grep|ls-files|rev-parse)|memstore)( |$)"
)
_WRITES_A_FILE = re.compile(r"(?<![\d&])>(?! ?/dev/null|&)")
_EXIT_NOTICE = re.compile(r"^(Error: )?Exit code:? \d+ ?", re.IGNORECASE)


@dataclass(frozen=True)
class Failure:
    step: str
    error: str
    # What was done between the failure and the next success.
    fixed_by: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.step} failed" + (f" with: {self.error}" if self.error else "")


@dataclass(frozen=True)
class Lesson:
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

    def fixes(self) -> list[str]:
        fixed = [failure for failure in self.failures if failure.error and failure.fixed_by]
        return [f"Error: {failure}\nFixed by: {'; '.join(failure.fixed_by)}" for failure in fixed if self.is_good]


def lesson(trace: Trace, reward: float, reason: str) -> Lesson:
    actions = [call for call in trace.calls if step_of(call)]
    # The last of each repeated step, since that is the one that led to the outcome.
    worked = list(dict.fromkeys(step_of(call) for call in reversed(actions) if not call.failed))[::-1]
    failures = {step_of(call): _failure(call, actions[at + 1 :]) for at, call in enumerate(actions) if call.failed}
    return Lesson(
        task=shorten(_task(trace.prompts), 300),
        is_good=reward > 0,
        steps=tuple(worked[-MAX_STEPS:]),
        failures=tuple(failure for failure in failures.values() if not failure.step.startswith(EDIT))[-MAX_FIXES:],
        conclusion=shorten(trace.answers[-1], 250) if trace.answers else "",
        reason=shorten(reason, 250),
    )


def step_of(call: Call) -> str:
    """How advice names a call; empty for one that changes and proves nothing."""
    if call.tool == EDIT:
        return f"{EDIT} `{call.arguments}`"
    if call.tool != SHELL or not call.arguments:
        return ""
    parts = re.split(r" ?(?:&&|\|\|?|;) ?", call.arguments)
    only_looks = all(_LOOKING_AROUND.match(part) for part in parts) and not _WRITES_A_FILE.search(call.arguments)
    return "" if only_looks else "`" + shorten(call.arguments, 160).replace("`", "'") + "`"


def was_applied(advice: str, trace: Trace) -> bool:
    """Whether the session took at least half of the advised steps or, given only warnings, heeded them."""
    done = {step_of(call).removeprefix(f"{EDIT} ") for call in trace.calls}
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


def _failure(failed: Call, later: list[Call]) -> Failure:
    retried = next(
        (at for at, call in enumerate(later) if call.arguments == failed.arguments and not call.failed), None
    )
    if retried is None:  # Perhaps another form of the same command was what worked.
        program = failed.arguments.split()[0]
        between = [call for call in later if not call.failed and program in call.arguments.split()][:1]
    else:
        between = [call for call in later[:retried] if not call.failed]
    fixed_by = tuple(dict.fromkeys(map(step_of, between)))[-MAX_STEPS:]
    return Failure(step_of(failed), _EXIT_NOTICE.sub("", failed.result), fixed_by)
