"""`memstore edit` and `show`, judged by what agents are told afterwards."""

import json

import pytest

from tests.agent import Agent, files_holding, stored
from tests.backends.team.support import on_server
from tests.support import User

# Long numbers, since a short one turns up in a random id now and then.
OLD = "The staging database listens on port 54320987."
NEW = "The staging database listens on port 65430987."
QUESTION = "Which port does the staging database listen on?"


def told(user, prompt=QUESTION):
    return Agent(user, "claude", env={"MEMSTORE_CAPTURE": "off"}).opening(prompt)


def call_tool(user, name, **arguments):
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    return json.loads(user.run("mcp", stdin=json.dumps(message) + "\n").stdout)["result"]


def id_of(user, kind):
    [key] = (each["id"] for each in stored(user) if each["kind"] == kind)
    return key


@pytest.fixture
def fact(user):
    return user.run("remember", OLD).stdout.strip()


def test_the_id_stays_and_the_earlier_text_is_only_in_its_history(user, fact):
    assert user.run("edit", fact[:5], "--text", NEW).stdout == f"{fact}\n"
    shown = user.json("show", fact)
    assert (shown["text"], [each["text"] for each in shown["history"]]) == (NEW, [OLD])
    assert shown["changed_at"] > shown["created_at"]
    assert "54320987" in user.run("show", fact).stdout
    for seen in (told(user), *(user.run(*command).stdout for command in (["list"], ["search", "staging"], ["search"]))):
        assert "65430987" in seen
        assert "54320987" not in seen


@pytest.mark.parametrize("change", [("--text", NEW), ("--wrong",)], ids=["edited", "wrong"])
def test_an_answer_that_repeated_the_wrong_memory_is_not_recalled_in_its_place(user, fact, agent_of, change):
    agent_of("claude").turn(QUESTION, "Staging's database is listening on 54320987, as I recall.")
    user.run("edit", fact, *change)
    assert "54320987" not in told(user) + told(user, "continue")
    assert ("65430987" in told(user)) is ("--text" in change)


@pytest.mark.parametrize(
    ("change", "prompt", "answer", "kept"),
    [
        (
            ("--wrong",),
            "Which port does the staging database really listen on?",
            "It listens on port 65430987.",
            "65430987",
        ),
        (
            ("--text", NEW),
            "Which port does the analytics database listen on?",
            "It listens on port 54320987.",
            "54320987",
        ),
        (
            ("--text", NEW),
            "Why is the staging database slow?",
            "On port 54320987 its orders table lacked an index on customer_id.",
            "customer_id",
        ),
        (
            ("--text", f"{OLD} It is Postgres."),
            "How do I reach the staging database?",
            f"{OLD} Use the bastion.",
            "54320987. Use",
        ),
    ],
    ids=["the right answer", "another subject", "more than a repeat", "only added to"],
)
def test_what_is_still_true_is_still_recalled(user, fact, agent_of, change, prompt, answer, kept):
    agent_of("claude").turn(prompt, answer)
    user.run("edit", fact, *change)
    seen = told(user, prompt)
    assert kept in seen
    assert "On port 54320987" not in seen


def test_briefs_tools_and_advice_do_not_give_the_old_words(user, fact, agent_of):
    agent = agent_of("claude")
    agent.ask("Check the orders in the staging database")
    agent.shell("psql -p 54320987 -c 'select count(*) from orders'")
    agent.answer(f"{OLD} It holds 12 orders, 3 refunds, several coupons and no invoices.")
    user.run("outcome", "good")
    user.run("edit", fact, "--text", NEW)
    seen = [told(user, "Check the orders in the staging database"), user.run("brief", ".").stdout]
    seen += [json.dumps(call_tool(user, "get_episode", id=id_of(user, kind))) for kind in ("conversation", "advice")]
    assert [("orders" in each, "54320987" in each) for each in seen] == [(True, False)] * 4


@pytest.mark.parametrize("change", [("--text", NEW), ("--wrong",)])
def test_an_agent_cannot_bring_the_old_words_back_and_the_user_can(user, fact, change):
    user.run("edit", fact, *change)
    assert "the user has corrected" in call_tool(user, "remember_memory", text=OLD)["content"][0]["text"]
    assert "54320987" not in told(user)
    user.run("remember", OLD)
    assert "54320987" in told(user)
    assert len(user.json("show", fact)["history"]) == ("--text" in change)


