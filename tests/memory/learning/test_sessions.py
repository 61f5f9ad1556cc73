"""Sessions and advice as hooks, commands and tools see them."""

import json
from itertools import accumulate

import pytest

from setup_cli.backends.team import outbox
from setup_cli.base import files, paths
from setup_cli.hook import advice_timing
from setup_cli.hosts import events
from setup_cli.state import conversation, spool
from setup_cli.state.cleaning import Cleaner
from setup_cli.worker import tool_calls
from tests.agent import SAMPLES, Agent, context_of, files_holding, stored
from tests.mcp.test_tools import call
from tests.memory.learning.test_advice import SIMILAR, TASK
from tests.support import make_repo

ERROR = "no such table: ledger"
WHISPERED = "User: Always use whisper here.\nAssistant: I will whisper."


def ran(agent, command, output="", failed=False):
    use = {"type": "tool_use", "id": command + output, "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": use["id"], "content": output, "is_error": failed}
    agent.write(
        {"type": "assistant", "message": {"content": [use]}}, {"type": "user", "message": {"content": [result]}}
    )


def solve(user):
    agent = Agent(user, "claude")
    agent.ask(TASK)
    ran(agent, "pytest tests/payments", ERROR, failed=True)
    ran(agent, f"cd {user.repo} && make migrate")
    ran(agent, "pytest tests/payments", "3 passed")
    agent.answer("The migration had not been run.")
    return agent


@pytest.mark.parametrize(
    ("host", "name", "called", "result"),
    [
        ("claude", "transcript.jsonl", "git status --short", "?? README.md"),
        ("codex", "transcript.jsonl", "ls", "deploy.sh"),
        ("gemini", "transcript.jsonl", "echo 3 passed", "3 passed"),
        ("copilot", "events.jsonl", "git status --short --branch", "## No commits yet on master"),
        ("cursor", "transcript.composed.jsonl", "pytest -q", ""),
    ],
)
def test_a_trace_holds_each_call_once_and_nothing_that_memory_said(user, host, name, called, result):
    agent = Agent(user, host)
    agent.transcript.write_bytes((SAMPLES / host / name).read_bytes())
    agent.fire("end")
    [session] = user.json("sessions", agent.session)["sessions"]
    assert session["has_ended"]
    assert session["trace"][0].splitlines()[1:-1] == [f"Called shell: {called}", f"Gave: {result}"]
    assert "dvice" not in str(session["trace"])
    assert "Gave: Deploy" not in str(session["trace"])


@pytest.mark.parametrize(
    ("host", "name"), [("claude", "transcript.jsonl"), ("gemini", "transcript.jsonl"), ("copilot", "events.jsonl")]
)
def test_a_trace_is_the_same_wherever_the_reads_of_the_transcript_end(user, host, name):
    whole, piecemeal = Agent(user, host), Agent(user, host)
    whole.transcript.write_bytes((SAMPLES / host / name).read_bytes())
    piecemeal.transcript.write_bytes(whole.transcript.read_bytes())
    folders = paths.locate()
    paths.prepare(folders)
    with spool.locked(folders):
        piecemeal.fire("compact")
        [path] = spool.waiting(folders)
        item = files.read_json(path)
        files.remove(path)
        for size in accumulate(map(len, piecemeal.transcript.read_bytes().splitlines(keepends=True))):
            spool.put(folders, {**item, "transcript_size": size})
    whole.fire("end")
    piecemeal.fire("end")
    expected, trace = (user.json("sessions", agent.session)["sessions"][0]["trace"] for agent in (whole, piecemeal))
    assert str(trace).count("Called shell") == 1
    assert trace == expected


def test_a_session_opens_at_the_start_and_cursors_calls_come_from_its_hooks(user):
    agent = Agent(user, "cursor")
    assert f"session_id={agent.session}" in agent.start()
    assert [session["session"] for session in user.json("sessions")["sessions"]] == [agent.session]
    agent.ask("Run the tests")
    agent.fire("postToolUseFailure", error_message="password=swordfish9 " + "x " * 500)
    agent.answer("They fail.")
    [trace] = user.json("sessions", agent.session)["sessions"][0]["trace"]
    assert trace.splitlines()[1:3] == [
        "Called shell: pytest -q tests/slow",
        "Failed: " + ("password=[REDACTED] " + "x " * 99)[:199],
    ]
    assert files_holding(user.data, "swordfish9") == []


