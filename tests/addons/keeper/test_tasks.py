import pytest

from setup_cli.base.errors import MemstoreError
from setup_cli.memory import episodes, stores
from setup_cli.memory.forgetting import derivations
from setup_cli.memory.model import GENERAL
from setup_cli.memory.statements import stated
from tests.agent import Agent, files_holding, stored
from tests.backends.team.support import PROJECT
from tests.mcp.test_tools import call, exchange, request
from tests.support import make_repo


def started(desk, title="Split rendering"):
    return desk.board().start(desk.board().add(title).id)[0]


def learned(desk, name):
    return [episode["text"] for episode in desk.board().details(name)["learned"]]


def test_what_is_learned_attaches_only_while_it_is_active(desk):
    desk.remember("before")
    started(desk)
    desk.remember("one", "web")
    started(desk, "Other work")
    desk.remember("two")
    assert desk.board().start("split")[1].title == "Other work"
    desk.remember("three")
    desk.board().finish("")
    desk.remember("after")
    assert (learned(desk, "split-rendering"), learned(desk, "other")) == (["one", "three"], ["two"])


def test_each_repository_gets_its_own_part(desk):
    started(desk)
    desk.remember("Fonts load slowly")
    desk.remember("Buttons poll twice", "web")
    desk.remember("Asked: x\nFiles changed: a.py", "lib", "conversation")
    desk.remember("Asked: just a question", "docs", "conversation")
    _, filed = desk.board().finish("", "Shipped")
    words = ("Shipped", "Fonts", "Buttons")
    assert {each["project"]: [word for word in words if word in each["text"]] for each in filed} == {
        desk.project("app").name: ["Shipped", "Fonts"],
        desk.project("web").name: ["Buttons"],
        desk.project("lib").name: [],
    }
    assert desk.found("status done project active session") == []


@pytest.mark.parametrize(("name", "cause"), [("split", "could be any of"), ("zebra", "no task"), ("", "No task is")])
def test_a_name_has_to_mean_one_task(desk, name, cause):
    for title in ("Split rendering", "Split billing", "split rendering"):
        desk.board().add(title)
    assert len(desk.board().tasks()) == 2
    with pytest.raises(MemstoreError, match=cause):
        desk.board().finish(name)


@pytest.mark.parametrize("by", ["id", "session", "before"])
def test_forgetting_reaches_a_summary(desk, by):
    started(desk)
    doomed = desk.remember("Quokka " + "and more " * 80, session="s1")
    desk.remember("Wombats stay", created_at="2026-04-01T00:00:59.000Z")
    desk.board().finish("")
    just_after = desk.memory().get(doomed)["created_at"].replace(".000Z", ".500Z")
    conditions = {"before": just_after} if by == "before" else {"session": "s1"}
    desk.forget(doomed) if by == "id" else desk.forget(**conditions)
    assert files_holding(desk.folders.data, "quokka") == []
    [summary] = desk.stored("summary")
    assert "Wombats" in summary["text"]


def test_a_models_task_is_pending_and_outlives_its_note_once_started(desk):
    note = desk.remember("Asked: later, drop the export", kind="conversation")
    desk.remember("Drop the export", kind="task", source=derivations.citation([note]))
    assert [(task.status, task.projects) for task in desk.board().tasks()] == [("pending", [desk.project("app").name])]
    desk.board().start("drop")
    desk.forget(note)
    assert [task.status for task in desk.board().tasks()] == ["active"]


def test_of_two_active_tasks_after_an_import_the_later_is_active(desk):
    started(desk)
    exported = desk.stored()
    started(desk, "Later")
    desk.memory().put(exported)
    assert [(task.title, task.status) for task in desk.board().tasks()] == [
        ("Later", "active"),
        ("Split rendering", "pending"),
    ]


