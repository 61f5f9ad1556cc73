"""Every memory route and tool, against everyone who must not get at someone else's memory."""

import pytest

from setup_cli.mcp import tools
from setup_cli.memory import episodes
from setup_cli.memory.forgetting.tombstones import words_of
from setup_cli.server import memory_routes
from tests.backends.team.calls import ask, say, use_tool

PRIVATE = episodes.statement("topic whispered in private", "app", source="test")
NOTE = {**PRIVATE, "id": "1" * 16, "text": "topic whispered in a session", "kind": "conversation", "session": "s1"}
SHARED = episodes.statement("topic announced to the team", "app", source="test", audience="team")
IDS = [episode["id"] for episode in (PRIVATE, NOTE, SHARED)]

REPORT = {"session": "s1", "harness": "claude", "project": "app", "at": PRIVATE["created_at"]}
RATING = {"session": "s1", "projects": ["app"], "reward": 1, "at": PRIVATE["created_at"]}
TRACE = {**NOTE, "text": "Asked: the topic whispered here\nCalled shell: make whispered\nGave: done"}
OVERWRITES = [{"episodes": [{**episode, "text": "overwritten"}]} for episode in (PRIVATE, NOTE, SHARED)]
SELECTIONS = [
    {"selection": chosen} for chosen in (*({"id": id} for id in IDS), {"session": "s1"}, {"projects": ["app"]})
]
ROUTE_CALLS = {
    "search": [{"query": "topic"}, {"query": "topic", "projects": ["app"]}],
    "newest": SELECTIONS,
    "export": SELECTIONS,
    "manifest": [{"projects": ["app"]}],
    "fetch": [{"seqs": list(range(20))}],
    "browse": [
        {"filter": wanted}
        for wanted in (
            {},
            {"words": "whisp"},
            {"ids": IDS},
            {"session": "s1"},
            {"marked": "proposed"},
            {"replaced_by": IDS[0]},
        )
    ],
    "facets": [{}],
    "complete": [
        {"start": "", "field": "id"},
        {"start": IDS[0][:4], "field": "id"},
        {"start": "s", "field": "session"},
    ],
    "recalls": SELECTIONS,
    "revise": [
        {"id": id, **change}
        for id in IDS
        for change in ({"text": "overwritten"}, {"has_left": True}, {"is_wrong": False})
    ],
    "count": SELECTIONS,
    "preview": SELECTIONS,
    "move": [{"projects": ["app"], "into": "elsewhere", "checkout": "c1", "sessions": ["s1"], "ids": IDS}],
    "forget": SELECTIONS,
    "cut": [words_of(NOTE, only_in_its_session=True)],
    "sessions": SELECTIONS,
    "advice": [{"query": "topic whispered", "projects": ["app"]}],
    "topics": [{}],
    "brief": [{"names": ["app"]}, {"names": ["app"], "refresh": True}],
    "rate": [{**RATING, "reward": -1}, {**RATING, "session": None, "reward": -1}],
    "record": [{"report": REPORT, **body} for body in OVERWRITES],
    "remember": OVERWRITES,
    "put": OVERWRITES,
    "capture": [*OVERWRITES, {"episodes": [], "replacing": "s1"}],
}
TOOL_CALLS = {
    "search_memory": [{"query": "topic"}, {"query": "topic", "project": "app", "all_projects": True}],
    "get_episode": [{"id": id} for id in IDS],
    "forget_memory": [{"matching": "topic"}, *({"id": id} for id in IDS)],
    "remember_memory": [{"text": "overwritten", "project": "app"}],
    "start_session": [{"context": "the topic", "project": "app"}],
    "get_advice": [{"session_id": "s1", "project": "app"}, {"session_id": "s2", "question": "topic", "project": "app"}],
    "list_briefs": [{}],
    "get_brief": [{"name": "app", "refresh": True}, {"project": "app"}],
    "end_session": [{"session_id": "s1", "outcome": "bad", "project": "app"}],
    "publish_memory": [{"text": "overwritten", "project": "app"}],
}


@pytest.fixture
def author(server):
    author = server.person("author@example.com", "acme")
    ask(server, author, "remember", episodes=[PRIVATE, SHARED]).raise_for_status()
    ask(server, author, "capture", episodes=[NOTE]).raise_for_status()
    return author


def caller(server, role):
    match role:
        case "other person" | "admin":
            return server.person("other@example.com", "acme", admin=role == "admin")
        case "other org":
            return server.person("other@example.com", "globex", admin=True)
        case "removed member":
            removed = server.person("other@example.com", "acme")
            server.remove(removed, "acme")
            return removed
        case "other org's key":
            return server.key("globex")
        case "read key" | "write key" | "read-write key":
            return server.key("acme", role.split()[0])


