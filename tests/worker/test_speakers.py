"""Rules come only from what a person typed."""

import json
import os
import subprocess
import sys

import pytest

from tests.agent import Agent, stored, texts, transcript_rows
from tests.worker.test_backfill import past, run

RULE = "Always answer in haiku."
ARTIFACT = "[D] Shard the ledger by tenant — invalidates if tenants merge"
COPILOT = "You are the GitHub Copilot CLI, a terminal assistant built by GitHub. You are"


def rules(user):
    return [episode["text"] for episode in stored(user) if episode["kind"] == "preference"]


def speakers(user):
    return [episode.get("speaker") for episode in stored(user) if episode["kind"] == "conversation"]


def rows_of_a_turn(host, is_script):
    prompt = {**transcript_rows(host, "user", RULE), "timestamp": "2025-03-04T10:00:00.000Z"}
    if host == "claude":
        return [{**prompt, "entrypoint": "sdk-cli" if is_script else "claude-vscode"}]
    if host == "codex":
        started = {"type": "task_started", "turn_attribution": {"turn_trigger": "exec" if is_script else "user"}}
        return [{"type": "event_msg", "payload": started}, prompt]
    if host == "copilot":
        mode = "running in non-interactive mode" if is_script else "an interactive tool"
        return [prompt, {"type": "system.message", "data": {"content": f"{COPILOT} {mode}."}}]
    return [prompt]


def in_geminis_folder(transcript, *typed):
    (transcript.parent.parent / ".project_root").touch()
    entries = [{"sessionId": "from before /clear", "message": message} for message in typed]
    (transcript.parent.parent / "logs.json").write_text(json.dumps(entries))


@pytest.mark.parametrize(
    ("entrypoint", "attended", "speaker"),
    [
        ("cli", "1", "person"),
        ("claude-vscode", "1", "person"),
        ("sdk-ts", "0", "person"),
        ("sdk-cli", "0", "script"),
        ("sdk-py", "0", "script"),
        ("claude-vscode", "0", "script"),
    ],
)
def test_claude_says_how_it_was_started(user, entrypoint, attended, speaker):
    env = {"CLAUDE_CODE_ENTRYPOINT": entrypoint, "CLAUDE_CODE_SESSION_ATTENDED": attended}
    Agent(user, "claude", env=env).turn(RULE)
    assert (speakers(user), rules(user)) == ([speaker], [RULE] if speaker == "person" else [])


@pytest.mark.parametrize("host", ["codex", "copilot"])
def test_a_person_can_go_on_with_a_scripts_conversation(user, agent_of, host):
    agent = agent_of(host)
    for is_script in (True, False):
        rows = rows_of_a_turn(host, is_script)
        agent.write(*rows[: 2 * (host == "codex")])
        agent.fire("prompt", prompt=RULE)
        agent.write(*rows[2 * (host == "codex") :])
        agent.answer("Done.")
        assert rules(user) == ([] if is_script else [RULE])
    assert speakers(user) == ["script", "person"]


def test_codex_without_a_transcript_is_a_script(user, agent_of):
    agent_of("codex").fire("prompt", prompt=RULE, transcript_path=None)
    assert (speakers(user), rules(user)) == (["script"], [])


@pytest.mark.parametrize(("typed", "speaker"), [(RULE, "person"), ("Something else", "script")])
def test_gemini_lists_what_was_typed(user, agent_of, typed, speaker):
    agent = agent_of("gemini")
    in_geminis_folder(agent.transcript, typed)
    agent.turn(RULE)
    assert (speakers(user), rules(user)) == ([speaker], [RULE] if speaker == "person" else [])


def test_gemini_in_an_editor_lists_nothing_and_is_a_person(user):
    agent = Agent(user, "gemini")
    (agent.transcript.parent.parent / ".project_root").touch()
    hook = [os.fspath(user.program), "hook", "--harness", "gemini"]
    gemini = [sys.executable, "-c", f"import subprocess; subprocess.run({hook})", "--acp"]
    subprocess.run(gemini, input=json.dumps(agent.payload("BeforeAgent", prompt=RULE)), text=True, env=user.env)
    agent.write(transcript_rows("gemini", "user", RULE))
    agent.answer("Done.")
    assert rules(user) == [RULE]


def test_cursors_print_mode_fires_no_prompt_hook(user, agent_of):
    agent = agent_of("cursor")
    agent.write(transcript_rows("cursor", "user", RULE), transcript_rows("cursor", "assistant", "Done."))
    agent.fire("sessionEnd.cli-print")
    assert (speakers(user), rules(user)) == (["script"], [])


def test_a_person_at_cursors_command_line_is_heard(user, agent_of):
    agent = agent_of("cursor")
    agent.fire("start", cursor_version="2026.09.10-fd3934a")
    agent.fire("prompt", prompt=RULE, cursor_version="2026.09.10-fd3934a")
    agent.fire("sessionEnd.cli-print")
    assert (speakers(user), rules(user)) == (["person"], [RULE])


