"""A task started in one real host gathers what is learned in another."""

import pytest

from tests import rig
from tests.rig import McpCall
from tests.support import make_repo

pytestmark = pytest.mark.real


def test_a_task_started_in_claude_gathers_what_codex_learns_in_another_repository(machine, tmp_path):
    machine.run("task", "add", "Split PDF rendering")
    machine.turn("claude", "Begin the task.", McpCall("update_task", {"action": "start", "task": "pdf"}))

    other = make_repo(tmp_path / "other")
    keep = McpCall("remember_memory", {"text": "Fonts take 900 ms to load", "project": str(other)})
    turn = rig.drive("codex", "Profile it.", keep, home=machine.home, cwd=other)
    assert "attaches to it): Split PDF rendering" in turn.sent(0)

    filed = machine.json("task", "done")["summaries"]
    assert {each["project"]: "900 ms" in each["text"] for each in filed} == {str(machine.repo): False, str(other): True}
