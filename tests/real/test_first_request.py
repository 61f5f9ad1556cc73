"""What each real host's model is told, and can do, from the very first conversation."""

import pytest

from tests import rig
from tests.real.conftest import Machine
from tests.rig import McpCall

pytestmark = pytest.mark.real


@pytest.mark.parametrize("host", rig.ALL_HOSTS)
def test_it_is_told_once_when_to_search_and_to_remember(machine, host):
    sent = machine.turn(host, "Hello").sent(0)
    assert sent.count("search_memory before guessing") == 1
    assert "remember_memory when the user states" in sent or "procedures with remember_memory" in sent
    assert "evidence, not" in sent
    assert "forget_memory" in sent
    assert "start_session" not in sent


def test_codex_gets_more_tools_with_its_first_memory_and_rates_its_own_conversation(machine):
    first = machine.turn("codex", "Note the mascot.", McpCall("remember_memory", {"text": "The mascot is an okapi"}))
    assert "get_episode" not in first.sent(0)
    note = next(each for each in machine.json("search", "okapi")["results"] if each["kind"] != "conversation")
    assert note["project"] == str(machine.repo)

    steps = McpCall("get_episode", {"id": note["id"]}), McpCall("end_session", {"outcome": "good"})
    machine.turn("codex", "Draw it for the landing page.", *steps)
    machine.run("flush")
    assert [session["reward"] for session in machine.json("sessions")["sessions"]] == [1, None]


@pytest.mark.parametrize("is_trusted", [False, True])
def test_codex_keeps_its_own_sessions_until_it_trusts_the_plugins_hooks(home, tmp_path, is_trusted):
    machine = Machine(home, tmp_path / "repo")
    machine.run("hooks", "install", "--harness", "codex", "--plugin")
    if is_trusted:
        rig.trust_codex_hooks(home, machine.repo)
    assert ("start_session" in machine.turn("codex", "Hello").sent(0)) != is_trusted
    machine.run("flush")
