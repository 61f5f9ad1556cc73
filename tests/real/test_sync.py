"""A plan is made in the real Claude Code in one home, and built in the real Codex in another. Nobody types `sync`."""

import shutil

import pytest

from tests import rig
from tests.addons.sync.people import has_arrived, has_left_home, on_arrival
from tests.real.conftest import Machine
from tests.real.test_plans import missing, plan_of
from tests.rig import NewFile, Shell
from tests.support import git

pytestmark = pytest.mark.real


@pytest.fixture
def desktop(machine, tmp_path):
    """It has the same repository, which has no remote, in another place."""
    git(machine.repo, "commit", "--allow-empty", "--message", "Begin")
    (tmp_path / "desktop").mkdir()
    desktop = Machine(tmp_path / "desktop", shutil.copytree(machine.repo, tmp_path / "elsewhere" / "clone"))
    desktop.run("setup", "--yes")
    rig.trust_codex_hooks(desktop.home, desktop.repo)
    yield desktop
    desktop.run("flush")


@pytest.mark.parametrize("is_git", [False, True], ids=["folder", "git"])
def test_a_plan_made_on_the_laptop_is_built_on_the_desktop(machine, desktop, tmp_path, wait_until, is_git):
    place = tmp_path / "place"
    if is_git:
        git(tmp_path, "init", "--bare", place)
    location = place.as_uri() if is_git else place
    desktop.run("sync", "join", location, "--key-stdin", stdin=machine.run("sync", "init", location).stdout)

    machine.turn("claude", "Plan the webhook retry rework. Do not code yet.", answer=plan_of(12))
    wait_until(lambda: has_left_home(machine, "STEP11"))
    assert not has_arrived(desktop, "STEP11")

    # No hook waits for the plan, so it comes with the prompt or after a tool call. This one lasts until it is here.
    waiting = f"until [ -e {tmp_path / 'arrived'} ]; do sleep 0.1; done"
    built = NewFile(desktop.repo / "consumer.py", "RETRIES = 3")
    with on_arrival(desktop, "STEP11", then=(tmp_path / "arrived").touch):
        turn = desktop.turn("codex", "Implement the plan", Shell(waiting), built, answer="The consumer is rebuilt.")

    assert missing(turn.sent(1), 12) == []
    wait_until(lambda: has_left_home(desktop, "The consumer is rebuilt."))
    machine.turn("claude", "Hello")
    wait_until(lambda: has_arrived(machine, "The consumer is rebuilt."))
    assert "The consumer is rebuilt." in machine.turn("claude", "Carry on from where Codex left off").sent(0)
