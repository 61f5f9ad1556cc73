"""`memstore edit` and `show`, judged by what agents are told afterwards."""

import json

import pytest

from tests.agent import Agent, files_holding, stored
from tests.backends.team.support import on_server
from tests.support import User

OLD = "The staging database listens on port 5432."
NEW = "The staging database listens on port 6543."
QUESTION = "Which port does the staging database listen on?"


def told(user, prompt=QUESTION):
    return Agent(user, "claude", env={"MEMSTORE_CAPTURE": "off"}).opening(prompt)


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
    assert "5432" in user.run("show", fact).stdout
    for seen in (told(user), *(user.run(*command).stdout for command in (["list"], ["search", "staging"], ["search"]))):
        assert "6543" in seen
        assert "5432" not in seen


@pytest.mark.parametrize("change", [("--text", NEW), ("--wrong",)], ids=["edited", "wrong"])
def test_an_answer_that_repeated_the_wrong_memory_is_not_recalled_in_its_place(user, fact, agent_of, change):
    agent_of("claude").turn(QUESTION, "Staging's database is listening on 5432, as I recall.")
    user.run("edit", fact, *change)
    assert "5432" not in told(user) + told(user, "continue")
    assert ("6543" in told(user)) is ("--text" in change)


def test_other_turns_on_the_subject_are_still_recalled(user, fact, agent_of):
    agent_of("claude").turn("Why is the staging database slow?", "Its orders table lacked an index on customer_id.")
    user.run("edit", fact, "--text", NEW)
    assert "customer_id" in told(user, "The staging database is slow again, why?")


def test_an_overheard_rule_does_not_come_back_through_its_turn(user, agent_of):
    agent_of("claude").turn("Always deploy to eu-west-1", "I will deploy to eu-west-1.")
    user.run("edit", id_of(user, "preference"), "--text", "Always deploy to us-east-2")
    seen = told(user, "Where do we deploy to?")
    assert "us-east-2" in seen
    assert "eu-west-1" not in seen


@pytest.mark.parametrize(("change", "news"), [(("--text", NEW), "6543"), (("--wrong",), "marked this as wrong")])
def test_a_conversation_that_was_told_it_hears_of_the_change_once(user, fact, agent_of, change, news):
    was_told, was_not = agent_of("claude"), agent_of("codex")
    was_not.turn("Rename the sidebar")
    was_told.turn(QUESTION)
    user.run("edit", fact, *change)
    assert news in was_told.turn("Thanks")
    assert was_told.turn("Thanks again") == was_not.turn("And the footer") == ""


@pytest.mark.parametrize("change", [("--text", "Asked: Which port?\nAnswered: It is 6543."), ("--wrong",)])
def test_a_turn_stays_as_the_user_left_it_when_it_is_captured_again(user, agent_of, change):
    agent = agent_of("claude")
    agent.turn("Which port?", "It is 5432.")
    user.run("edit", turn := id_of(user, "conversation"), *change)
    before = user.json("show", turn)
    agent.answer("It is 5432, to be sure.")
    assert user.json("show", turn) == before
    assert "5432" not in told(user, "Which port?")


def test_marking_wrong_can_be_undone(user, fact):
    user.run("edit", fact, "--wrong")
    assert user.json("search", "staging")["results"] == []
    assert "marked wrong" in user.run("list").stdout
    user.run("forget", user.run("remember", "Something else").stdout.strip(), "--yes")
    assert "5432" not in told(user)
    user.run("edit", fact, "--right")
    assert "5432" in told(user)
    assert user.json("show", fact)["kind"] == "note"


def test_a_pinned_note_opens_every_conversation_and_outlasts_being_said_again(user, fact):
    user.run("edit", fact, "--pin")
    user.run("remember", OLD)
    assert "5432" in told(user, "Hello")
    user.run("edit", fact, "--unpin")
    assert "5432" not in told(user, "Hello")


def test_scope_and_kind(user, fact, tmp_path):
    elsewhere = User(user.home, tmp_path / "elsewhere")
    user.run("edit", fact, "--text", NEW, "--general", "--kind", "preference")
    assert "6543" in told(elsewhere, "Hello")
    elsewhere.run("edit", fact, "--here")
    assert "6543" in told(elsewhere, "Hello")
    assert "6543" not in told(user)
    elsewhere.run("forget", "--project", ".", "--yes")
    assert not files_holding(user.data, "5432")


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
    assert not files_holding(user.data, "5432")
    assert "7654" in told(user)
    assert "Forgot 1 memory" in user.run("forget", fact, "--yes").stderr
    assert stored(user) == []
    assert not files_holding(user.data, "6543")


@pytest.mark.parametrize("change", [("--text", "Asked: Hello"), ("--wrong",)])
def test_forgetting_reaches_a_quotation_in_a_turn_that_was_changed(user, fact, agent_of, change):
    agent_of("claude").turn("Hello there", f"You told me: {OLD}")
    user.run("edit", id_of(user, "conversation"), *change)
    user.run("forget", fact, "--yes")
    assert not files_holding(user.data, "5432")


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
        ("sed -i s/5432/6543/", NEW, 0),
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
    said = user.run("edit", fact, env={"EDITOR": "sed -i s/5432/6543/", "TMPDIR": str(tmp_path)}, expect=1).stderr
    [draft] = tmp_path.glob("memstore-edit-*/*")
    assert str(draft) in said
    assert "6543" in draft.read_text()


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
    assert "5432" in Agent(teammate, "claude").turn(QUESTION, "The staging database has port 5432.")
    assert "Only its author" in teammate.run("edit", key, "--text", NEW, expect=1).stderr
    member.run("edit", key[:6], "--text", NEW)
    teammate.run("flush")
    for seen in (told(member), told(teammate)):
        assert "6543" in seen
        assert "5432" not in seen
    teammate.run("edit", key, "--wrong")
    teammate.run("flush")
    assert "6543" not in told(teammate) + json.dumps(
        [each["text"] for each in teammate.json("search", "staging")["results"]]
    )
    assert "6543" in told(member)
    teammate.run("edit", key, "--right")
    assert "6543" in told(teammate)


@pytest.mark.slow
def test_on_a_team_an_edit_needs_the_server_and_a_general_memory_comes_home(member, gateway, live_server, tmp_path):
    key = member.run("remember", OLD).stdout.strip()
    gateway.fault = "error"
    assert "Nothing was changed" in member.run("edit", key, "--text", NEW, expect=1).stderr
    gateway.fault = None
    member.run("edit", key, "--text", NEW, "--general")
    assert "6543" in told(User(member.home, tmp_path / "elsewhere"))
    assert len(member.json("show", key)["history"]) == 1
    assert on_server(live_server, member) == []