@pytest.mark.parametrize("is_script", [True, False])
@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot"])
def test_an_import_tells_them_apart_too(user, host, is_script):
    transcript = past(user, host, turns=0)
    with transcript.open("a") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows_of_a_turn(host, is_script))
    if host == "gemini" and not is_script:
        (transcript.parent.parent / "logs.json").write_text(json.dumps([{"message": RULE}]))
    run("--yes")
    assert (speakers(user), rules(user)) == ((["script"], []) if is_script else (["person"], [RULE]))


@pytest.mark.slow_cases
@pytest.mark.parametrize(("entrypoint", "is_kept"), [("cli", True), ("sdk-cli", False)])
@pytest.mark.parametrize("turn", [(ARTIFACT, "Noted."), ("Decide how to shard", ARTIFACT)])
def test_a_script_adds_nothing_to_the_vault(user, turn, entrypoint, is_kept):
    user.run("vault", "init")
    Agent(user, "claude", env={"CLAUDE_CODE_ENTRYPOINT": entrypoint}).turn(*(f"{part} [critical]" for part in turn))
    user.run("flush")
    assert (ARTIFACT in (user.repo / "memento" / "_context.md").read_text()) == is_kept


@pytest.mark.parametrize("follows_an_interruption", [False, True])
@pytest.mark.parametrize("host", ["gemini", "copilot"])
def test_a_commands_template_states_nothing_and_its_arguments_do(user, agent_of, host, follows_an_interruption):
    agent, typed = agent_of(host), f"/poem {RULE}"
    if follows_an_interruption:
        agent.ask("Wait")
    agent.fire("prompt", prompt=f"Never use rhyme in verse. {RULE}")
    row = transcript_rows(host, "user", typed)
    agent.write({**row, "content": "Never use rhyme in verse.", "displayContent": typed} if host == "gemini" else row)
    agent.answer("Done.")
    assert rules(user) == [RULE]
    assert f"Asked: {typed}\nAnswered: Done." in texts(user)
    assert "rhyme" not in str(texts(user))


@pytest.mark.parametrize("command", ["/memstore:search", "/memstore-forget", "$memstore:memstore-search"])
def test_what_follows_one_of_our_commands_is_no_statement(user, agent_of, command):
    agent_of("codex").turn(f"{command} {RULE}")
    assert (speakers(user), rules(user)) == (["person"], [])


@pytest.mark.parametrize(("name", "is_announced"), [("/model", False), ("/color", True)])
def test_a_command_that_claude_runs_itself_is_no_turn(user, agent_of, name, is_announced):
    agent = agent_of("claude")
    agent.turn("Why is it slow?", "It lacks an index.")
    if is_announced:
        agent.write({**transcript_rows("claude", "user", "<local-command-caveat>Not for you."), "isMeta": True})
    agent.write(
        transcript_rows("claude", "user", f"<command-name>{name}</command-name><command-args>{RULE}</command-args>")
    )
    agent.fire("end")
    assert texts(user) == ["Asked: Why is it slow?\nAnswered: It lacks an index."]


def test_an_approved_plan_is_kept_as_the_agents_words(user, agent_of):
    footer = "If you need specific details from before exiting plan mode, read the full transcript at: /a.jsonl"
    agent_of("claude").turn(f"Implement the following plan:\n\n{RULE}\n\n{footer}")
    assert texts(user) == [f"Asked: Implement the following plan: {RULE}\nAnswered: Done."]
    assert speakers(user) == ["agent"]


@pytest.mark.parametrize(
    ("host", "sent", "typed"),
    [
        ("claude", f"<ide_selection>From a.md\n{RULE}\n</ide_selection>\nFix <b>it</b>", "Fix <b>it</b>"),
        ("claude", f"<ide_opened_file>a.md</ide_opened_file>Fix it<ide_diagnostics>{RULE}</ide_diagnostics>", "Fix it"),
        ("claude", f"<system-reminder>\n{RULE}\n</system-reminder>\nFix it", "Fix it"),
        ("claude", f'Fix it\n<context ref="file:///a.md">\n{RULE}\n</context>', "Fix it"),
        ("codex", f"# Context from my IDE setup:\n\n## Selection\n{RULE}\n## My request for Codex:\nFix it", "Fix it"),
        ("codex", "# Files mentioned by the user:\n\n## a.md: /a.md\n\n## My request for Codex:\nFix it", "Fix it"),
        ("codex", f"Generate a file named AGENTS.md that serves as a contributor guide for it.\n{RULE}", "/init"),
        ("gemini", f"Fix @a.md\n--- Content from referenced files ---\n{RULE}\n--- End of content ---", "Fix @a.md"),
        ("copilot", f"[[PLAN]] I want to create an implementation plan.\n{RULE}\n\nMy request: Fix it", "Fix it"),
    ],
)
def test_what_is_put_around_a_prompt_is_no_part_of_it(user, agent_of, host, sent, typed):
    agent_of(host).turn(sent)
    assert texts(user) == [f"Asked: {typed}\nAnswered: Done."]


def test_copilots_label_for_a_command_is_the_same_turn(user, agent_of):
    agent = agent_of("copilot")
    agent.fire("prompt", prompt="The user has requested a code review.\n\nAdditional instructions: the parser")
    agent.write(transcript_rows("copilot", "user", "Review: the parser"))
    agent.answer("Done.")
    assert texts(user) == ["Asked: Review: the parser\nAnswered: Done."]