def test_forgetting_the_earlier_text_does_not_bring_a_repeat_back(user, fact, agent_of):
    agent_of("claude").turn(QUESTION, "Staging database: port 54320987.")
    user.run("edit", fact, "--text", NEW)
    user.run("forget", user.json("show", fact)["history"][0]["id"], "--yes")
    assert "54320987" not in told(user)


def test_a_running_conversation_follows_every_change(user, fact, agent_of):
    (agent := agent_of("claude")).turn(QUESTION)
    steps = [("--text", NEW), ("--text", OLD), ("--text", NEW), ("--wrong",), ("--right",)]
    for number, (change, news) in enumerate(
        zip(steps, ("65430987", "54320987", "65430987", "as wrong", "65430987"), strict=True)
    ):
        user.run("edit", fact, *change)
        assert news in agent.turn(f"Thanks {number}")


@pytest.mark.parametrize("undo", [("--text", "Always write tests"), ("--wrong",)])
def test_a_rule_holds_again_when_the_edit_that_replaced_it_is_undone(user, undo):
    user.run("remember", "Always use yarn")
    other = user.run("remember", "Always write tests").stdout.strip()
    user.run("edit", other, "--text", "Always use pnpm")
    assert "yarn" not in told(user)
    user.run("edit", other, *undo)
    assert "yarn" in told(user)


def test_an_overheard_rule_does_not_come_back_through_its_turn(user, agent_of):
    agent_of("claude").turn("Always deploy to eu-west-1", "I will deploy to eu-west-1.")
    user.run("edit", id_of(user, "preference"), "--text", "Always deploy to us-east-2")
    seen = told(user, "Where do we deploy to?")
    assert "us-east-2" in seen
    assert "eu-west-1" not in seen


@pytest.mark.parametrize(("change", "news"), [(("--text", NEW), "65430987"), (("--wrong",), "marked this as wrong")])
def test_a_conversation_that_was_told_it_hears_of_the_change_once(user, fact, agent_of, change, news):
    was_told, was_not = agent_of("claude"), agent_of("codex")
    was_not.turn("Rename the sidebar")
    was_told.turn(QUESTION)
    user.run("edit", fact, *change)
    assert news in was_told.turn("Thanks")
    assert was_told.turn("Thanks again") == was_not.turn("And the footer") == ""


@pytest.mark.parametrize("change", [("--text", "Asked: Which port?\nAnswered: It is 65430987."), ("--wrong",)])
def test_a_turn_stays_as_the_user_left_it_when_it_is_captured_again(user, agent_of, change):
    agent = agent_of("claude")
    agent.turn("Which port?", "It is 54320987.")
    user.run("edit", turn := id_of(user, "conversation"), *change)
    before = user.json("show", turn)
    agent.answer("It is 54320987, to be sure.")
    assert user.json("show", turn) == before
    assert "54320987" not in told(user, "Which port?")


def test_marking_wrong_can_be_undone(user, fact):
    user.run("edit", fact, "--wrong")
    assert user.json("search", "staging")["results"] == []
    assert "marked wrong" in user.run("list").stdout
    user.run("forget", user.run("remember", "Something else").stdout.strip(), "--yes")
    assert "54320987" not in told(user)
    user.run("edit", fact, "--right")
    assert "54320987" in told(user)
    assert user.json("show", fact)["kind"] == "note"


def test_a_pinned_note_opens_every_conversation_and_outlasts_being_said_again(user, fact):
    user.run("edit", fact, "--pin")
    user.run("remember", OLD)
    assert "54320987" in told(user, "Hello")
    user.run("edit", fact, "--unpin")
    assert "54320987" not in told(user, "Hello")


def test_scope_and_kind(user, fact, tmp_path):
    elsewhere = User(user.home, tmp_path / "elsewhere")
    user.run("edit", fact, "--text", NEW, "--general", "--kind", "preference")
    assert "65430987" in told(elsewhere, "Hello")
    elsewhere.run("edit", fact, "--here")
    assert "65430987" in told(elsewhere, "Hello")
    assert "65430987" not in told(user)
    elsewhere.run("forget", "--project", ".", "--yes")
    assert not files_holding(user.data, "54320987")


