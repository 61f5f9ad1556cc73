"""What is particular to OpenCode, Qwen Code, Droid and Pi, and VS Code's hooks in Copilot CLI."""

import json
import os
import time
from subprocess import PIPE
from types import SimpleNamespace

import pytest

from setup_cli.base import paths
from setup_cli.worker import housekeeping
from tests import rig
from tests.agent import stored
from tests.cli.install.machine import link_launcher, write
from tests.rig import McpCall, model, programs
from tests.rig.script import Answer, Run

pytestmark = pytest.mark.real

FACT = "The billing staging database listens on port zq61873."
QUESTION = "Which port does the billing staging database listen on?"


@pytest.fixture
def user(user):
    link_launcher(user).run("remember", FACT)
    yield user
    user.run("flush")


def turn(user, host, *script, **options):
    return rig.drive(host, *script, home=user.home, cwd=user.repo, **options)


def turns(user):
    return [note for note in stored(user) if note["kind"] == "conversation"]


@pytest.mark.parametrize("host", ["opencode", "qwen", "droid", "pi"])
def test_skills_are_listed_once_and_a_script_states_no_rule(user, host):
    user.run("hooks", "install", "--harness", host, "--harness", "claude")

    sent = turn(user, host, "Always indent with three spaces.").sent()

    assert 1 <= sent.count("memstore-guide") <= 2  # Its name, and perhaps its path.
    assert "memstore-status" not in sent
    assert {(note["kind"], note["speaker"]) for note in stored(user) if note["source"] == host} == {
        ("conversation", "script")
    }
    assert [check for check in user.json("doctor")["checks"] if check["status"] != "ok"] == []


@pytest.mark.parametrize("host", ["opencode", "pi"])
def test_an_agent_that_never_asks_does_not_forget_unasked(user, host):
    user.run("hooks", "install", "--harness", host)
    (note,) = stored(user)
    steps = [McpCall("forget_memory", {"id": note["id"]}), Answer("Done.")]

    # OpenCode ends the turn at a refusal, which `drive` would take for a fault.
    with model.serving(rig.ALL_HOSTS[host], steps) as (url, requests):
        argv, env = rig.ALL_HOSTS[host].command(Run(user.home, user.repo, url, "Forget it.", resume=False))
        with programs.started(argv, home=user.home, cwd=user.repo, env=env, stdin=PIPE, stdout=PIPE) as process:
            process.communicate()

    assert "forget_memory" in json.dumps(requests[0]["tools"])
    assert note in stored(user)


def test_opencode_tries_a_registry_that_is_down_only_once_for_each_folder(user):
    (user.home / ".opencode").mkdir()
    user.run("hooks", "install", "--harness", "opencode")
    tries = []
    registry = SimpleNamespace(side_reply=lambda path, body: tries.append(path) or (503, "application/json", b"{}"))

    with model.serving(registry, [None]) as (url, _):
        assert "zq61873" in turn(user, "opencode", QUESTION, env={"npm_config_registry": url}).sent()

    assert len(tries) == 2


def test_what_opencodes_plugin_has_kept_is_never_imported_again(user):
    user.run("hooks", "install", "--harness", "opencode")
    turn(user, "opencode", "Which host?", answer="Host db2.")
    assert len(turns(user)) == 1
    assert not list((user.data / "conversations").glob("*.open.json")), "its end was not seen"

    housekeeping.sweep(paths.locate(), time.time() + 90 * 24 * 3600)
    user.run("import", "sessions", "--yes")

    assert len(turns(user)) == 1


@pytest.mark.parametrize("host", ["opencode", "droid", "pi"])
def test_a_fork_is_imported_without_its_parents_turns(user, host):
    turn(user, host, "Which port?", answer="Port 61873.")
    parent = next(user.home.glob(".*/**/sessions/*/*.jsonl"), None)
    fork = (
        ["--continue", "--fork"] if host == "opencode" else ["--fork", parent.stem if host == "droid" else str(parent)]
    )
    turn(user, host, "Which host?", answer="Host db2.", arguments=fork)

    user.run("import", "sessions", "--yes")

    assert sorted(note["text"] for note in turns(user)) == [
        "Asked: Which host?\nAnswered: Host db2.",
        "Asked: Which port?\nAnswered: Port 61873.",
    ]


