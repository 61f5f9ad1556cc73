"""Finding a memory or a session again: `list`, `sessions`, the start of an id, and the Tab key."""

import json

import pytest

from tests.agent import stored
from tests.support import User, git

IDS = ["abc1" + "0" * 12, "abc2" + "0" * 12, "d" * 16]


@pytest.fixture
def three(user, tmp_path):
    lines = [
        {"id": key, "audience": "me", "text": f"Note $(number) {at}", "created_at": f"2026-01-0{at}"}
        for at, key in enumerate(IDS, 1)
    ]
    (tmp_path / "three.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    user.run("import", "jsonl", tmp_path / "three.jsonl")


def completed(user, line, shell="bash"):
    words = {"COMP_WORDS": f"memstore {line}", "COMP_CWORD": str(len(line.split(" ")))}
    return user.run(
        env={"_MEMSTORE_COMPLETE": f"complete_{shell}", "_TYPER_COMPLETE_ARGS": f"memstore {line}", **words}
    ).stdout


def test_list_pages(user, three):
    pages = [user.json("list", "-n", 2, "--page", number) for number in (1, 2)]
    assert [[each["id"] for each in page["results"]] for page in pages] == [IDS[:0:-1], IDS[:1]]
    assert "1 to 2 of 3. For older ones, add --page 2." in user.run("list", "-n", 2).stderr
    assert "only 2 pages" in user.run("list", "-n", 2, "--page", 3).stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("--kind", "fact"), "Of 3 memories here, none is of the kind fact."),
        (("--for", "team"), "Of 3 memories here, none is the team's."),
        (("--session", "s9"), "Nothing is kept of a session s9."),
    ],
)
def test_list_says_why_a_filter_finds_nothing(user, three, arguments, said):
    assert said in user.run("list", *arguments).stderr


def test_list_says_that_other_projects_have_some(user, three, tmp_path):
    assert "Other projects have 3" in User(user.home, tmp_path / "elsewhere").run("list").stderr


def test_list_by_audience(member):
    member.run("remember", "Mine alone")
    member.run("remember", "--for", "team", "For all")
    for audience, text in (("me", "Mine alone"), ("team", "For all")):
        assert [each["text"] for each in member.json("list", "--for", audience)["results"]] == [text]


def test_the_start_of_an_id_serves_if_it_is_the_only_one(user, three):
    assert user.json("show", "ABC1")["id"] == IDS[0]
    assert f"{IDS[0]}, {IDS[1]}" in user.run("forget", "abc", "--yes", expect=1).stderr
    assert "No memory has the id f" in user.run("show", "f", expect=1).stderr
    assert user.json("remember", "Newer", "--replaces", "dd")["replaced"][0]["id"] == IDS[2]


def test_several_are_forgotten_together_or_not_at_all(user, three):
    user.run("forget", "abc1", "f", "--yes", expect=1)
    assert user.run("forget", "abc1", "d", expect=1).stderr.count("Note $(number)") == 2
    assert len(stored(user)) == 3
    assert "Forgot 2 memories" in user.run("forget", "abc1", "d", IDS[0], "--yes").stderr
    assert [each["id"] for each in stored(user)] == [IDS[1]]


def test_tab_completes_ids_and_gives_a_shell_nothing_to_evaluate(user, three, agent_of):
    assert completed(user, "edit abc").split() == IDS[:2]
    assert completed(user, "forget abc1 d").split() == IDS[2:]
    assert "Note   number" in (described := completed(user, "show d", "zsh"))
    assert "$(" not in described
    (agent := agent_of("claude")).turn("Hello")
    stored(user)
    assert completed(user, f"why --session {agent.session[:2]}").split() == [agent.session]


def test_sessions_have_a_subject_an_agent_a_branch_and_an_age(user, agent_of):
    git(user.repo, "checkout", "-b", "webhooks")
    agent = agent_of("codex")
    agent.turn("hi")
    agent.turn("Why do the webhook retries pile up?")
    assert user.run("sessions").stdout.splitlines() == [
        f"{agent.session}  Codex  webhooks  just now  2 turns  open",
        "  Why do the webhook retries pile up?",
    ]
    assert user.json("sessions", agent.session[:4])["sessions"][0]["trace"]
