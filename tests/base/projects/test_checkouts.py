"""What a checkout wrote goes with it, and nothing else does."""

import json
import os
import shutil

import pytest

from setup_cli.base import paths
from setup_cli.service import queue
from setup_cli.worker import renaming
from tests.agent import stored
from tests.backends.team.support import join, on_server
from tests.base.projects.conftest import STARTER
from tests.support import git, make_repo


def test_a_memory_says_where_it_came_from(work, user):
    checkout = work.clone("app")
    git(checkout, "switch", "-c", "feature/tax")
    (checkout / "src/api").mkdir(parents=True)
    work.agent(checkout / "src/api").turn("Always name the tax year.")
    turn, rule = sorted(stored(user), key=lambda each: each["kind"])
    assert [(each["branch"], each["folder"], each["agent"], each["speaker"]) for each in (turn, rule)] == [
        ("feature/tax", "src/api", "claude", "person")
    ] * 2
    assert (rule["turn"], rule["checkout"]) == (turn["id"], turn["checkout"])


@pytest.mark.slow
@pytest.mark.parametrize("order", ["side by side", "one after the other", "unseen"])
def test_clones_of_one_starter_each_take_their_own(work, user, order):
    bakery = work.clone("bakery")
    oven = work.remember(bakery, "The oven log is in /var/oven")
    work.agent(bakery).turn("Always check the flour.")
    user.run("flush")
    if order != "side by side":
        work.repoint(bakery, "example.com/me/bakery")
    if order == "one after the other":
        work.texts(bakery)
    garage = work.clone("garage")
    work.remember(garage, "The lift is rated for two tonnes")
    work.remember(garage, "Always check the flour.")
    work.repoint(bakery, "example.com/me/bakery")
    work.repoint(garage, "example.com/me/garage")

    assert "Always check the flour" in work.agent(bakery).start()  # Before any writer has moved it.
    assert work.texts(garage) == ["Always check the flour.", "The lift is rated for two tonnes"]
    assert work.texts(work.clone("third")) == []
    user.run("forget", "--project", ".", "--yes", cwd=garage)
    assert len(work.texts(bakery)) == 3
    assert {each["project"] for each in stored(user)} == {"example.com/me/bakery"}
    assert work.remember(bakery, "The oven log is in /var/oven") == oven
    assert work.remember(work.folder / "third", "The oven log is in /var/oven") != oven
    assert len(work.texts(bakery)) == 3


def test_a_turn_under_way_and_its_advice_go_along(work, user):
    checkout = work.clone("app")
    agent = work.agent(checkout)
    agent.ask("Point the remote at our own repository")
    user.run("flush")
    work.repoint(checkout, "example.com/me/app")
    agent.answer("Done.")
    user.run("flush")
    user.run("outcome", "bad", "it took too long", cwd=checkout)
    assert [(each["kind"], each["project"]) for each in stored(user)] == [
        ("conversation", "example.com/me/app"),
        ("advice", "example.com/me/app"),
    ]


@pytest.mark.slow
def test_instruction_files_part_ways_too(work, user):
    clones = {name: work.clone(name) for name in ("bakery", "garage")}
    for remote in (None, "example.com/me"):
        for name, checkout in clones.items():
            (checkout / "GEMINI.md").write_text(f"This is the {name}.")
            if remote:
                work.repoint(checkout, f"{remote}/{name}")
            work.agent(checkout).start()
            user.run("flush")
    assert {name: work.texts(checkout) for name, checkout in clones.items()} == {
        n: [f"This is the {n}."] for n in clones
    }


@pytest.mark.slow
def test_a_rule_that_another_clone_replaced_holds_again_when_they_part(work):
    first, second = work.clone("first"), work.clone("second")
    work.remember(first, "Always use yarn")
    work.remember(second, "Always use bun")
    work.repoint(second, "example.com/me/second")
    assert work.texts(second, "--kind", "preference") == ["Always use bun"]
    assert work.texts(first, "--kind", "preference") == ["Always use yarn"]