def test_advice_comes_first_once_and_only_for_a_similar_task(user):
    user.run("remember", "Always answer briefly")
    solve(user)
    assert "`make migrate`" in user.run("hook", "outcome", "good").stdout

    agent = Agent(user, "gemini")
    told = agent.turn(SIMILAR)
    assert told.index("Follow it unless") < told.index("`make migrate`") < told.index(ERROR) < told.index("briefly")
    agent.fire("tool")
    assert "Follow it" not in agent.turn(SIMILAR)
    assert "Follow it" not in Agent(user, "codex").ask("Translate the footer into French")
    assert "Follow it" not in Agent(user, "codex", env={"MEMSTORE_ADVICE_USEFUL_MIN": "0.99"}).ask(SIMILAR)
    assert len(user.json("sessions", agent.session)["sessions"][0]["advice"]) == 1


@pytest.mark.slow_cases
@pytest.mark.parametrize(
    ("host", "event", "fields"),
    [
        ("claude", "PostToolUseFailure", {"error": f"Exit code 1\n{ERROR}"}),
        ("codex", "tool", {"tool_response": f"OperationalError: {ERROR}\n"}),
        ("gemini", "tool", {"tool_response": {"llmContent": f"Output: {ERROR}\nExit Code: 1\nProcess Group PGID: 1"}}),
        ("cursor", "postToolUseFailure", {"error_message": ERROR}),
        ("copilot", "tool", {"toolResult": {"textResultForLlm": f"{ERROR}\n<shellId: 0 completed with exit code 1>"}}),
    ],
)
def test_a_known_error_brings_its_fix(user, host, event, fields):
    solve(user)
    user.run("outcome", "good")
    agent = Agent(user, host)
    agent.opening("Add a refund endpoint")
    command = {"toolArgs" if host == "copilot" else "tool_input": {"command": "pytest"}}
    assert "Fixed by: `make migrate`" in context_of(agent.fire(event, **fields, **command))


def test_the_moments_for_advice(user):
    state = conversation.Conversation(paths.locate(), "claude", "s1")

    def after(command, tool="Bash", rested=True, **arguments):
        state.asked_for_advice_at -= advice_timing.SECONDS_BETWEEN_ASKS * rested
        done = events.Call({"command": command, **arguments}, "", failed=False)
        return advice_timing.wants_advice(events.Event(events.TOOL, "s1", "", tool=tool, call=done), state)

    assert [after(command) for command in ("ls tests", "grep -r build .", "python app.py")] == [False] * 3
    assert all(after(command) for command in ("git commit -m x", "cd a && npm run test:unit", "./scripts/check"))
    assert after("", "TodoWrite", todos=[{"status": "completed"}])
    assert not after("git push", rested=False)


def test_outcome_rates_the_session_that_it_is_run_from_or_else_the_latest(user):
    assert "no session" in user.run("outcome", "good", expect=1).stderr
    first, second = solve(user), solve(user)
    assert user.json("outcome", "bad", "it's $(slow); yes")["session"] == second.session
    assert user.json("outcome", "good", env={"CLAUDE_CODE_SESSION_ID": first.session})["session"] == first.session
    assert [(one["reward"], one["reason"]) for one in user.json("sessions")["sessions"]] == [
        (-1, "it's $(slow); yes"),
        (1, ""),
    ]


def test_a_stated_preference_opens_the_next_conversation(user):
    Agent(user, "claude").turn("Add lodash. Always use pnpm here.")
    assert [episode["text"] for episode in stored(user) if episode["kind"] == "preference"] == ["Always use pnpm here."]
    assert "preference from claude" in Agent(user, "codex").start()


def test_a_statement_with_its_private_part_cut_out_is_not_kept(user):
    said = "Never push on Fridays<private> to the Initech fork</private>."
    Agent(user, "claude").turn(said)
    call(user, "start_session", {"context": said})
    assert [episode["kind"] for episode in stored(user)] == ["conversation"]


@pytest.mark.parametrize("secret", ["<private>whisper77x</private>", "password=whisper77x"])
def test_the_session_tools_keep_no_echo_of_what_is_private(user, secret):
    transcript = f"User: Log in with {secret} please\n$ login whisper77x\nAssistant: I used whisper77x there."
    call(user, "end_session", {"session_id": "mcp-1", "transcript": transcript, "outcome": "good"})
    assert files_holding(user.data, "log in with")
    assert files_holding(user.data, "whisper") == []


