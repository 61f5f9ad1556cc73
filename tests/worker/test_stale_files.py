"""A memory says so when a file that it rests on is gone or much changed."""

import json
import os
import shutil
import subprocess
import time

import pytest

from setup_cli.base import clock, paths
from setup_cli.memory.code_files import resting
from setup_cli.memory.model import GENERAL, Selection
from setup_cli.service import code_files, queue
from setup_cli.worker import housekeeping
from setup_cli.worker.code_files import stale_files, watch
from tests.agent import Agent, files_holding
from tests.hook.test_files import add, at_work, call, memory_of, read, remember
from tests.support import git

pytestmark = pytest.mark.usefixtures("workers_started")

DEPLOY = "Staging releases go out through deploy.sh"
DAY = 24 * 3600


def check(folder):
    queue.catch_up(paths.locate())
    code_files.index(paths.locate())
    code_files.check(paths.locate(), [str(folder)])
    log = paths.locate().in_data("logs", "memstore.log")
    assert not os.path.exists(log), open(log).read()  # noqa: SIM115


def stale(folder, key):
    check(folder)
    return memory_of(folder)[0].get(key).get("stale", "")


def commit(repo, *change):
    time.sleep(0.02)  # A file's time lags the clock a little.
    if change:
        git(repo, *change)
    git(repo, "commit", "--allow-empty", "-am", "Change")


def write(path, word, lines=40):
    path.write_text("".join(f"{word} {number}\n" for number in range(lines)))


def days_ago(days):
    return clock.stamp(time.time() - days * DAY)


@pytest.fixture
def repo(user):
    add(user.repo, "deploy.sh", "README.md")
    write(user.repo / "deploy.sh", "step")
    commit(user.repo)
    return user.repo


@pytest.fixture
def deploy(repo):
    key = remember(repo, DEPLOY, "note")
    assert stale(repo, key) == ""
    return key


@pytest.mark.slow
def test_search_says_so_and_ranks_it_lower_and_an_export_does_not(user, repo, deploy):
    other = remember(repo, "Staging releases need a ticket from the release board first", "note")
    assert user.json("search", "staging releases go out", "-n", 1)["results"][0]["id"] == deploy
    commit(repo, "rm", "deploy.sh")
    user.run("flush")
    sentence = f"deploy.sh was deleted on {clock.now()[:10]}."
    assert user.json("search", "staging releases", "-n", 1)["results"][0]["id"] == other
    assert [each.get("stale") for each in user.json("search", "staging releases")["results"]] == [None, sentence]
    assert f"Stale: {sentence}" in user.run("search", "staging").stdout
    assert sentence in user.run("search", "staging", "--all-projects", cwd=user.home).stdout
    request = {"name": "search_memory", "arguments": {"query": "staging"}}
    asked = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": request})
    assert f"[Stale: {sentence}]" in user.run("mcp", stdin=asked + "\n").stdout
    assert "stale" not in user.run("export").stdout


@pytest.mark.slow
def test_the_worker_finds_it_by_itself(user, repo, deploy, wait_until):
    commit(repo, "rm", "deploy.sh")
    Agent(user, "claude").start()
    wait_until(lambda: "stale" in memory_of(repo)[0].get(deploy))


def test_a_deletion_counts_before_it_is_committed_and_until_it_is_undone(repo, deploy):
    (repo / "deploy.sh").unlink()
    assert stale(repo, deploy) == "deploy.sh was deleted."
    git(repo, "add", "-A")
    assert stale(repo, deploy) == "deploy.sh was deleted."
    commit(repo)
    assert "deleted on" in stale(repo, deploy)
    commit(repo)
    assert "deleted on" in stale(repo, deploy)
    git(repo, "checkout", "HEAD~2", "deploy.sh")
    assert stale(repo, deploy) == ""
    assert list(paths_of(".stale.json")) == []


def paths_of(suffix):
    folder = paths.locate().in_data("code-files")
    return (name for name in os.listdir(folder) if name.endswith(suffix))


def test_a_rename_gives_the_latest_name(repo, deploy):
    git(repo, "mv", "deploy.sh", "ship.sh")
    assert stale(repo, deploy) == "deploy.sh was renamed to ship.sh."
    write(repo / "ship.sh", "step", 42)
    commit(repo)
    assert "deploy.sh was renamed to ship.sh on" in stale(repo, deploy)
    commit(repo, "mv", "ship.sh", "send.sh")
    commit(repo, "mv", "--", "send.sh", "--output=x")
    assert "renamed to --output=x on" in stale(repo, deploy)
    commit(repo, "rm", "--", "--output=x")
    assert "deploy.sh was deleted" in stale(repo, deploy)


