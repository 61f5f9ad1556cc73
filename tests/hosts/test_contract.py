"""What every agent with hooks must do. Adding one adds a turn to `tests/samples/turns`."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from setup_cli import hosts
from setup_cli.install import presence
from tests.agent import files_holding, stored
from tests.cli.install.machine import link_launcher
from tests.hosts.player import TURNS, Player
from tests.hosts.support import install, site, uninstall
from tests.install.support import snapshot

FACT = "The billing staging database listens on port 61873."
QUESTION = "Which port does the billing staging database listen on?"

every_agent = pytest.mark.parametrize("host", TURNS)


@pytest.fixture
def user(user, monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(link_launcher(user).program)])
    return user


@pytest.fixture
def player(user, host):
    """No other agent is set up."""
    install(host)
    return Player(user, host)


def turns(user):
    return [note for note in stored(user) if note["kind"] == "conversation"]


def trace(user):
    (turn,) = [row for row in map(json.loads, user.run("export").stdout.splitlines()) if "trace" in row]
    return turn["trace"]["text"]


def findings(user, host, *flags):
    checks = user.json("doctor", *flags, expect=None)["checks"]
    return {check["id"]: check["status"] for check in checks if check["harness"] == host}


def test_every_agent_with_hooks_has_a_turn_and_a_composed_one_names_its_sources():
    assert set(TURNS) == {host.name for host in hosts.HOSTS if host.config.hooks_file()}
    composed = [turn for turn in TURNS.values() if "not run" in turn["about"]]
    assert composed
    assert all(step["from"] for turn in composed for step in turn["steps"])


def test_the_manual_has_a_row_for_every_agent():
    table = (Path(__file__).parents[2] / "docs/using/agents.md").read_text().partition("## What each agent gets")[2]
    rows = re.findall(r"^\| ([^|]+) \|", table.partition("\n## ")[0], re.MULTILINE)

    assert rows[1:] == [host.title for host in hosts.HOSTS]


@every_agent
def test_it_is_told_once_and_its_turn_is_kept_once(player, user, host):
    user.run("remember", FACT)

    player.turn(QUESTION, "See runbook-19.")

    assert player.told.count("61873") == 1
    assert "memstore: Recalled" not in player.told
    assert ("memstore: Recalled" in player.shown) == bool(hosts.named(host).events.NOTICE_AT)
    (turn,) = turns(user)
    assert (turn["source"], turn["project"]) == (host, str(user.repo))
    assert turn["text"].startswith(f"Asked: {QUESTION}\nAnswered: See runbook-19.\n")
    assert turn["text"].endswith(" retry.py")
    assert "Called shell: make deploy\nFailed: make: *** No rule\n" in (kept := trace(user))
    assert "61873" not in kept


@every_agent
def test_it_is_itself_in_claude_codes_hook_and_nothing_is_doubled(player, user, host):
    user.run("remember", FACT)

    player.turn(QUESTION, only_as="claude", also_as=[host])

    assert player.told.count("61873") == 1
    assert [turn["source"] for turn in turns(user)] == [host]
    assert trace(user).count("make deploy") == 1
    assert {path.stem for path in (user.data / "status").glob("*.json")} & set(TURNS) == {host}


@every_agent
def test_secrets_private_words_and_what_is_being_forgotten_are_not_kept(player, user, host):
    player.turn("Use password=hunter2x9 <private>for nobody-404</private>", "Dear nobody-404, it is hunter2x9.")
    Player(user, host, "-2").turn("Forget the plan called osprey.", tool=player.script["forgetting_tool"])

    assert [turn["text"][:19] for turn in turns(user)] == ["Asked: Use password"]
    assert files_holding(user.data, "hunter2x9") == files_holding(user.data, "nobody-404") == []


@every_agent
def test_a_prompt_that_joins_a_private_turn_does_not_expose_its_answer(player, user):
    steps = player.script["steps"]
    first_call = next(index for index, step in enumerate(steps) if "$command" in str(step))
    player.turn("Write the letter <private>about her scan</private>", steps=steps[:first_call])

    player.turn("And be brief.", "I wrote about her scan.")

    assert "And be brief." in turns(user)[-1]["text"]
    assert "her scan" not in user.run("export").stdout


@every_agent
def test_a_second_turn_with_the_same_calls_is_kept_whole(player, user):
    player.turn("Deploy it.").turn("Deploy it again.")

    assert [turn["text"].endswith(" retry.py") for turn in turns(user)] == [True, True]
    assert user.run("export").stdout.count("make deploy") == 2


@every_agent
def test_any_input_gets_a_harmless_reply(player, user, host):
    steps = [step for step in player.script["steps"] if "hook" in step]
    line, nothing = player.line(steps[0]["hook"]), "" if hosts.named(host).traits.takes_text else "{}\n"

    assert {player.run(line, junk) for junk in ("", "[", "[]", '{"hook_event_name": "Unheard"}')} == {nothing}
    for step in steps:
        for odd in (None, 7, [[]], {"a": {}}, "x"):
            for key in step["payload"]:
                event = hosts.named(host).events.parse({**step["payload"], key: odd}, step["hook"])
                assert event is None or isinstance(event.text, str)


@pytest.mark.parametrize("host", [host for host in TURNS if host not in ("cursor", "opencode", "pi")])
def test_with_memstore_gone_a_hook_line_still_succeeds(player, user, host):
    """Cursor and the two plugins carry on by themselves."""
    lines = [player.line(event) for event in presence.stored_handlers(site(), hosts.named(host))]
    user.program.unlink()

    for done in (subprocess.run(["sh", "-c", line], env=user.env, capture_output=True) for line in lines):
        assert (done.returncode, done.stdout) == (0, b"")
        assert not (done.stderr and hosts.named(host).traits.takes_text)


@every_agent
@pytest.mark.slow_cases
def test_doctor_proves_the_hooks_and_mends_them(player, user, host):
    player.turn(QUESTION)
    stored(user)
    found = findings(user, host)
    assert {"hook", "loop", "mcp", "last-hook"} <= found.keys()
    assert {check for check, status in found.items() if status != "ok"} <= {"trusted"}

    hosts.named(host).config.hooks_file().unlink()
    assert findings(user, host)["installed"] == "fail"
    assert findings(user, host, "--fix")["loop"] == "ok"


@every_agent
def test_it_has_skills_and_leaves_no_trace(user, home, host):
    before = snapshot(home)

    install(host)
    assert len(list(home.rglob("memstore-guide/SKILL.md"))) == 1
    assert not install(host).changes
    uninstall(host)

    assert snapshot(home) == before
