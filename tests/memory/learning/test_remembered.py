"""What `remember_memory` stores belongs to the conversation that called it."""

import json

import pytest

from setup_cli.memory import episodes
from setup_cli.memory.engine import Engine
from setup_cli.memory.learning import traces
from setup_cli.memory.model import Selection, Viewer
from tests.agent import Agent, texts
from tests.mcp.test_tools import call

TOOL = "mcp__memstore__remember_memory"


@pytest.mark.parametrize("result", ["Remembered as {} in app.", json.dumps('{"id":"{}","project":"app"}')])
def test_forgetting_a_session_takes_it_and_nothing_that_was_only_read(engine_database, result):
    ann, bob = (Engine(engine_database, Viewer("acme", name)) for name in ("ann", "bob"))
    stored, read = (
        episodes.statement(text, "app", source="claude", origin={"speaker": "agent"})
        for text in ("Quokkas sign", "Wombats dig")
    )
    for engine, statement in ((ann, stored), (ann, read), (bob, stored)):
        engine.remember(statement)
    calls = [
        traces.of_our_tool(tool, result.replace("{}", statement["id"]), failed=False)
        for tool, statement in ((TOOL, stored), ("mcp__memstore__get_episode", read))
    ]
    at = stored["created_at"]
    report = {"session": "s1", "harness": "claude", "project": "app", "at": at, "served": [], "has_ended": False}
    ann.record(report, [{**stored, "id": "0" * 16, "session": "s1", "text": traces.write("Note it", calls, "")}])

    assert ann.forget(Selection(session="s1")) == 1
    left = [[each["text"] for each in person.export(Selection())] for person in (ann, bob)]
    assert left == [["Wombats dig"], ["Quokkas sign"]]


def test_from_a_hosts_transcript_to_the_command(user):
    user.run("remember", "Wombats dig")
    agent = Agent(user, "claude")
    agent.ask("Note who signs")
    output = call(user, "remember_memory", {"text": "Quokkas sign"})["content"]
    use = {"type": "tool_use", "id": "1", "name": TOOL, "input": {"text": "Quokkas sign"}}
    result = {"type": "tool_result", "tool_use_id": "1", "content": output}
    agent.write(
        {"type": "assistant", "message": {"content": [use]}}, {"type": "user", "message": {"content": [result]}}
    )
    agent.answer("Noted.")
    user.run("forget", "--session", agent.session, "--yes")
    assert texts(user) == ["Wombats dig"]