def test_a_file_that_moves_and_keeps_the_name_is_not_gone(repo, deploy):
    (repo / "scripts").mkdir()
    commit(repo, "mv", "deploy.sh", "scripts")
    assert stale(repo, deploy) == ""
    commit(repo, "rm", "scripts/deploy.sh")
    assert "scripts/deploy.sh was deleted" in stale(repo, deploy)


def test_a_memory_that_was_never_checked_goes_by_history(repo):
    add(repo, "tools/old/-rf.py", "legacy/api/a.py", "legacy/api/b.py")
    named = remember(repo, "Reports come from -rf.py", "fact")
    folder = remember(repo, "The handlers live in legacy/api/", "fact")
    commit(repo, "rm", "-r", "tools", "legacy")
    assert "tools/old/-rf.py was deleted" in stale(repo, named)
    assert "legacy/api was deleted" in stale(repo, folder)


def test_what_does_not_rest_on_a_deleted_file_is_fresh(repo):
    texts = ["Create docs/plan.md next", "We use Node.js and/or Deno", "Scripts are short, e.g. deploy.sh"]
    keys = [remember(repo, text, "note") for text in (*texts, "deploy.sh was removed: use make")]
    keys.append(remember(repo, "Never run deploy.sh on Fridays", project=GENERAL))
    check(repo)
    commit(repo, "rm", "deploy.sh")
    keys.append(remember(repo, "Look at deploy.sh in the history for the old flags", "note"))
    assert [stale(repo, key) for key in keys] == [""] * 6


@pytest.mark.parametrize(
    ("text", "is_in_passing"),
    [
        ("We removed the old `a.sh` last week", True),
        ("scripts/a.sh has been deleted", True),
        ("We no longer use tools/a.sh", True),
        ("a.sh wurde gestern gelöscht", True),
        ("Eliminamos el script a.sh", True),
        ("已经删除了a.sh", True),
        ("a.shは削除しました", True),
        ("Name scripts in lower case, such as b.sh or a.sh", True),
        ("Old builds are deleted by a.sh", False),
        ("a.sh removes old builds", False),
        ("The cache was removed. a.sh fills it", False),
        ("I'd like a.sh to stay short", False),
        ("Keep them short, like a.sh. Releases use a.sh", False),
    ],
)
def test_examples_and_news_of_a_removal(text, is_in_passing):
    assert resting.is_only_in_passing("a.sh", text) == is_in_passing


@pytest.mark.parametrize("is_committed", [True, False])
def test_saying_it_again_makes_it_fresh(repo, deploy, is_committed):
    (repo / "deploy.sh").unlink()
    if is_committed:
        commit(repo)
    assert stale(repo, deploy)
    assert remember(repo, DEPLOY, "note") == deploy
    assert "stale" not in memory_of(repo)[0].get(deploy)
    assert stale(repo, deploy) == ""
    commit(repo)
    assert stale(repo, deploy) == ""


def test_a_rewrite_counts_and_an_edit_or_a_new_layout_does_not(user, repo, deploy):
    rule = remember(repo, "Never edit deploy.sh by hand", "preference")
    write(repo / "deploy.sh", "    step ", 55)
    assert stale(repo, deploy) == ""
    write(repo / "deploy.sh", "other")
    assert stale(repo, deploy) == "deploy.sh has changed much since this was written."
    assert stale(repo, rule) == ""
    assert "[Stale: deploy.sh has changed much" in read(at_work(user), "deploy.sh")
    remember(repo, DEPLOY, "note")
    assert stale(repo, deploy) == ""


def test_committing_the_work_that_a_memory_describes_changes_nothing(repo):
    write(repo / "deploy.sh", "other")
    key = remember(repo, DEPLOY)
    check(repo)
    commit(repo)
    assert stale(repo, key) == ""


def test_an_old_memory_is_compared_with_the_file_of_its_day(user, monkeypatch):
    add(user.repo, "deploy.sh")
    git(user.repo, "checkout", "--orphan", "dated")
    for days, word in ((90, "first"), (59.9, "second"), (10, "second")):
        monkeypatch.setenv("GIT_COMMITTER_DATE", days_ago(days))
        write(user.repo / "deploy.sh", word)
        commit(user.repo)
    older, newer = (remember(user.repo, f"{DEPLOY} {days}", created_at=days_ago(days)) for days in (80, 60))
    assert "changed much" in stale(user.repo, older)
    assert stale(user.repo, newer) == ""


