"""A plan is made in the real Claude Code, and built in the real Codex."""

import pytest

from tests.rig import PlanFile, Shell

pytestmark = pytest.mark.real


def plan_of(count):
    steps = (
        f"{n}. STEP{n}: change the consumer, add a unit test, and put a note in the runbook." for n in range(count)
    )
    return "The consumer checks each signature. " * 30 + "\n\n" + "\n".join(steps) + "\n\nRisks: duplicates. " * 30


def missing(sent, count):
    return [n for n in range(count) if f"STEP{n}: change the consumer, add a unit test" not in sent]


def test_every_step_of_an_answer_reaches_codex(machine):
    machine.turn("claude", "Plan the webhook retry rework. Do not code yet.", answer=plan_of(12))
    machine.turn("claude", "What is the difference between TCP and UDP?", answer="One has connections.")
    machine.run("flush")

    assert missing(machine.turn("codex", "Implement the plan").sent(0), 12) == []


def test_every_step_of_a_long_plan_from_plan_mode_reaches_codex(machine):
    written = PlanFile(plan_of(120))
    machine.turn("claude", "Rework the webhook retries.", written, arguments=["--permission-mode=plan"])
    machine.run("flush")

    turn = machine.turn("codex", "Build what Claude planned", Shell("true"))

    assert 0 not in missing(turn.sent(0), 120)
    assert missing(turn.sent(1), 120) == []