def test_droid_recalls_at_each_prompt_of_a_session_beside_the_users_own_hooks(user):
    """Its JSON-RPC mode has a prompt hook, as its terminal interface does."""
    theirs = [{"hooks": [{"type": "command", "command": 'touch "$HOME/$hook_event_name"'}]}]
    write(user.home / ".factory/hooks.json", {"UserPromptSubmit": theirs})
    write(user.home / ".factory/settings.json", {"hooks": {"Stop": theirs}})
    user.run("hooks", "install", "--harness", "droid")

    def send(method, **params):
        head = {"jsonrpc": "2.0", "factoryApiVersion": "1.0.0", "type": "request", "id": os.urandom(4).hex()}
        print(json.dumps(head | {"method": f"droid.{method}", "params": params}), file=process.stdin, flush=True)

    def wait_for(text):
        assert any(text in line for line in process.stdout)

    with model.serving(rig.ALL_HOSTS["droid"], [Answer("Hello."), Answer("See runbook-19.")]) as (url, requests):
        argv, _ = rig.ALL_HOSTS["droid"].command(Run(user.home, user.repo, url, "", resume=False))
        argv = [*argv[:2], "--input-format", "stream-jsonrpc", "--output-format", "stream-jsonrpc"]
        with programs.started(argv, home=user.home, cwd=user.repo, stdin=PIPE, stdout=PIPE) as process:
            send("initialize_session", machineId="rig", cwd=str(user.repo), modelId="custom:rig-0")
            wait_for('"type":"response"')
            for prompt in ("Good morning.", QUESTION):
                send("add_user_message", text=prompt)
                wait_for("agent_turn_completed")
            process.communicate()

    assert [json.dumps(request).count("zq61873") for request in requests] == [0, 1]
    assert (user.home / "UserPromptSubmit").exists()
    assert (user.home / "Stop").exists()
    assert [(note["text"], note["speaker"]) for note in turns(user)] == [
        ("Asked: Good morning.\nAnswered: Hello.", "person"),
        (f"Asked: {QUESTION}\nAnswered: See runbook-19.", "person"),
    ]


@pytest.mark.parametrize("set_up", [["vscode"], ["vscode", "copilot"]], ids="-and-".join)
def test_vscodes_hooks_serve_copilots_own_runner_once(user, set_up):
    """That is what runs a Copilot session inside VS Code."""
    user.run("hooks", "install", *(f"--harness={name}" for name in set_up))
    editor = {"TERM": "xterm", "VSCODE_PID": "1"}

    assert turn(user, "copilot", QUESTION, answer="See runbook-19.", env=editor).sent().count("zq61873") == 1
    assert [(note["source"], note["text"]) for note in turns(user)] == [
        ("copilot", f"Asked: {QUESTION}\nAnswered: See runbook-19.")
    ]


def test_copilot_cli_in_a_terminal_is_not_served_by_vscodes_hooks(user):
    user.run("hooks", "install", "--harness", "vscode")

    assert "zq61873" not in turn(user, "copilot", QUESTION, env={"TERM": "xterm"}).sent()
    assert turns(user) == []


def test_a_long_parents_turns_with_capture_off_stay_out_of_pis_fork(user):
    user.run("hooks", "install", "--harness", "pi")
    turn(user, "pi", "My diagnosis is offrecord-88.", env={"MEMSTORE_CAPTURE": "off"})
    (parent,) = user.home.glob(".pi/agent/sessions/*/*.jsonl")
    parent.write_text(
        parent.read_text().replace('"type":"model_change"', f'"type":"model_change","pad":"{"x" * 2_300_000}"')
    )

    turn(user, "pi", "Which host?", answer="Host db2.", arguments=["--fork", str(parent)])

    assert [note["text"] for note in turns(user)] == ["Asked: Which host?\nAnswered: Host db2."]


def test_pi_with_no_session_file_and_an_attached_file(user):
    user.run("hooks", "install", "--harness", "pi")
    (user.repo / "pay.txt").write_text("The salary is 91000.")

    assert (
        "91000" in turn(user, "pi", "Is it consistent?", answer="It is.", arguments=["--no-session", "@pay.txt"]).sent()
    )
    assert [note["text"] for note in turns(user)] == ["Asked: Is it consistent?\nAnswered: It is."]


def test_a_person_in_qwen_states_a_rule_also_in_an_import(user):
    places = {"home": user.home, "cwd": user.repo}
    rig.converse("qwen", "Always use pnpm here, never npm.", "Noted-51.", showing="Noted-51", **places)
    turn(user, "qwen", "Always indent with three spaces.")

    user.run("import", "sessions", "--yes")

    assert [note["text"] for note in stored(user) if note["kind"] == "preference"] == [
        "Always use pnpm here, never npm."
    ]