def test_a_pause_goes_along_and_ends_for_each_alone(work, user):
    private, other = work.clone("private"), work.clone("other")
    work.texts(other)
    user.run("pause", "--project", cwd=private)
    work.repoint(private, "example.com/me/private")
    work.agent(private).turn("The first secret")
    user.run("resume", cwd=other)
    work.agent(private).turn("The second secret")
    user.run("resume", cwd=private)
    work.agent(private).turn("In the open")
    assert [each["text"] for each in stored(user)] == ["Asked: In the open\nAnswered: Done."]


@pytest.mark.slow
@pytest.mark.parametrize("make", [make_repo, lambda folder: folder.mkdir(parents=True)], ids=["git", "plain"])
def test_a_reused_folder_starts_empty_and_the_old_memories_can_be_had(work, user, make):
    folder = work.folder / "scratch"
    make(folder)
    (folder / "notes.txt").write_text("old")
    work.remember(folder, "Never feed the old cat")
    shutil.rmtree(folder)
    make(folder)
    (folder / "notes.txt").write_text("new")
    assert "old cat" not in work.agent(folder).start()
    work.remember(folder, "The new dog barks")
    assert work.texts(folder) == ["The new dog barks"]
    [earlier] = [each["name"] for each in user.json("project", "list")["projects"] if not each["folders"]]
    user.run("project", "merge", earlier, "--yes", cwd=folder)
    assert work.texts(folder) == ["Never feed the old cat", "The new dog barks"]


@pytest.mark.slow
@pytest.mark.parametrize("make", [make_repo, lambda folder: folder.mkdir(parents=True)], ids=["git", "plain"])
def test_a_moved_folder_keeps_its_memory_though_its_place_is_taken(work, make):
    folder, moved = work.folder / "app", work.folder / "app-old"
    make(folder)
    work.remember(folder, "The first attempt")
    folder.rename(moved)
    make(folder)
    work.remember(folder, "The second attempt")
    assert (work.texts(moved), work.texts(folder)) == (["The first attempt"], ["The second attempt"])


def test_a_copy_takes_nothing_and_a_restored_backup_loses_nothing(work):
    original = work.clone("app", None)
    work.remember(original, "The original's")
    backup = shutil.copytree(original, work.folder / "backup", copy_function=shutil.copyfile)
    assert (work.texts(backup), work.texts(original)) == ([], ["The original's"])
    shutil.rmtree(original)
    shutil.copytree(backup, original, copy_function=shutil.copyfile)  # Every date is new.
    assert work.texts(original) == ["The original's"]


def test_starting_the_history_afresh_keeps_a_folders_memory(work):
    folder = work.clone("app", None)
    (folder / "main.py").touch()
    work.remember(folder, "Still the same code")
    shutil.rmtree(folder / ".git")
    assert work.texts(make_repo(folder)) == ["Still the same code"]


def test_a_starter_whose_history_is_thrown_away_keeps_its_notes(work):
    folder = work.clone("app")
    (folder / "main.py").touch()
    work.remember(folder, "Mine alone")
    shutil.rmtree(folder / ".git")
    work.clone("app", "example.com/me/app")
    assert (work.texts(work.clone("next")), work.texts(folder)) == ([], ["Mine alone"])


def test_a_second_copy_of_a_template_starts_empty(work):
    (template := work.folder / "template").mkdir(parents=True)
    (template / "README").touch()
    folder = shutil.copytree(template, work.folder / "job")
    work.remember(folder, "The first job's")
    shutil.rmtree(folder)
    assert work.texts(shutil.copytree(template, folder)) == []


