"""A plain turn costs the worker only what it needs."""

import subprocess
import sys

from setup_cli.base import paths
from setup_cli.state import spool
from tests.agent import Agent, texts

LIBRARIES = """
    typer rich httpx tomllib tomlkit shutil heapq filelock dataclasses inspect pathlib tempfile subprocess logging
    asyncio glob typing
"""
OURS = """
    memory.llm memory.semantic service.meaning service.router backends.team.copy backends.reme worker.renaming
    addons.starter.refreshing addons.memento.writing addons.keeper.copy addons.sync.syncing base.redaction.prose
    memory.browsing memory.revising memory.follow_ups memory.forgetting.erasing memory.learning.lessons
    memory.statements.claims worker.code_files.stale_files
"""
_RUN = """
import sys
from setup_cli.base import paths
from setup_cli.memory.statements import languages
from setup_cli.service import run_worker
run_worker.main(paths.locate(started_by_host=True))
print(*sys.modules)
for name, value in vars(languages.English).items():
    markers = value if isinstance(value, tuple) else getattr(value, "parts", [value])
    print(*(name for marker in markers if "pattern" in getattr(marker, "__dict__", ())), end=" ")
"""


def after_a_turn(user, prompt):
    """The modules that its worker has loaded, and the markers of which it has compiled any part."""
    user.run("remember", "Deploys go through staging, as README.md says")
    agent = Agent(user, "claude")
    # The first worker sweeps, and judges the memories' files.
    for asked, answer in (("Hello", "Hello."), (prompt, "The mapping in the code had a typo.")):
        with spool.locked(paths.locate()):
            agent.ask(asked)
            agent.answer(answer)
        done = subprocess.run([sys.executable, "-c", _RUN], env=user.env, capture_output=True, text=True, check=True)
    assert spool.waiting(paths.locate()) == []
    assert any("had a typo" in text for text in texts(user))
    return (set(line.split()) for line in done.stdout.splitlines())


def test_a_plain_turn_loads_no_unused_feature_and_compiles_no_rule(user):
    modules, markers = after_a_turn(user, "Why does the billing test fail? It passed yesterday.")
    assert not modules & {*LIBRARIES.split(), *(f"setup_cli.{name}" for name in OURS.split())}
    assert markers == {"signs", "cues"}


def test_a_cue_alone_compiles_none_of_the_longest_markers(user):
    _, markers = after_a_turn(user, "It fails, so try the other one instead.")
    assert "order" in markers
    assert not markers & {"standing", "unsure", "must", "asks_for_a_rule", "switched", "switching"}