def test_an_edit_replaces_what_it_now_contradicts_and_refuses_a_duplicate(user):
    npm, other = (user.run("remember", text).stdout.strip() for text in ("Always use npm", "Always write tests"))
    assert npm in user.run("edit", other, "--text", "Always use npm", expect=1).stderr
    assert f"It replaces {npm}" in user.run("edit", other, "--text", "Always use pnpm").stderr
    assert other in user.run("edit", npm, "--pin", expect=1).stderr


def test_forgetting_takes_the_history_and_an_earlier_text_can_go_alone(user, fact):
    user.run("edit", fact, "--text", NEW)
    user.run("edit", fact, "--text", "Staging has moved to port 7654.")
    first = user.json("show", fact)["history"][-1]
    user.run("forget", first["id"], "--yes")
    assert not files_holding(user.data, "54320987")
    assert "7654" in told(user)
    assert "Forgot 1 memory" in user.run("forget", fact, "--yes").stderr
    assert stored(user) == []
    assert not files_holding(user.data, "65430987")


@pytest.mark.parametrize("change", [("--text", "Asked: Hello"), ("--wrong",)])
def test_forgetting_reaches_a_quotation_in_a_turn_that_was_changed(user, fact, agent_of, change):
    agent_of("claude").turn("Hello there", f"You told me: {OLD}")
    user.run("edit", id_of(user, "conversation"), *change)
    user.run("forget", fact, "--yes")
    assert not files_holding(user.data, "54320987")


def test_an_export_carries_the_changes_and_an_older_one_does_not_undo_them(user, fact, tmp_path):
    (tmp_path / "old.jsonl").write_text(user.run("export").stdout)
    user.run("edit", fact, "--text", NEW, "--pin")
    user.run("import", "jsonl", tmp_path / "old.jsonl")
    (tmp_path / "new.jsonl").write_text(user.run("export").stdout)
    (tmp_path / "other").mkdir()
    other = User(tmp_path / "other", user.repo)
    other.run("import", "jsonl", tmp_path / "new.jsonl")
    for shown in (each.json("show", fact) for each in (user, other)):
        assert (shown["text"], shown["pinned"], len(shown["history"])) == (NEW, True, 1)


def test_a_secret_is_left_out(user, fact):
    assert "left out" in user.run("edit", fact, "--text", "-", stdin="Its password=osprey31meadow").stderr
    assert not files_holding(user.data, "osprey31meadow")


@pytest.mark.parametrize(
    ("editor", "expected", "code"),
    [
        ("sed -i s/54320987/65430987/", NEW, 0),
        (f"printf '\\357\\273\\277{NEW}\\r\\n' >", NEW, 0),
        ("true", OLD, 0),
        ("false", OLD, 1),
        ("no-such-editor", OLD, 1),
        (": >", OLD, 1),
    ],
)
def test_an_editor(user, fact, tmp_path, editor, expected, code):
    (drafts := tmp_path / "dra fts").mkdir()
    user.run("edit", fact, env={"EDITOR": editor, "TMPDIR": str(drafts)}, expect=code)
    assert user.json("show", fact)["text"] == expected
    assert list(drafts.iterdir()) == []


def test_a_draft_that_is_refused_is_not_lost(user, fact, tmp_path):
    user.run("remember", NEW)
    said = user.run(
        "edit", fact, env={"EDITOR": "sed -i s/54320987/65430987/", "TMPDIR": str(tmp_path)}, expect=1
    ).stderr
    [draft] = tmp_path.glob("memstore-edit-*/*")
    assert str(draft) in said
    assert "65430987" in draft.read_text()


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [((), 1, "--text"), (("--text", ""), 1, "forget it"), (("--kind", "rumour"), 2, "Choose from")],
)
def test_bad_input(user, fact, arguments, code, said):
    assert said in user.run("edit", fact, *arguments, expect=code).stderr