def test_a_plain_folder_that_is_restored_with_the_home_keeps_its_memory(work, user):
    (folder := work.folder / "letters").mkdir(parents=True)
    work.remember(folder, "Still here")
    shutil.rmtree(folder)
    folder.mkdir()
    os.utime(user.data / "checkouts.json", (1e9, 1e9))  # As a backup leaves it.
    assert work.texts(folder) == ["Still here"]


@pytest.mark.slow
def test_a_fresh_clone_in_the_same_place_is_its_heir_and_one_elsewhere_is_reported(work, user):
    for name in ("elsewhere", "app"):
        work.remember(deleted := work.clone(name), f"Written in {name}")
        shutil.rmtree(deleted)
    work.texts(again := work.clone("app"))
    work.repoint(again, "example.com/me/app")
    assert work.texts(again) == ["Written in app"]
    [finding] = [each for each in user.json("doctor", cwd=again, expect=1)["checks"] if each["id"] == "project"]
    assert finding["message"].startswith(f"1 memories stayed under {STARTER}")


@pytest.mark.slow
@pytest.mark.parametrize("how", ["it left the pattern", "its sibling chose the team"])
def test_a_checkout_that_loses_its_team_is_told_until_the_user_chooses(work, user, live_server, how):
    join(user, live_server, "jo@example.com", patterns=["example.com/oss"] if how == "it left the pattern" else ())
    leaving = losing = work.clone("first")
    if how != "it left the pattern":
        user.run("context", "use", "acme", cwd=leaving)
        losing = work.clone("second")
    work.remember(losing, "Never skip the review")
    work.repoint(leaving, "example.com/me/fork")
    work.texts(leaving)
    assert "no longer has the team memory" in work.agent(losing).start()
    assert any(each["id"] == "project" for each in user.json("doctor", cwd=losing, expect=1)["checks"])
    user.run("context", "use", "acme", cwd=losing)
    assert "no longer has" not in work.agent(losing).start()
    assert work.texts(losing) == ["Never skip the review"]


def test_a_move_that_was_cut_short_is_finished(work, user, monkeypatch):
    checkout = work.clone("app")
    work.remember(checkout, "Kept through a crash")
    work.repoint(checkout, "example.com/me/app")
    work.agent(checkout).start()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(renaming.Checkouts, "save", lambda _: 1 / 0)
        stored(user)
    assert renaming.Checkouts(paths.locate()).unmoved()
    assert work.texts(checkout) == ["Kept through a crash"]
    assert not renaming.Checkouts(paths.locate()).unmoved()


def test_a_large_project_moves_in_slices_and_reads_whole_meanwhile(work, user, monkeypatch):
    monkeypatch.setattr(renaming, "SLICE", 2)
    checkout, rules = work.clone("app"), [f"Never touch valve{number}" for number in range(5)]
    user.run(
        "import",
        "jsonl",
        "-",
        cwd=checkout,
        stdin="\n".join(json.dumps({"text": rule, "kind": "preference"}) for rule in rules),
    )
    work.repoint(checkout, "example.com/me/app")
    work.agent(checkout).start()
    assert [each["project"] for each in stored(user)].count(STARTER) == 3
    opening = work.agent(checkout).start()
    assert all(rule in opening for rule in rules)
    queue.catch_up(paths.locate())
    assert {each["project"] for each in stored(user)} == {"example.com/me/app"}


@pytest.mark.slow
def test_a_fork_is_merged_after_a_preview(work, user):
    upstream, fork = work.clone("upstream", "example.com/oss/tool"), work.clone("fork", "example.com/me/tool")
    work.remember(upstream, "Always sign off commits")
    work.remember(fork, "Always sign off commits")
    note = work.remember(fork, "The fork carries one patch")
    preview = user.run("project", "merge", "example.com/me/tool", cwd=upstream, expect=1).stderr
    assert "2 memories of example.com/me/tool will belong to example.com/oss/tool" in preview
    assert "The fork carries one patch" in preview
    assert work.texts(upstream) == ["Always sign off commits"]

    user.run("project", "merge", "git@example.com:me/tool.git", "--yes", cwd=upstream)
    work.remember(fork, "Written after the merge")
    wanted = ["Always sign off commits", "The fork carries one patch", "Written after the merge"]
    assert work.texts(upstream) == work.texts(fork) == wanted
    assert user.json("search", "patch", cwd=upstream)["results"][0]["id"] == note


