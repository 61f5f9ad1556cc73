"""What sets one agent apart from the contract."""

import json
import sys

import pytest

from setup_cli import hosts
from tests.agent import stored
from tests.cli.install.machine import link_launcher, read, write
from tests.hosts.player import TURNS, Player
from tests.hosts.support import install, lay_out, site, uninstall
from tests.install.support import edit_json, snapshot

FACT = "The billing staging database listens on port 61873."
QUESTION = "Which port does the billing staging database listen on?"
THEIRS = [{"hooks": [{"type": "command", "command": "make lint"}]}]


@pytest.fixture
def user(user, monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(link_launcher(user).program)])
    return user


def playing(user, host):
    install(host)
    return Player(user, host)


def said(user):
    return [note["text"].partition("\nFiles changed")[0] for note in stored(user) if note["source"] != "terminal"]


def changed(host, old, new):
    """The host's turn, with a piece of its JSON replaced."""
    text = json.dumps(TURNS[host]["steps"])
    assert old in text
    return json.loads(text.replace(old, new))


def test_droids_hooks_go_where_it_looks_and_hide_none(home):
    write(home / ".factory/settings.json", {"hooks": {"Stop": THEIRS}})
    install("droid")
    assert not (home / ".factory/hooks.json").exists()

    write(home / ".factory/hooks.json", {"SessionStart": THEIRS})
    install("droid")

    first, settings = read(home / ".factory/hooks.json"), read(home / ".factory/settings.json")["hooks"]
    assert {event: len(groups) for event, groups in first.items()} == {"SessionStart": 2}
    assert "SessionStart" not in settings
    assert len(settings["Stop"]) == 2


def test_hooks_that_droid_has_moved_are_still_taken_out(home):
    write(home / ".factory/settings.json", {"hooks": {"Stop": THEIRS}})
    install("droid")
    write(home / ".factory/hooks.json", read(home / ".factory/settings.json")["hooks"])

    uninstall("droid")

    assert not [name for name, file in snapshot(home).items() if "memstore" in f"{name} {file}"]
    assert read(home / ".factory/hooks.json")["Stop"] == THEIRS


def test_a_subagent_of_droids_is_told_nothing_and_not_kept(user):
    steps = changed("droid", '"title"', '"callingSessionId": "parent", "title"')

    assert playing(user, "droid").turn("Always use tabs.", steps=steps).told == ""
    assert said(user) == []


def test_a_command_is_kept_as_typed_where_the_transcript_has_its_expansion(user):
    steps = changed("qwen", '[{"text": "$prompt"}', '[{"text": "Always answer in French."}')

    playing(user, "qwen").turn("/translate it", steps=steps)

    assert said(user) == ["Asked: /translate it\nAnswered: Done."]


def test_long_context_after_a_tools_result_is_not_kept(user):
    for number in range(30):
        user.run("remember", f"Always keep quokka-{number} " + "well away from the rest, " * 8, "--kind", "preference")
    steps = changed("qwen", '"name": "$tool"', '"name": "list_directory"')
    player = playing(user, "qwen")
    player.script = player.script | {"context_at": ""}  # All of each reply, so that the frame is long.

    player.turn("Go on with quokka-1 and quokka-2.", steps=steps)

    assert "Gave: Written." in (export := user.run("export").stdout)
    assert "recalled evidence" not in export


def test_a_task_for_a_subagent_of_vscodes_is_not_the_users_prompt(user):
    steps, task = list(TURNS["vscode"]["steps"]), "Always use tabs in this repository."
    call = {"toolCallId": "t9", "toolName": "runSubagent", "arguments": {"prompt": task}}
    steps[5:5] = [
        {"row": {"type": "tool.execution_start", "data": call}},
        {"row": {"type": "user.message", "data": {"content": task}}},
        {"hook": "userPromptSubmitted", "payload": steps[3]["payload"] | {"prompt": task}},
        {"row": {"type": "assistant.message", "data": {"content": "I have."}}},
        {"row": {"type": "tool.execution_complete", "data": {"toolCallId": "t9"}}},
    ]

    playing(user, "vscode").turn("Tidy up.", steps=steps)

    assert said(user) == ["Asked: Tidy up.\nAnswered: Done."]


def test_vscode_beside_copilot_cli_does_nothing_twice(user):
    install("copilot")
    user.run("remember", FACT)

    assert playing(user, "vscode").turn(QUESTION, also_as=["copilot"]).told.count("61873") == 1
    assert user.run("export").stdout.count("make deploy") == 1
    assert [finding for finding in hosts.named("copilot").config.check(site()) if finding.status != "ok"] == []


def test_an_antigravity_that_sends_no_prompt_has_it_read_from_the_transcript(user):
    user.run("remember", FACT)
    player = playing(user, "antigravity")
    player.script = player.script | {"context_at": "injectSteps.0.ephemeralMessage"}

    player.turn(QUESTION, steps=changed("antigravity", ', "lastUserInput": "$prompt"', ""))

    assert player.told.count("61873") == 1
    assert said(user) == [f"Asked: {QUESTION}\nAnswered: Done."]


def test_antigravity_is_told_of_a_file_at_the_request_after_the_call(user):
    (user.repo / "retry.py").touch()
    user.run("remember", "retry.py is generated by gen-77.")

    assert "gen-77" in playing(user, "antigravity").turn("Carry out the work.").told


def test_a_turn_that_a_background_task_starts_in_antigravity_is_no_new_prompt(user):
    player = playing(user, "antigravity").turn(QUESTION)

    player.turn(QUESTION, steps=player.script["steps"][2:3])

    assert said(user) == [f"Asked: {QUESTION}\nAnswered: Done."]


