"""Settings that were written on one machine start memstore on another, whose home folder has another name."""

import shutil

import pytest

from tests import rig
from tests.cli.install.machine import HOOK_FILES, tree
from tests.real.conftest import Machine

pytestmark = pytest.mark.real

FACT = "The billing staging database listens on port zq61873."


@pytest.mark.parametrize("host", rig.HOSTS)
def test_hooks_and_tools_work_and_setup_changes_nothing(home, tmp_path, host):
    laptop = Machine(home, tmp_path / "repo")
    laptop.run("hooks", "install", "--harness", host)
    desktop = Machine(tmp_path / "Zoë O'Neil", laptop.repo)
    shutil.copytree(home, desktop.home, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".local"))
    shutil.rmtree(home)
    synced = tree(desktop.home)
    desktop.run("remember", FACT)

    desktop.run("hooks", "install", "--harness", host)
    assert tree(desktop.home).items() >= synced.items()

    if host == "codex":
        rig.trust_codex_hooks(desktop.home, desktop.repo)
    rig.trust_gemini_folder(desktop.home, desktop.repo)
    search = rig.McpCall("search_memory", {"query": "billing staging database"})
    turn = desktop.turn(host, "Which port does the billing staging database listen on?", search)
    assert 0 < turn.sent(0).count("zq61873") < turn.sent(1).count("zq61873")
    desktop.run("flush")


def test_codex_still_trusts_the_absolute_path_of_an_earlier_setup(machine):
    hooks = machine.home / HOOK_FILES["codex"]
    hooks.write_text(hooks.read_text().replace("~/", f"{machine.home}/"))
    rig.trust_codex_hooks(machine.home, machine.repo)

    machine.run("upgrade", "--refresh-only")

    assert "Codex trusts the hooks." in [check["message"] for check in machine.json("doctor")["checks"]]


@pytest.mark.parametrize("host", rig.HOSTS)
def test_an_entry_that_names_its_memory_from_the_home_folder_reaches_it(machine, host):
    work = {"MEMSTORE_HOME": str(machine.home / "work")}
    machine.run("hooks", "install", "--harness", host, env=work)

    machine.turn(host, "Hello", rig.McpCall("remember_memory", {"text": FACT}), env={"MEMSTORE_CAPTURE": "off"})

    assert "zq61873" in machine.run("export", env=work).stdout
    assert "zq61873" not in machine.stored()