@pytest.mark.slow
@pytest.mark.parametrize("name", ["/Users/jo/code/app", "C:\\code\\app"])
def test_a_folder_from_another_machine_is_merged_and_a_project_renamed(work, user, name):
    here = work.clone("app", None)
    user.run("import", "jsonl", "-", stdin=json.dumps({"text": "From the laptop", "project": name}))
    [listed] = user.json("project", "list")["projects"]
    user.run("project", "merge", listed["name"], "--yes", cwd=here)
    user.run("project", "rename", "ledger", "--yes", cwd=here)
    assert work.texts(here) == ["From the laptop"]
    assert user.json("project", "list", cwd=here)["current"] == "ledger"
    assert [each["name"] for each in user.json("project", "list")["projects"]] == ["ledger"]


@pytest.mark.slow_cases
@pytest.mark.parametrize(
    ("arguments", "code"),
    [(["merge", "nowhere"], 1), (["merge", "."], 2), (["rename", "(general)"], 2), (["rename", " "], 2)],
)
def test_a_merge_that_makes_no_sense_changes_nothing(user, arguments, code):
    user.run("remember", "Stays here")
    user.run("project", *arguments, "--yes", expect=code)
    assert [each["project"] for each in stored(user)] == [str(user.repo)]


@pytest.mark.slow
@pytest.mark.parametrize("how", ["context use", "join"])
@pytest.mark.parametrize("is_seen_first", [True, False])
def test_a_team_goes_with_the_clone_that_chose_it(work, user, live_server, how, is_seen_first):
    office = work.clone("office")
    if how == "join":
        user.run("join", live_server.url, "--yes", cwd=office, env={"MEMSTORE_TOKEN": live_server.key("acme").token})
    else:
        join(user, live_server, "jo@example.com", patterns=())
        user.run("context", "use", "acme", cwd=office)
    work.remember(office, "For the office, early")
    work.repoint(office, "example.com/acme/office")
    if is_seen_first:
        work.texts(office)
    diary = work.clone("diary")
    work.agent(diary).turn("Dear diary")
    work.remember(diary, "A diary's note")
    work.remember(office, "For the office, late")
    user.run("flush")
    rows = live_server.db.execute("SELECT project, text FROM episodes ORDER BY text")
    assert rows == [("example.com/acme/office", f"For the office, {when}") for when in ("early", "late")]


@pytest.mark.slow
def test_a_teams_rules_outlast_a_renamed_repository_for_everyone(work, member, teammate, live_server):
    member.run("remember", "Never deploy on Fridays", "--for", "team")
    member.run("remember", "My own note")
    work.repoint(member.repo, "example.com/acme/renamed")
    assert work.texts(member.repo) == ["My own note", "Never deploy on Fridays"]
    member.run("flush")
    assert "Never deploy on Fridays" in work.agent(member.repo).start()
    assert [each["text"] for each in teammate.json("list")["results"]] == ["Never deploy on Fridays"]
    member.run("forget", "--project", ".", "--yes")
    assert on_server(live_server, member) == ["Never deploy on Fridays"]


def test_staying_local_goes_along(work, user, live_server):
    join(user, live_server, "jo@example.com", patterns=["all"])
    checkout = work.clone("app")
    user.run("context", "use", "local", cwd=checkout)
    work.repoint(checkout, "example.com/me/app")
    work.agent(checkout).turn("Private")
    user.run("flush")
    assert on_server(live_server, user) == []
    assert user.json("context", "list", cwd=checkout)["contexts"][0]["projects"] == [STARTER, "example.com/me/app"]
