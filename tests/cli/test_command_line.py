import re
import sys

import pytest
from typer.testing import CliRunner

from setup_cli.cli import terminal
from setup_cli.cli.app import app


def imported(user, *arguments):
    report = user.run(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    return set(re.findall(r"^import time:.*\| +(\w+)", report, re.MULTILINE))


def test_every_listed_command_loads():
    runner = CliRunner()
    listing = runner.invoke(app, ["--help"]).output.partition("Every day:")[2]
    names = re.findall(r"^  ([a-z-]+)  ", listing, re.MULTILINE)
    assert {"setup", "import", "reset-link", "mcp"} <= set(names)
    for name in names:
        assert runner.invoke(app, [name, "-h"], prog_name="memstore").output.startswith(f"Usage: memstore {name} ")


@pytest.mark.parametrize(
    "group", ["task", "vault", "import", "config", "model", "hooks", "context", "org", "keys", "requests", "plugin"]
)
def test_no_line_of_a_groups_help_is_cut_off(group):
    listing = CliRunner().invoke(app, [group, "-h"], terminal_width=78).output.partition("Commands:")[2]
    assert listing and "..." not in listing


def test_a_warning_wraps_between_words_and_never_in_a_command(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    command = "memstore import jsonl /a/path/that/is/too/long"
    terminal.warn(f"The queue is stuck. Run `memstore flush --refused retry` now.\n  {command}")
    assert capsys.readouterr().err.splitlines() == [
        "! The queue is stuck. Run",
        "  `memstore flush --refused retry` now.",
        f"  {command}",
    ]


def test_data_wraps_beside_its_lead_only_in_a_terminal(monkeypatch, capsys):
    monkeypatch.setenv("TERM", "dumb")  # No styles.
    monkeypatch.setenv("COLUMNS", "40")
    text = "Deploys go through staging, and never on a Friday"
    terminal.show_wrapped("- ", text, " (terminal)")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    terminal.show_wrapped("- ", text, " (terminal)")
    terminal.show_wrapped("- ", "Deploys go through staging", " (2026-03-01, terminal)")
    assert capsys.readouterr().out.splitlines() == [
        f"- {text} (terminal)",
        "- Deploys go through staging, and never",
        "  on a Friday (terminal)",
        "- Deploys go through staging",
        "  (2026-03-01, terminal)",
    ]


def test_a_slip_gets_a_suggestion(user):
    assert "Did you mean 'doctor'?" in user.run("docter", expect=2).stderr


@pytest.mark.parametrize("arguments", [["--help"], ["search", "anything"]])
def test_quick_commands_load_no_slow_library(user, arguments):
    loaded = imported(user, *arguments)
    assert "typer" in loaded
    assert not loaded & {"httpx", "keyring", "pydantic", "questionary", "ruamel", "tomlkit"}


def test_a_terminal_that_lacks_a_character_gets_its_escape(user):
    user.run("remember", "The café opens at nine")
    assert r"caf\xe9" in user.run("search", "opens", env={"PYTHONIOENCODING": "ascii"}).stdout