def test_the_tables_cover_every_route_and_tool():
    assert {route.path.rpartition("/")[2] for route in memory_routes.router.routes} == set(ROUTE_CALLS)
    assert {tool["name"] for tool in tools.offered(with_team=True)} == set(TOOL_CALLS)


@pytest.mark.slow_cases
@pytest.mark.parametrize(
    ("role", "reads_the_teams", "writes"),
    [
        ("other person", True, True),
        ("admin", True, True),
        ("read-write key", True, True),
        ("read key", True, False),
        ("write key", False, True),
        ("other org", False, False),
        ("other org's key", False, False),
        ("removed member", False, False),
        ("no token", False, False),
    ],
)
@pytest.mark.parametrize("way_in", ["routes", "tools"])
def test_who_gets_at_what(server, author, role, reads_the_teams, writes, way_in):
    ask(server, author, "record", report=REPORT, episodes=[TRACE]).raise_for_status()
    ask(server, author, "rate", **RATING).raise_for_status()
    sessions = ask(server, author, "sessions", selection={"session": "s1"}).json()
    who = caller(server, role)
    if way_in == "routes":
        calls = [(name, body) for name, bodies in ROUTE_CALLS.items() for body in bodies]
        answers = [ask(server, who, name, org, **body) for name, body in calls for org in ("acme", "globex")]
    else:
        calls = [(name, body) for name, bodies in TOOL_CALLS.items() for body in bodies]
        answers = [use_tool(server, who, name, org=org, **body) for name, body in calls for org in ("acme", "globex")]
    seen = "\n".join(answer.text for answer in answers)

    assert all(answer.status_code < 500 for answer in answers)
    assert all(answer.status_code == 401 for answer in answers) is (role == "no token")
    assert "whispered" not in seen
    assert PRIVATE["id"] not in seen.replace(f"No memory has the id {PRIVATE['id']}", "")
    assert ("announced" in seen) is reads_the_teams
    rows = server.db.execute("SELECT author, text FROM episodes WHERE org = 'acme'")
    kept = {text for row_author, text in rows if row_author == author.id}
    assert ask(server, author, "sessions", selection={"session": "s1"}).json() == sessions
    kept.remove("Task: the topic whispered here\nSteps that worked: `make whispered`")
    assert kept == {PRIVATE["text"], NOTE["text"], *([] if role == "admin" else [SHARED["text"]])}
    assert any(row_author != author.id for row_author, _ in rows) is writes


def test_the_author_reads_and_forgets_all_of_it(server, author):
    assert (
        len(use_tool(server, author, "search_memory", query="topic").json()["result"]["structuredContent"]["results"])
        == 3
    )
    assert ask(server, author, "forget", selection={"projects": ["app"]}).json()["result"] == 2
    assert ask(server, author, "forget", selection={"id": SHARED["id"]}).json()["result"] == 1


@pytest.mark.parametrize("operation", ["capture", "put"])
def test_a_service_key_cannot_keep_sessions(server, operation):
    answer = ask(server, server.key("acme"), operation, episodes=[NOTE])
    assert (answer.status_code, answer.json()["message"]) == (403, "A service key cannot keep sessions.")


def test_over_mcp_for_team_and_a_missing_project_publish_nothing(server, author):
    reader = server.person("other@example.com", "acme")
    use_tool(server, author, "remember_memory", text="subject one", project="app", **{"for": "team"})
    assert use_tool(server, author, "publish_memory", text="subject two").json()["result"]["isError"]
    assert ask(server, reader, "search", query="subject").json()["result"] == []
    assert len(ask(server, author, "search", query="subject").json()["result"]) == 1


def test_someone_in_two_orgs_is_asked_which(server, author):
    author = server.person(author.email, "globex")
    assert "acme, globex" in use_tool(server, author, "search_memory", query="topic").text


def test_the_server_redacts_for_a_client_that_did_not(server, author):
    secret = {**NOTE, "text": "password=swordfish9 \0", "source": "https://dev:swordfish9@example.com"}
    for operation, kind in (("capture", "conversation"), ("put", "note"), ("remember", "note")):
        ask(server, author, operation, episodes=[{**secret, "kind": kind}]).raise_for_status()
        assert "swordfish9" not in ask(server, author, "export", selection={}).text


@pytest.mark.parametrize("selection", [{}, {"project": "app"}, {"id": ""}, {"before": "soon"}, {"projects": []}])
def test_an_unclear_selection_forgets_nothing(server, author, selection):
    say(server, author, "kept")
    assert ask(server, author, "forget", selection=selection).status_code == 422
    assert len(ask(server, author, "export", selection={}).json()["result"]["episodes"]) == 4