def test_a_memory_from_a_file_is_changed_in_that_file(user, agent_of):
    (user.repo / "CLAUDE.md").write_text(f"{OLD}\n")
    agent_of("codex").start()
    [read] = stored(user)
    assert "CLAUDE.md" in user.run("edit", read["id"], "--text", NEW, expect=1).stderr


@pytest.mark.parametrize("command", ["edit", "ui"])
def test_an_agents_shell_cannot_rewrite_the_users_memory(user, fact, command):
    said = user.run(command, fact, "--text", NEW, env={"CODEX_THREAD_ID": "t1"}, expect=1).stderr
    assert "terminal of their own" in said
    assert user.json("show", fact)["text"] == OLD


@pytest.mark.slow
def test_a_teams_memory_is_corrected_for_everyone_by_its_author_alone(member, teammate):
    key = member.run("remember", "--for", "team", OLD).stdout.strip()
    teammate.run("flush")
    assert "54320987" in Agent(teammate, "claude").turn(QUESTION, "The staging database has port 54320987.")
    assert "Only its author" in teammate.run("edit", key, "--text", NEW, expect=1).stderr
    member.run("edit", key[:6], "--text", NEW)
    teammate.run("flush")
    for seen in (told(member), told(teammate)):
        assert "65430987" in seen
        assert "54320987" not in seen
    teammate.run("edit", key, "--wrong")
    teammate.run("flush")
    assert "65430987" not in told(teammate) + json.dumps(
        [each["text"] for each in teammate.json("search", "staging")["results"]]
    )
    assert "65430987" in told(member)
    teammate.run("edit", key, "--right")
    assert "65430987" in told(teammate)


@pytest.mark.slow
def test_on_a_team_an_edit_needs_the_server_and_a_general_memory_comes_home(member, gateway, live_server, tmp_path):
    key = member.run("remember", OLD).stdout.strip()
    gateway.fault = "error"
    assert "Nothing was changed" in member.run("edit", key, "--text", NEW, expect=1).stderr
    gateway.fault = None
    member.run("edit", key, "--text", NEW, "--general")
    assert "65430987" in told(User(member.home, tmp_path / "elsewhere"))
    assert len(member.json("show", key)["history"]) == 1
    assert on_server(live_server, member) == []


@pytest.mark.slow
def test_a_mark_on_a_teammates_memory_hides_its_repeats_until_it_is_corrected(member, teammate, live_server):
    key = member.run("remember", "--for", "team", OLD).stdout.strip()
    teammate.run("flush")
    (running := Agent(teammate, "claude")).turn(QUESTION, "The staging database has port 54320987.")
    assert "no agent of yours" in teammate.run("edit", key, "--wrong").stderr
    assert "marked this as wrong" in running.turn("Thanks")
    assert "54320987" not in told(teammate) + teammate.run("brief", ".").stdout
    member.run("edit", key, "--text", NEW)
    teammate.run("flush")
    assert ("65430987" in told(teammate), "54320987" in told(teammate)) == (True, False)
    teammate.run("edit", key, "--wrong")
    member.run("forget", key, "--yes")
    assert live_server.db.execute("SELECT text FROM episodes WHERE text LIKE '%65430987%'") == []


@pytest.mark.slow
def test_a_move_out_of_the_team_comes_home_and_the_server_does_not_hear_where(member, gateway, live_server, tmp_path):
    own, shared = (member.run("remember", "--for", whom, OLD).stdout.strip() for whom in ("me", "team"))
    personal = User(member.home, tmp_path / "side-project")
    personal.run("edit", own, "--here")
    assert "does not use the team" in personal.run("edit", shared, "--here", expect=1).stderr
    assert "54320987" in told(personal)
    assert live_server.db.execute("SELECT id FROM episodes WHERE kind = 'note'") == [(shared,)]
    assert not any(b"side-project" in body for body in gateway.bodies)


def test_an_edit_names_the_earlier_text_and_forgetting_counts_it(user, fact):
    command = user.run("edit", fact, "--text", NEW).stderr.split("`")[1]
    assert OLD in user.run(*command.split()[1:]).stdout
    preview = user.run("forget", fact, expect=1).stderr
    assert preview.index(NEW) < preview.index(OLD) < preview.index("Forget 1 memory and 1 earlier text?")
