"""What was decided about a file reaches a real host's model once it has opened the file."""

import pytest

from tests.agent import context_of
from tests.real.newcomer import copy_the_source
from tests.real.test_windows import begin, fire, windows  # noqa: F401
from tests.rig import NewFile, Shell, wine

pytestmark = pytest.mark.real

FROZEN = "db/snapshot.sql is a frozen copy"
RATES = "db/rates.csv belongs to the auditors"


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot"])
def test_reading_and_writing_bring_a_files_decision_once(machine, host):
    (machine.repo / "db").mkdir()
    (machine.repo / "db/snapshot.sql").write_text("-- tables\n")
    for text in (FROZEN, RATES):
        machine.run("remember", text, "--kind", "decision")

    read, write = Shell("cat db/snapshot.sql"), NewFile(machine.repo / "db/rates.csv", "eur,1")
    turn = machine.turn(host, "Translate the footer into French.", read, read, write)

    assert [turn.sent(number).count(FROZEN) for number in range(4)] == [0, 1, 1, 1]
    assert "-- tables" in turn.sent(1)
    assert [RATES in turn.sent(number) for number in (2, 3)] == [False, True]


def test_windows_paths(windows, tmp_path):  # noqa: F811
    copy_the_source(tmp_path / "checkout")
    windows.powershell_file(tmp_path / "checkout" / "install.ps1", "--yes", "--harness=claude")
    (windows.cwd / "db").mkdir()
    (windows.cwd / "db/snapshot.sql").touch()
    windows.memstore("remember", FROZEN, "--kind", "decision")
    for arguments in (
        {"file_path": f"c:\\Users\\{wine.USER}\\my app\\db\\snapshot.sql"},
        {"command": f'cat "/c/users/{wine.USER}/my app/db/snapshot.sql"'},
        {"command": "Get-Content .\\db\\snapshot.sql"},
    ):
        session, _ = begin(windows, "claude", "Hello")
        told = context_of(fire(windows, "claude", session, "tool", tool_input=arguments))
        assert "About db/snapshot.sql:" in told, arguments
        assert FROZEN in told

    windows.memstore("flush")  # There is no git, so the file has to be seen first.
    (windows.cwd / "db/snapshot.sql").unlink()
    windows.memstore("flush")
    assert "Stale: db/snapshot.sql was deleted." in windows.memstore("search", "frozen").stdout
