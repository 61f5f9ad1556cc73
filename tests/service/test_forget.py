"""Forgetting removes the text from every file, and it stays gone."""

import json
import shutil
import sqlite3

import pytest

from tests.agent import Agent, files_holding, stored, texts
from tests.mcp.test_tools import call
from tests.support import make_repo

SECRET = "My landlord is called Quixotica Zebrowski"


def test_the_text_leaves_every_file_though_a_reader_has_the_store_open(user):
    user.run(
        "import", "jsonl", "-", stdin="".join(json.dumps({"text": f"filler {n} " * 30}) + "\n" for n in range(300))
    )
    reader = sqlite3.connect(user.data / "memory.db")
    reader.execute("SELECT count(*) FROM episodes").fetchall()
    memory_id = user.json("remember", SECRET)["id"]
    assert files_holding(user.data, "quixotica")
    user.run("forget", memory_id, "--yes")
    assert files_holding(user.data, "quixotica") == files_holding(user.data, "zebrowski") == []
    assert len(stored(user)) == 300
    reader.close()


def test_it_is_cut_from_conversations_past_queued_and_future(user):
    memory_id = user.json("remember", SECRET)["id"]
    past = Agent(user, "claude")
    past.turn(f"Note this: {SECRET.lower()}!", "Noted.")
    Agent(user, "codex").ask(f"Still queued: {SECRET}")
    user.run("forget", memory_id, "--yes")
    assert files_holding(user.data, "quixotica") == []

    past.turn("Who is it?", f"You said: {SECRET}.")
    assert texts(user) == [
        "Asked: Note this: [forgotten]!\nAnswered: Noted.",
        "Asked: Still queued: [forgotten]\nUnfinished.",
        "Asked: Who is it?\nAnswered: You said: [forgotten].",
    ]


def test_a_forgotten_turn_is_not_captured_again_even_from_a_fork(user):
    agent = Agent(user, "claude")
    agent.turn(SECRET, "Noted.")
    user.run("forget", stored(user)[0]["id"], "--yes")
    assert files_holding(user.data, "quixotica") == []

    shutil.rmtree(user.data / "conversations")
    agent.turn("Next?")
    fork = Agent(user, "claude")
    fork.transcript.write_text("".join(agent.transcript.read_text().splitlines(keepends=True)[:2]))
    fork.fire("end")
    assert texts(user) == ["Asked: Next?\nAnswered: Done."]


def test_the_turn_that_asks_to_forget_is_not_kept(user):
    agent = Agent(user, "claude")
    agent.ask("Forget about Quixotica")
    user.run("flush")
    call = {"type": "tool_use", "name": "mcp__memstore__forget_memory", "input": {}}
    agent.write({"type": "assistant", "message": {"content": [call]}})
    agent.answer("Quixotica is forgotten.")
    assert texts(user) == []
    assert files_holding(user.data, "quixotica") == []


def test_remembering_it_again_is_allowed(user):
    user.run("forget", user.json("remember", SECRET)["id"], "--yes")
    user.run("remember", SECRET)
    Agent(user, "claude").turn(SECRET)
    assert [SECRET in text for text in texts(user)] == [True, True]


def test_a_session_goes_after_a_count_and_a_yes_and_can_go_on(user):
    agent, other = Agent(user, "claude"), Agent(user, "codex")
    agent.turn(SECRET)
    agent.turn("More on Quixotica")
    other.turn("Unrelated")
    refusal = user.run("forget", "--session", agent.session, expect=1).stderr
    assert "Forget 2 memories?" in refusal
    assert "--yes" in refusal
    assert len(texts(user)) == 3

    user.run("forget", "--session", agent.session, "--yes")
    assert files_holding(user.data, "quixotica") == []
    agent.turn("Later")
    assert texts(user) == ["Asked: Unrelated\nAnswered: Done.", "Asked: Later\nAnswered: Done."]


@pytest.mark.slow
def test_a_project_goes_with_what_was_not_captured_yet_but_not_what_is_general(user, tmp_path):
    user.run("remember", SECRET)
    user.run("remember", "--general", "General")
    user.run("remember", "Elsewhere", cwd=make_repo(tmp_path / "other"))
    agent = Agent(user, "claude")
    agent.write({"type": "user", "message": {"content": SECRET}, "timestamp": "2026-01-01T00:00:00Z"})
    user.run("forget", "--project", ".", "--yes")
    agent.fire("end")
    assert texts(user) == ["General", "Elsewhere"]


def test_everything_before_a_date(user):
    lines = [{"text": "old", "created_at": "2026-02-28T23:59:00Z"}, {"text": "new", "created_at": "2026-03-01"}]
    user.run("import", "jsonl", "-", stdin="\n".join(map(json.dumps, lines)))
    assert "Forgot 1 memory." in user.run("forget", "--before", "2026-03-01", "--yes", env={"TZ": "UTC"}).stderr
    assert texts(user) == ["new"]


@pytest.mark.slow_cases
@pytest.mark.parametrize(
    ("arguments", "code"),
    [([], 2), (["--session", ""], 2), (["--before", "3/1/26"], 2), (["abc", "--project", "."], 2), (["abc"], 1)],
)
def test_an_unclear_request_forgets_nothing(user, arguments, code):
    user.run("remember", SECRET)
    user.run("forget", *arguments, "--yes", expect=code)
    assert texts(user) == [SECRET]


def test_a_vault_that_still_holds_it_is_named_and_left_alone(user):
    user.run("vault", "init")
    user.run("vault", "add", f"[D] {SECRET} — invalidates if I move")
    [context] = user.repo.rglob("_context.md")
    before = context.read_bytes()
    [found] = user.json("search", "landlord")["results"]
    assert str(context) in user.run("forget", found["id"], "--yes").stderr
    memory_id = user.json("remember", SECRET)["id"]
    assert str(context) in call(user, "forget_memory", {"id": memory_id})["content"][1]["text"]
    assert context.read_bytes() == before