@pytest.mark.slow
def test_an_agent_with_no_hooks_gets_the_same_loop(user):
    def use(tool, **arguments):
        return call(user, tool, arguments)["structuredContent"]

    said = f"{TASK}. Always use pnpm here."
    session = use("start_session", context=said, harness="zed")["session_id"]
    transcript = f"User: {said}\n$ pytest\nError: {ERROR}\n$ make migrate\n$ pytest\nAssistant: Never use sudo. Fixed."
    assert use("get_advice", session_id=session, conversation_so_far=transcript)["advice"] == []
    use("end_session", session_id=session, transcript=transcript, outcome="good")

    started = use("start_session", context=SIMILAR)
    assert [preference["text"] for preference in started["preferences"]] == ["Always use pnpm here."]
    assert "Steps that worked: `make migrate`; `pytest`" in started["advice"][0]["text"]
    stuck = use(
        "get_advice", session_id=started["session_id"], moment="stuck", conversation_so_far=f"$ pytest\nError: {ERROR}"
    )
    assert [piece["kind"] for piece in stuck["advice"]] == ["fix"]
    choosy = call(user, "start_session", {"context": SIMILAR}, env={"MEMSTORE_ADVICE_USEFUL_MIN": "0.99"})
    assert choosy["structuredContent"]["advice"] == []


def test_the_session_tools_keep_no_words_while_paused(user):
    user.run("pause")
    call(user, "start_session", {"context": "Always whisper here"})
    call(user, "end_session", {"session_id": "mcp-1", "outcome": "good", "reason": "We whispered"})
    assert files_holding(user.data, "whisper") == []


@pytest.mark.parametrize("is_resumed", [False, True])
def test_a_session_that_was_paused_keeps_no_words_wherever_and_whenever_it_ends(user, is_resumed):
    user.run("pause", "--project")
    session = call(user, "start_session", {"context": "Hello"})["structuredContent"]["session_id"]
    if is_resumed:
        user.run("resume")
    ending = {"session_id": session, "transcript": WHISPERED, "outcome": "good", "reason": "We whispered"}
    assert "isError" not in call(user, "end_session", ending, cwd=user.repo if is_resumed else user.home)
    assert files_holding(user.data, "whisper") == []


def test_a_local_session_stays_local_when_the_bridge_runs_in_a_teams_project(member, gateway, tmp_path):
    start = {"context": "Hello", "project": str(make_repo(tmp_path / "diary"))}
    session = call(member, "start_session", start)["structuredContent"]["session_id"]
    call(member, "end_session", {"session_id": session, "transcript": WHISPERED})
    assert b"whisper" not in b"".join(gateway.bodies)
    assert [episode["kind"] for episode in stored(member)] == ["preference", "conversation"]


@pytest.mark.slow
def test_on_a_team_the_trace_waits_five_minutes_or_for_the_end_and_advice_serves_at_once(
    member, live_server, wait_until
):
    def traces():
        return live_server.db.execute("SELECT count(*) FROM traces")[0][0]

    agent = solve(member)
    wait_until(lambda: live_server.db.execute("SELECT 1 FROM episodes WHERE text LIKE '%had not been run%'"))
    assert traces() == 0

    [oldest, *_] = outbox.Outbox(member.folders, member.team.key).held.paths()
    with open(oldest) as file:
        letter = json.load(file)
    with open(oldest, "w") as file:
        json.dump({**letter, "at": letter["at"] - outbox.HOLD_SECONDS}, file)
    agent.turn("Thank you")
    wait_until(traces)

    member.run("outcome", "good")
    assert "`make migrate`" in Agent(member, "codex").ask(SIMILAR)


def test_a_piped_test_run_that_failed_is_no_step_that_worked():
    def traced(output):
        done = events.Call({"command": "pytest | tail -1"}, output, failed=False)
        return tool_calls.traced("Bash", [], done, None, Cleaner([]))[0].failed

    assert [traced("1 failed, 2 passed"), traced("0 failed, 3 passed")] == [True, False]


def test_signing_out_first_sends_the_trace_that_was_waiting(member, live_server):
    solve(member)
    member.run("logout")
    assert "make migrate" in str(live_server.db.execute("SELECT text FROM traces"))