@pytest.mark.slow
def test_the_commands_the_tools_and_the_index(user):
    def offered():
        return {tool["name"] for tool in exchange(user, request("tools/list"))[0]["result"]["tools"]}

    assert "update_task" not in offered()
    assert user.run("task", "add", "Split", "rendering").stdout == "split-rendering\n"
    assert {"list_tasks", "update_task"} <= offered()
    assert "Started" in call(user, "update_task", {"action": "start", "task": "split"})["content"][0]["text"]
    user.run("remember", "Fonts load slowly")
    assert "Fonts load" in call(user, "list_tasks", {"task": "split"})["content"][0]["text"]
    index = user.json("search")
    assert index == call(user, "search_memory", {"query": ""})["structuredContent"]
    assert [index["results"][0]["text"], index["tasks"][0]["status"], index["projects"][0]["name"]] == [
        "Fonts load slowly",
        "active",
        str(user.repo),
    ]
    assert "Shipped\n  - Fonts load slowly" in user.run("task", "done", "-m", "Shipped").stdout


@pytest.mark.slow
def test_a_team_hears_nothing_of_a_task_and_forgetting_there_reaches_its_summary(member, gateway, tmp_path):
    private = make_repo(tmp_path / "private")
    member.run("task", "add", "Acquire Quokka", "--start", cwd=private)
    member.run("remember", "Quokka costs little", cwd=private)
    shared = member.json("remember", "Wombats need a migration")["id"]
    filed = member.json("task", "done", "-m", "Quokka is ours")["summaries"]
    assert [("Wombats" in each["text"], "costs" in each["text"]) for each in filed if each["project"] == PROJECT] == [
        (True, False)
    ]
    member.run("forget", shared, "--yes")
    assert not any(b"uokka" in body or b"private" in body for body in gateway.bodies)
    assert files_holding(member.home, "wombats") == []


@pytest.mark.parametrize(
    ("said", "is_general"),
    [
        ("No, use rg instead of grep", True),
        ("No, you should never commit without asking", True),
        ("No, staging is the other database", False),
        ("No, we use tabs", False),
        ("No, use pnpm, not npm", False),
        ("No, use a set instead of a list", False),
        ("No, use userId instead of id", False),
    ],
)
def test_an_overheard_correction_is_general_if_it_is_about_conduct(said, is_general):
    [found] = stated.statements(said, "app", source="claude", session="s", at="")
    assert (found["kind"], found["project"]) == ("correction", GENERAL if is_general else "app")


def test_a_general_correction_supersedes_only_where_it_was_made(desk):
    for project in ("app", "web"):
        desk.remember("Always use grep", project)
    with stores.local(desk.folders) as local:
        said = "No, use rg instead of grep"
        local.capture(stated.statements(said, desk.project("app").name, source="x", session="s", at="2027"))
    assert [each["id"] for each in desk.stored("superseded")] == [
        episodes.statement("Always use grep", desk.project("app").name, source="")["id"]
    ]


def test_a_stated_correction_opens_conversations_in_every_project(user, tmp_path):
    user.run("remember", "Ask before pushing", "--kind", "correction")
    user.run("remember", "Quokkas are fine", "--kind", "correction", "--here")
    call(user, "remember_memory", {"text": "Explain less", "kind": "correction"})
    call(user, "remember_memory", {"text": "Use quokkas in this repo", "kind": "correction"})
    told = Agent(user, "claude", make_repo(tmp_path / "other")).start()
    assert ("Ask before pushing" in told, "Explain less" in told, "uokkas" in told) == (True, True, False)
    assert len(stored(user)) == 4


def test_a_title_from_stdin_stays_text(user):
    title = 'Fix `date` and $(id) in "café" --all'
    added = user.json("task", "add", "-", "--start", stdin=f"\ufeff{title}\r\n", env={"LANG": "C"})
    assert (added["title"], added["status"]) == (title, "active")
    assert "needs a title" in user.run("task", "add", "-", stdin="\n", expect=1).stderr


def test_a_rule_attaches_only_where_the_task_was_taken_up(desk):
    started(desk)
    desk.remember("Always render in a worker")
    desk.remember("Never mention the surprise party", "diary")
    desk.remember("Stop guessing birthdays", None, kind="correction", said_in=desk.project("diary").name)
    assert learned(desk, "") == ["Always render in a worker"]
    assert [each["project"] for each in desk.board().finish("")[1]] == [desk.project("app").name]
