"""A plain turn costs the worker only what it needs."""

import subprocess
import sys

from setup_cli.base import paths
from setup_cli.state import spool
from tests.agent import Agent, texts

LIBRARIES = {"typer", "rich", "httpx", "tomllib", "tomlkit", "shutil", "heapq"}
OURS = """
    memory.llm memory.semantic service.meaning service.router backends.team.copy backends.reme worker.renaming
    addons.starter.refreshing addons.memento.writing addons.keeper.copy addons.sync.syncing base.redaction.prose
"""
_RUN = """
import sys
from setup_cli.base import paths
from setup_cli.memory.statements import languages
from setup_cli.service import run_worker
run_worker.main(paths.locate(started_by_host=True))
print(*sys.modules)
print(*(name for name, marker in vars(languages.English).items() if "pattern" in getattr(marker, "__dict__", ())))
"""


def test_a_plain_turn_loads_no_unused_feature_and_compiles_no_rule(user):
    user.run("remember", "Deploys go through staging")
    agent = Agent(user, "claude")
    with spool.locked(paths.locate()):
        agent.ask("Why does the billing test fail? It passed yesterday.")
        agent.answer("The mapping in the code had a typo.")
    done = subprocess.run([sys.executable, "-c", _RUN], env=user.env, capture_output=True, text=True, check=True)
    modules, markers = (set(line.split()) for line in done.stdout.splitlines())
    assert spool.waiting(paths.locate()) == []
    assert not modules & {*LIBRARIES, *(f"setup_cli.{name}" for name in OURS.split())}
    assert markers == {"signs", "cues"}
    assert any("had a typo" in text for text in texts(user))
