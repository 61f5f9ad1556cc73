"""The commands, as the model runs them in Codex's real sandbox."""

import json
import subprocess

import pytest

from tests.agent import Agent
from tests.rig import programs

pytestmark = pytest.mark.real

FACT = "The ibis queue is drained nightly"
MODES = {
    "read-only": ['sandbox_mode="read-only"'],
    # The scratch home is in /tmp.
    "workspace-write": ['sandbox_mode="workspace-write"', "sandbox_workspace_write.exclude_slash_tmp=true"],
}


@pytest.mark.parametrize("mode", MODES)
def test_reads_work_and_a_write_names_the_way_out(user, mode):
    def run(*arguments, expect=0):
        options = [word for setting in MODES[mode] for word in ("-c", setting)]
        command = ["codex", "sandbox", *options, "--", str(user.program), *arguments]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with programs.started(command, home=user.home, cwd=user.repo, **streams) as codex:
            screen = codex.communicate()[0]
        assert codex.returncode == expect, screen
        return screen

    memory = user.json("remember", FACT)["id"]
    user.run("vault", "init")
    agent = Agent(user, "codex")
    agent.turn("Where do refunds go?")
    user.run("flush")
    agent.ask("A prompt that stays in the queue")

    for command in (["search", "ibis"], ["list"], ["export"], ["show", memory], ["brief", "."]):
        assert FACT in run(*command)
    run("vault", "stats")
    for command, way_out in [
        (["remember", "Deploys go through staging"], "MCP tool remember_memory"),
        (["forget", memory, "--yes"], "MCP tool forget_memory"),
        (["outcome", "good"], "MCP tool end_session"),
        (["task", "add", "Rewrite the importer"], "terminal of their own"),
        (["doctor"], "terminal of their own"),
    ]:
        screen = run(*command, expect=1)
        assert "Codex's sandbox" in screen
        assert way_out in screen
    if mode == "workspace-write":  # Our commands tell the model to run these.
        run("vault", "add", "[D] Store cents — invalidates if we bill in fractions", "--priority", "critical")
        run("vault", "set", "1", "superseded")
        run("vault", "lint")
        run("vault", "decay")
    assert [json.loads(line)["text"] for line in user.run("export").stdout.splitlines()].count(FACT) == 1
