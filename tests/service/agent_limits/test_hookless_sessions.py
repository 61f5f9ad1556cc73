"""Forgetting a session takes what an agent with no hooks stored in it."""

from tests.agent import texts
from tests.backends.team.calls import ask, use_tool
from tests.mcp.test_upgrade import install, running
from tests.service.agent_limits.conftest import bridge


def test_the_bridge_knows_the_session(user):
    with bridge(user, "opencode") as tool, bridge(user, "opencode") as other:
        tool("remember_memory", text="Before")
        session = tool("start_session", context="Tidy up").data["session_id"]
        tool("remember_memory", text="During", general=True)
        user.run("remember", "From its shell", env={"OPENCODE": "1"})
        other("remember_memory", text="Beside")
        tool("end_session", session_id=session)
        tool("remember_memory", text="After")
    user.run("forget", "--session", session, "--yes")
    assert texts(user) == ["Before", "Beside", "After"]


def test_the_session_outlasts_an_upgrade(user, tmp_path):
    user.program = tmp_path / "memstore"
    user.program.symlink_to(install(tmp_path / "old"))
    with running(user) as tool:
        session = tool("start_session", context="Tidy up")["structuredContent"]["session_id"]
        user.program.unlink()
        user.program.symlink_to(install(tmp_path / "new", is_newer=True))
        assert tool("remember_memory", text="During")["content"][0]["text"].startswith("Newly")
    assert [each["text"] for each in user.json("list", "--session", session)["results"]] == ["During"]


def test_the_stateless_server_takes_the_session_that_is_named_or_the_only_open_one(server):
    server.org("acme")
    person = server.person("jo@example.com", "acme")

    def tool(name, **arguments):
        return use_tool(server, person, name, project="app", **arguments).json()["result"]["structuredContent"]

    first = tool("start_session", context="Tidy up")["session_id"]
    tool("remember_memory", text="In the only one")
    tool("start_session", context="Another job")
    tool("remember_memory", text="In either")
    tool("remember_memory", text="In the first", session_id=first)
    ask(server, person, "forget", selection={"session": first}).raise_for_status()
    left = ask(server, person, "export", selection={}).json()["result"]["episodes"]
    assert [each["text"] for each in left] == ["In either"]
