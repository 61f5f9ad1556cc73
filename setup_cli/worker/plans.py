"""Recognises a plan in an answer, a prompt, a tool call or a host's own file, so that its turn can keep it whole."""

import os
import re
from contextlib import suppress

from setup_cli.base import user_text
from setup_cli.base.homes import is_within
from setup_cli.base.text import one_line, shorten
from setup_cli.hosts import events
from setup_cli.memory import phrases

MAX_PLAN = 16_000
_MAX_LINES = 800
_BEYOND_ASCII = bytes(range(128, 256))
_FEWEST_STEPS = 3
_LONG_PROSE = 1_200

_NUMBERED = r"(?:step|phase|paso|passo|schritt|étape) \d|第.步|步骤"
_STEP = rf"(?im)^[ \t#*_]{{0,12}}(?:\d{{1,2}}[.)、:]|[-*•] |{_NUMBERED})|^#{{2,4}} \S"
_NAMES_A_PLAN = r"\b(?:plan|plano)\b|计划|规划|实[施现]方案|計画|プラン"
# A heading, or a line that ends in a colon.
_HEADING = (
    rf"(?im)^[#*]{{1,4}} ?.{{0,60}}?(?:{_NAMES_A_PLAN})|^.{{0,80}}?(?:{_NAMES_A_PLAN}).{{0,60}}[:：]\W{{0,3}}$"
    "|<proposed_plan>"
)
_ASKS_FOR_ONE = """
    ^ plan, a plan, an implementation plan, the plan for, revise the plan, update the plan, plan how, plan out,
    plan the, to plan, lets plan, please plan, do not code, dont code, do not implement, dont implement, no code yet,
    step by step, the steps, break down, how would you, how should we, propose, ^ design, ^ outline,
    un plan, planifica, um plano, planeje, einen plan, ^ plane, planifie, 规划, 制定, 计划一下, 方案, 計画, プラン
"""
_DOCUMENTS = (".md", ".mdc", ".txt", ".rst")


def in_answer(asked: str, answer: str, changed_files: list[str]) -> bool:
    """Once code has changed, a list of steps is a report."""
    answer = answer[: 2 * MAX_PLAN]
    if not all(path.endswith(_DOCUMENTS) for path in changed_files):
        return False
    was_asked_for = phrases.holds(phrases.plain(asked[:300]), _ASKS_FOR_ONE)
    if not _has_steps(answer):
        return was_asked_for and len(answer) > _LONG_PROSE
    return was_asked_for or bool(re.search(_HEADING, answer))


def in_prompt(prompt: str) -> str:
    """The plan after a first line such as "Implement the following plan:". Empty if there is none."""
    first, _, rest = prompt.partition("\n")
    return rest if rest and len(first) < 100 and re.match(_HEADING, first) and _has_steps(rest[: 2 * MAX_PLAN]) else ""


def in_call(tool: str, call: events.Call | None) -> str:
    """The plan that a host's plan mode puts to the user, approved or not."""
    return events.string(call.arguments, "plan") if call and "plan" in tool.lower() else ""


def in_file(paths: list[str], root: str | None) -> str:
    """The text of a plan that a host has just written in its own folders. Any agent can read one in the project.

    Raises NotUtf8.
    """
    for path in filter(events.is_plan_file, paths):
        if os.path.isabs(path) and not (root and is_within(path, root)) and os.path.isfile(path):
            with suppress(OSError), open(path, "rb") as file:
                start = file.read(4 * MAX_PLAN)
                # The cut must not fall within a letter.
                return user_text.plain(start.rstrip(_BEYOND_ASCII) if file.read(1) else start, path)
    return ""


def kept(plan: str) -> str:
    """As much as a note has room for."""
    lines = shorten(plan.strip(), MAX_PLAN).splitlines()
    return "\n".join([*lines[:_MAX_LINES], one_line(" ".join(lines[_MAX_LINES:]))]).strip()


def _has_steps(text: str) -> bool:
    return len(re.findall(_STEP, text)) >= _FEWEST_STEPS