def test_antigravitys_compaction_loses_no_turn_even_after_a_pause(user):
    player = playing(user, "antigravity")
    player.turn("go on", "Migrated the users table.")
    stored(user)
    user.run("pause")
    player.turn("Off the record. " * 300)
    user.run("resume")
    player.turn("Back again. " * 20)
    stored(user)

    player.transcript.write_text("")
    player.turn("go on", "Migrated the orders table.")

    assert [text for text in said(user) if "go on" in text] == [
        "Asked: go on\nAnswered: Migrated the users table.",
        "Asked: go on\nAnswered: Migrated the orders table.",
    ]


def test_droid_is_given_no_hook_in_a_file_that_it_ignores(home):
    lay_out(home, {".factory/hooks.json": "\ufeff" + json.dumps({"SessionStart": THEIRS})})

    install("droid")

    assert "SessionStart" in read(home / ".factory/settings.json")["hooks"]
    assert "byte order mark" in " ".join(found.message for found in hosts.named("droid").config.check(site()))


def test_kiro_gets_text_that_it_does_not_cut(user):
    for number in range(30):
        user.run("remember", f"Always keep quokka-{number} " + "well away from the rest, " * 8, "--kind", "preference")

    start, *_, stop = playing(user, "kiro").turn(QUESTION).replies

    assert start.startswith("=== memstore")
    assert "quokka" in start
    assert len(start) < 3_000
    assert stop == ""


def test_opencodes_npm_settings_are_the_users_if_they_have_any(home):
    lay_out(home, {".config/opencode/.npmrc": "save-exact=true\n", ".opencode/bin/": ""})

    assert not install("opencode").kept

    assert (home / ".config/opencode/.npmrc").read_text() == "save-exact=true\n"
    assert "fetch-retries=0" in (home / ".opencode/.npmrc").read_text()
    (warning,) = [finding for finding in hosts.named("opencode").config.check(site()) if finding.status != "ok"]
    assert warning.at.path == home / ".config/opencode"


@pytest.mark.parametrize(
    ("host", "file", "keys", "check"),
    [
        ("qwen", ".qwen/settings.json", {"disableAllHooks": True}, "enabled"),
        ("qwen", ".qwen/settings.json", {"hooks": {"disabled": ["memstore"]}}, "enabled"),
        ("qwen", ".qwen/settings.json", {"mcp": {"excluded": ["mem*"]}}, "mcp-enabled"),
        ("qwen", ".qwen/settings.json", {"mcp": {"allowed": ["notes"]}}, "mcp-enabled"),
        ("droid", ".factory/hooks.json", {"hooksDisabled": True}, "enabled"),
        ("pi", ".pi/agent/settings.json", {"extensions": ["-extensions/memstore.js"]}, "enabled"),
        ("vscode", ".config/Code/User/settings.json", {"chat.useHooks": False}, "enabled"),
        (
            "vscode",
            ".config/Code/User/settings.json",
            {"chat.hookFilesLocations": {"~/.copilot/hooks": False}},
            "enabled",
        ),
        ("windsurf", ".config/devin/config.json", {"hooks": {"FileChanged": []}}, "accepted"),
        ("antigravity", ".gemini/config/hooks.json", {"version": 1}, "accepted"),
        ("antigravity", ".gemini/config/hooks.json", {"lint": {"Stop": {"command": "x"}}}, "accepted"),
        ("antigravity", ".gemini/config/hooks.json", {"lint": {"Stop": THEIRS}}, "accepted"),
        (
            "antigravity",
            ".gemini/config/hooks.json",
            {"lint": {"Stop": [{"command": "x", "timeout": 0.5}]}},
            "accepted",
        ),
        ("antigravity", ".gemini/config/hooks.json", {"memstore": {"enabled": False}}, "enabled"),
        ("kiro", ".kiro/hooks/memstore.json", {"hooks": [{"enabled": False}]}, "enabled"),
    ],
)
def test_doctor_names_the_setting_that_keeps_memory_from_running(home, host, file, keys, check):
    install(host)
    if not (home / file).exists():
        write(home / file, {})
    edit_json(home / file, lambda values: values.update(keys))

    (problem,) = [finding for finding in hosts.named(host).config.check(site()) if finding.status != "ok"]

    assert (problem.id, problem.at.path) == (check, home / file)


def test_another_program_called_pi_is_not_the_agent(tmp_path):
    lay_out(tmp_path, {"bin/pi": "", "lib/pi-coding-agent/cli.js": ""})
    for program in ("bin/pi", "lib/pi-coding-agent/cli.js"):
        (tmp_path / program).chmod(0o755)
    assert not hosts.named("pi").config.signs().found()

    (tmp_path / "bin/pi").unlink()
    (tmp_path / "bin/pi").symlink_to(tmp_path / "lib/pi-coding-agent/cli.js")
    assert hosts.named("pi").config.signs().found()


@pytest.mark.parametrize(("client", "title"), [("pi", "Pi"), ("pipeline", "pipeline"), ("factory-cli", "Droid")])
def test_an_mcp_client_is_known_by_whole_words(client, title):
    assert hosts.title_of(client) == title


@pytest.mark.parametrize(("line", "warns"), [('fetch-retries = "0"', False), ("; fetch-retries=0", True)])
def test_the_users_npmrc_is_read_as_npm_reads_it(user, line, warns):
    user.run("hooks", "install", "--harness", "opencode")
    (user.repo / ".opencode").mkdir()
    (user.home / ".npmrc").write_text(f"{line}\r\n")
    assert ("yet to download" in user.run("doctor", expect=None).stdout) is warns
