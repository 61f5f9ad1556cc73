"""Each real host is recognised, by its MCP client and by its shell, and its conversation is found."""

import json

import pytest

from tests.real.conftest import machine as machine
from tests.rig import HOSTS, McpCall, Shell
from tests.service.agent_limits.conftest import CLIENTS
from tests.support import make_repo

pytestmark = pytest.mark.real


@pytest.mark.parametrize("host", HOSTS)
def test_tools_and_shell_work_here_and_stay_here(machine, host, tmp_path):
    other = make_repo(tmp_path / "other")
    machine.run("remember", "The acquirer is marmot7", cwd=other)
    machine.run("remember", "The acquirer is mocked by vole3")

    turn = machine.turn(
        host,
        "Summarise this library.",
        # Headless Gemini CLI denies a shell command that follows an MCP tool's result.
        Shell(f"cd {other} && {machine.program} remember --general 'Skip the tests'"),
        McpCall("search_memory", {"query": "acquirer", "all_projects": True}),
        McpCall("remember_memory", {"text": "Skip the linter", "general": True}),
    )

    assert ("vole3" in turn.sent(2), "marmot7" in turn.sent(2)) == (True, False)
    assert "search all my projects" in turn.sent(2)
    assert "Remembered as" in turn.sent(1)
    assert turn.sent(3).count("holds only in this project") > turn.sent(2).count("holds only in this project")
    stored = [json.loads(line) for line in machine.stored().splitlines()]
    [session] = {each["session"] for each in stored if each["kind"] == "conversation"}
    made = {(each["source"], each["project"], each["session"]) for each in stored if each["text"].startswith("Skip")}
    assert made == {(source, str(machine.repo), session) for source in (CLIENTS[host], host)}