def test_each_branch_and_worktree_has_its_own_answer(repo, deploy, tmp_path):
    git(repo, "worktree", "add", tmp_path / "other")
    git(repo, "checkout", "-b", "feature")
    add(repo, "feature.py")
    feature = remember(repo, "feature.py holds the flags")
    commit(repo, "rm", "deploy.sh")
    assert stale(repo, deploy)
    assert [stale(tmp_path / "other", key) for key in (deploy, feature)] == ["", ""]
    git(repo, "checkout", "-")
    assert [stale(repo, key) for key in (deploy, feature)] == ["", ""]
    git(repo, "merge", "--no-ff", "feature", "-m", "Merge")
    assert stale(repo, deploy)

    shutil.rmtree(tmp_path / "other")
    housekeeping.sweep(paths.locate(), time.time() + 2 * DAY)
    assert len(list(paths_of(".bases.json"))) == 1


def test_a_turn_is_stale_when_the_files_that_it_changed_are_gone(user, repo):
    add(repo, "a.py", "b.py", "c.py", "d.py")
    agent = at_work(user)
    for changed in (["a.py"], ["a.py", "b.py", "c.py"], ["never.py"], ["d.py"]):
        agent.ask(f"Work on {len(changed)} from {changed[0][0]}")
        for name in changed:
            call(agent, "Edit", {"file_path": str(repo / name)})
        if changed == ["d.py"]:  # This turn deletes its own.
            commit(repo, "rm", "d.py")
        agent.answer("Done.")
    check(repo)
    commit(repo, "rm", "a.py")
    turns = [turn for turn in memory_of(repo)[0].export(Selection()) if "Files changed" in turn["text"]]
    assert [stale(repo, turn["id"])[:16] for turn in turns] == ["a.py was deleted", "", "", ""]


def test_a_sparse_or_shallow_checkout_has_lost_nothing(repo, tmp_path):
    add(repo, "docs/guide.md", "docs/old.md")
    key = remember(repo, "docs/guide.md is translated, as is all of docs/")
    check(repo)
    commit(repo, "rm", "docs/old.md")
    git(repo, "sparse-checkout", "set", "src")
    assert not (repo / "docs").exists()
    assert stale(repo, key) == ""

    git(tmp_path, "clone", "--depth=1", repo.as_uri(), "shallow")
    old = remember(tmp_path / "shallow", f"{DEPLOY} and gone.sh", created_at=days_ago(30))
    assert stale(tmp_path / "shallow", old) == ""
    commit(tmp_path / "shallow", "rm", "deploy.sh")
    assert stale(tmp_path / "shallow", old).startswith("deploy.sh was deleted")


def test_outside_git_and_before_the_first_commit(user, tmp_path):
    (tmp_path / "plain").mkdir()
    for folder in (tmp_path / "plain", user.repo):
        (folder / "deploy.sh").touch()
        git(user.repo, "add", ".")
        key = remember(folder, f"{DEPLOY} and never.sh")
        assert stale(folder, key) == ""
        (folder / "deploy.sh").unlink()
        assert stale(folder, key) == "deploy.sh was deleted."


def test_without_an_answer_from_git_what_was_found_stands(repo, deploy, monkeypatch):
    commit(repo, "rm", "deploy.sh")
    sentence = stale(repo, deploy)
    git(repo, "checkout", "HEAD~", "deploy.sh")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert stale(repo, deploy) == sentence
    with monkeypatch.context() as patch:
        patch.setattr(watch, "GIT_SECONDS", 0)
        assert stale(repo, deploy) == sentence
    assert stale(repo, deploy) == ""


def test_a_repository_gets_none_of_its_programs_run(repo, tmp_path, monkeypatch):
    git(repo, "config", "uploadpack.allowFilter", "true")
    git(repo, "mv", "deploy.sh", "ship.sh")
    write(repo / "ship.sh", "step", 42)
    commit(repo)
    git(tmp_path, "clone", "--filter=blob:none", repo.as_uri(), "partial")
    clone, ran = tmp_path / "partial", tmp_path / "ran"
    key = remember(clone, f"{DEPLOY}, says README.md", created_at=days_ago(1))
    program = clone / "git"
    program.write_text(f"#!/bin/sh\necho \"$@\" >> '{ran}'\nexit 1\n")
    program.chmod(0o755)
    (clone / ".gitattributes").write_text("* diff=own filter=own\n")
    settings = "core.fsmonitor core.pager diff.external diff.own.textconv filter.own.clean remote.origin.uploadpack"
    for name in settings.split():
        git(clone, "config", name, program)
    (clone / "README.md").write_text("Changed\n")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", f"{clone}:.:{os.environ['PATH']}")
        patch.setenv("GIT_TRACE", str(ran))
        assert stale(clone, key).startswith("deploy.sh was deleted")
    assert not ran.exists()
    subprocess.run(["git", "-C", clone, "status"], capture_output=True)
    assert ran.exists()


