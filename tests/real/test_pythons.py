"""The main job on each build of Python, installed as a user would, in the real Claude Code and with no `flush`."""

import shutil
import subprocess

import pytest

from tests import rig
from tests.rig.programs import CONDA

pytestmark = pytest.mark.real

PYTHONS = {
    "debian": "/usr/bin/python3",
    "conda-3.12": CONDA / "python-3.12/bin/python3",
    "conda-newest": CONDA / "python-newest/bin/python3",
}
QUESTION = "Why does the invoice exporter time out for customer halvard-77?"


def install_with(newcomer, python, *arguments, **options):
    (newcomer.tools / "python3").symlink_to(python)
    return newcomer.run(newcomer.checkout / "install.sh", *arguments, **options)


@pytest.mark.parametrize("build", PYTHONS)
def test_what_is_said_is_recalled_in_the_next_conversation_wherever_the_home_goes(newcomer, build, wait_until):
    screen = install_with(newcomer, PYTHONS[build], "--harness", "claude", "--yes")
    assert "✓ Claude Code" in screen
    assert (newcomer.root / "current/bin/python").samefile(PYTHONS[build])
    whence = "import setup_cli, json; print(json.__spec__.cached)"
    assert "packed." in newcomer.run(newcomer.root / "current/bin/python", "-I", "-c", whence)

    rig.drive("claude", QUESTION, answer="It lacks the index ledger_ix42.", home=newcomer.home, cwd=newcomer.repo)
    wait_until(lambda: "ledger_ix42" in newcomer.memstore("export"))
    assert "ledger_ix42" in rig.drive("claude", QUESTION, home=newcomer.home, cwd=newcomer.repo).sent(0)

    wait_until(lambda: subprocess.run(["pgrep", "-f", newcomer.folder], capture_output=True).returncode)
    home = newcomer.home.rename(newcomer.folder / "renamed")
    search = rig.McpCall("search_memory", {"query": "invoice exporter"})
    turn = rig.drive("claude", QUESTION, search, home=home, cwd=home / "app", env={"MEMSTORE_CAPTURE": "off"})
    assert 0 < turn.sent(0).count("ledger_ix42") < turn.sent(1).count("ledger_ix42")


def test_a_python_that_cannot_load_sqlite_is_named(newcomer):
    (newcomer.tools / "libsqlite3.so.0").touch()
    broken = {"LD_LIBRARY_PATH": str(newcomer.tools)}

    screen = install_with(newcomer, PYTHONS["debian"], expect=1, **broken)
    assert "cannot load SQLite" in screen
    assert "uv python install" in screen
    assert not newcomer.root.exists()

    newcomer.run(newcomer.checkout / "install.sh", MEMSTORE_NO_SETUP="1")
    [sentence] = newcomer.memstore("doctor", expect=1, **broken).splitlines()
    assert "cannot load SQLite" in sentence


@pytest.mark.parametrize("newcomer", ["dev"], indirect=True)
def test_a_python_that_is_upgraded_or_removed_is_named_and_the_remedy_works(newcomer):
    newcomer.has("uv")
    install_with(newcomer, PYTHONS["debian"], "--harness", "claude", "--yes")
    newcomer.memstore("remember", "Deploys happen on Tuesdays.")
    python = newcomer.root / "current/bin/python"

    for successor in (PYTHONS["conda-newest"], "/gone/python3"):
        python.unlink()
        python.symlink_to(successor)
        [sentence] = newcomer.memstore("search", "deploys", expect=1).splitlines()
        assert "upgraded or removed: run `memstore upgrade`" in sentence

    arguments = ["--output-format", "stream-json", "--verbose"]
    turns = [rig.drive("claude", "Hello", home=newcomer.home, cwd=newcomer.repo, arguments=arguments) for _ in range(2)]
    assert ["upgraded or removed" in turn.stdout for turn in turns] == [True, False]

    newcomer.memstore("upgrade", "--source", shutil.move(newcomer.checkout, newcomer.home / "moved"))
    assert "Tuesdays" in newcomer.memstore("search", "deploys")