def test_forgetting_leaves_no_name_behind(user, repo, deploy):
    kept = remember(repo, "README.md is short")
    commit(repo, "rm", "deploy.sh", "README.md")
    assert stale(repo, deploy)
    memory_of(repo)[0].forget(Selection(id=deploy))
    assert files_holding(user.data, "deploy.sh") == []
    assert "stale" in memory_of(repo)[0].get(kept)


@pytest.mark.slow
def test_a_teams_memory_is_stale_only_where_its_file_is_gone(member, teammate, gateway):
    for person in (member, teammate):
        add(person.repo, "deploy.sh")
    teammate.run("remember", DEPLOY, "--for", "team")
    member.run("flush")
    commit(member.repo, "rm", "deploy.sh")
    for person in (member, teammate):
        person.run("flush")
    assert "deploy.sh was deleted" in member.json("search", "staging")["results"][0]["stale"]
    assert "stale" not in teammate.json("search", "staging")["results"][0]
    assert gateway.bodies
    assert "was deleted" not in str(gateway.bodies)
    member.run("logout")
    assert files_holding(member.data, "deploy.sh") == []


def test_a_turn_that_was_judged_is_judged_again_when_it_changes_more_files(user, repo):
    add(repo, "a.py", "b.py", "c.py")
    agent = at_work(user)
    agent.answer("Hello.")
    agent.ask("Work on all three")
    call(agent, "Edit", {"file_path": str(repo / "a.py")})
    agent.answer("One is done.")
    check(repo)
    for name in ("b.py", "c.py"):
        call(agent, "Edit", {"file_path": str(repo / name)})
    agent.answer("All are done.")
    check(repo)
    commit(repo, "rm", "b.py", "c.py")
    [turn] = [turn for turn in memory_of(repo)[0].export(Selection()) if "Files changed" in turn["text"]]
    assert stale(repo, turn["id"]).startswith("b.py was deleted")


@pytest.fixture
def judgings(monkeypatch):
    """One entry for each time that all memories are judged."""
    seen, judge = [], stale_files.check
    monkeypatch.setattr(stale_files, "check", lambda *given: (seen.append(1), judge(*given)))
    return seen


def edited_in_a_turn(agent, repo, name):
    agent.answer("Hello.")
    agent.ask(f"Work on {name}")
    write(repo / name, "new")
    call(agent, "Edit", {"file_path": str(repo / name)})
    agent.answer("Done.")
    check(repo)
    return next(turn["id"] for turn in memory_of(repo)[0].export(Selection()) if f"Work on {name}" in turn["text"])


@pytest.mark.parametrize("is_a_memory_forgotten", [False, True])
def test_a_turn_needs_no_judging_until_its_file_goes(user, repo, deploy, judgings, is_a_memory_forgotten):
    add(repo, "a.py")
    agent = at_work(user)
    check(repo)
    judgings.clear()
    turn = edited_in_a_turn(agent, repo, "a.py")
    other = remember(repo, "Releases are on Fridays", "note")
    os.utime(repo / ".git/index", (1, 1))  # As after `git status`.
    assert (stale(repo, turn), judgings) == ("", [])
    if is_a_memory_forgotten:
        memory_of(repo)[0].forget(Selection(id=other))
    (repo / "a.py").unlink()
    assert stale(repo, turn).startswith("a.py was deleted")


def test_forgetting_a_turn_that_was_only_watched_leaves_no_name_behind(user, repo, deploy, judgings):
    agent = at_work(user)
    check(repo)
    judgings.clear()
    turn = edited_in_a_turn(agent, repo, "payroll.py")
    assert judgings == []
    assert files_holding(user.data / "code-files", "payroll.py")
    memory_of(repo)[0].forget(Selection(id=turn))
    assert files_holding(user.data / "code-files", "payroll.py") == []


def test_a_change_in_git_alone_is_noticed(repo, deploy):
    (repo / "deploy.sh").rename(repo / "release.sh")
    assert stale(repo, deploy) == "deploy.sh was deleted."
    git(repo, "add", "-A")
    assert stale(repo, deploy) == "deploy.sh was renamed to release.sh."
    commit(repo)
    assert stale(repo, deploy).startswith("deploy.sh was renamed to release.sh on ")
    git(repo, "reset", "--soft", "HEAD~")
    assert stale(repo, deploy) == "deploy.sh was renamed to release.sh."


def test_old_findings_are_made_anew(repo, deploy, judgings, monkeypatch):
    check(repo)
    assert judgings == []
    later = time.time() + 3601
    monkeypatch.setattr(time, "time", lambda: later)
    check(repo)
    assert judgings == [1]
