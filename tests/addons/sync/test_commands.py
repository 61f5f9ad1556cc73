"""`memstore sync` as it is typed, and the syncs that nobody types."""

import json
import os
import stat
import subprocess
from unittest import mock

import pytest

from setup_cli.addons.sync import exchange
from setup_cli.base import paths
from setup_cli.service import other_machines
from tests.addons.sync.people import data_of, has_arrived, has_left_home, is_idle
from tests.agent import Agent, context_of, files_holding, texts
from tests.real.test_plans import missing, plan_of
from tests.support import User, contents, git, make_repo

pytestmark = pytest.mark.slow

NOTE = "The billing service listens on port 7001"
REMOTE = "https://example.com/acme/web"


@pytest.fixture
def user(user):
    git(user.repo, "remote", "add", "origin", REMOTE)
    return user


@pytest.fixture
def other(tmp_path):
    (tmp_path / "other").mkdir()
    other = User(tmp_path / "other", tmp_path / "other" / "web")
    git(other.repo, "remote", "add", "origin", REMOTE)
    return other


@pytest.fixture
def key(user, other, place):
    """Both are in one sync."""
    key = user.run("sync", "init", place).stdout
    other.run("sync", "join", place, "--key-stdin", stdin=key)
    return key


def test_init_shows_what_goes_and_prints_the_key_alone(user, other, place, tmp_path):
    user.run("remember", NOTE)
    user.run("remember", "The client is Hush Ltd", cwd=(hush := make_repo(tmp_path / "hush")))

    done = user.run("sync", "init", place, "--exclude", hush)

    [key] = done.stdout.splitlines()
    going, _, staying = done.stderr.partition("These stay here")
    assert "1 memory  example.com/acme/web" in going
    assert str(hush) in staying
    assert key not in done.stderr + user.run("sync", "status").stdout + user.run("sync", "status", "--json").stdout
    [holder] = files_holding(user.home, key)
    assert stat.S_IMODE(holder.stat().st_mode) == 0o600
    other.run("sync", "join", place, "--key-stdin", stdin=f"{key}\r\n")
    assert texts(other) == [NOTE]

    user.run("sync", "include", hush)
    other.run("sync")
    assert len(texts(other)) == 2


def test_a_wrong_key_or_place_is_refused_and_changes_nothing(user, other, place, tmp_path):
    key = user.run("sync", "init", place).stdout
    before, wrong = contents(place), "memstore-key-" + "a" * 52
    for arguments, stdin, words in (
        (["join", place, "--key-stdin"], wrong, "wrong key"),
        (["join", place, "--key-stdin"], key[:-5], "not a sync key"),
        (["join", place], "", "--key-stdin"),
        (["join", tmp_path / "elsewhere", "--key-stdin"], key, "no sync at"),
        (["init", place], "", "holds a sync already"),
        (["init", tmp_path / "unplugged" / "memory"], "", "There is no folder"),
        (["init", other.repo], "", "is a git checkout"),
        (["init", other.repo / ".git" / "HEAD"], "", "is a file"),
        (["init", data_of(other)], "", "must not be shared"),
        ([], "", "Sync is off"),
    ):
        assert words in " ".join(other.run("sync", *arguments, stdin=stdin, expect=1).stderr.split())
    assert "no project" in other.run("sync", "init", tmp_path / "new", "--exclude", "wbe", expect=2).stderr
    assert "already" in user.run("sync", "init", tmp_path / "new", expect=1).stderr
    assert other.json("sync", "status") == {"on": False, "location": None, "machines": []}
    assert (contents(place), (tmp_path / "new").exists()) == (before, False)


def test_an_agent_cannot_choose_where_memories_go(user, place):
    refusal = user.run("sync", "init", place, env={"CLAUDECODE": "1"}, expect=1).stderr
    assert "is for the user" in refusal
    assert not place.exists()


def test_status_and_doctor_show_each_machine_and_an_altered_file(user, other, key, place, wait_until):
    other.run("remember", NOTE)
    wait_until(lambda: has_left_home(other, NOTE))
    this, that = user.json("sync", "status")["machines"]
    assert (this["is_this_one"], that["is_this_one"], that["problem"]) == (True, False, None)
    assert f"({that['id']}) was last heard just now" in user.run("sync", "status").stdout
    assert f"({that['id']}) was last heard just now" in user.run("doctor", expect=None).stdout

    [log] = place.rglob("*.log")
    log.write_bytes(log.read_bytes()[:-3] + b"abc")

    assert "has been altered" in user.run("sync", expect=1).stderr
    checks = [each for each in user.json("doctor", expect=1)["checks"] if each["id"] == "machine"]
    assert [each["status"] for each in checks] == ["fail"]
    (agent := Agent(user, "claude")).opening()
    assert "has been altered" in agent.notices[0]


def test_a_turn_and_a_forget_travel_with_no_sync_typed(user, other, key, place, wait_until):
    Agent(user, "claude").turn("Where does billing listen?", NOTE)
    wait_until(lambda: has_left_home(user, NOTE))
    Agent(other, "codex", env={"MEMSTORE_CAPTURE": "off"}).start()
    wait_until(lambda: has_arrived(other, NOTE) and is_idle(other))
    assert "came from another machine" in other.run("why").stdout

    assert "storage provider" in other.run("forget", "--project", ".", "--yes").stderr
    wait_until(lambda: is_idle(other))
    greeting = {"jsonrpc": "2.0", "id": 1, "method": "initialize"}
    user.run("mcp", stdin=json.dumps(greeting) + "\n")

    wait_until(lambda: not has_arrived(user, NOTE) and is_idle(user))
    user.run("flush")
    assert files_holding(data_of(user), "port 7001") == files_holding(other.home, "port 7001") == []


def test_what_arrives_after_the_first_prompt_is_told_at_the_next_hook(user, other, key, agent_of, wait_until):
    other.run("remember", "Always sign the commits")
    Agent(other, "claude").turn("Plan the webhook retry rework. Do not code yet.", plan_of(12))
    wait_until(lambda: has_left_home(other, "STEP11"))
    agent = agent_of("codex")
    assert "STEP" not in agent.opening("Implement the plan")

    with mock.patch.dict(os.environ), mock.patch("setup_cli.state.spool.will_exchange", True):
        assert other_machines.exchange(paths.locate(), waits=True) == []

    told = context_of(agent.fire("tool"))
    assert missing(told, 12) == []
    assert "Always sign the commits" in told
    assert "sign the commits" not in context_of(agent.fire("tool")) + agent.ask("And the tests?")


def test_another_machine_carries_on_from_the_progress_and_does_not_announce_a_rule_again(user, other, key):
    for host, prompt, answer in (
        ("claude", "Plan the webhook retry rework. Always sign the commits.", plan_of(3)),
        ("codex", "Implement the plan", "The queue is done. The backoff is next."),
    ):
        Agent(user, host).turn(prompt, answer)
        user.run("flush")
    other.run("sync")
    agent = Agent(other, "claude")
    told = agent.opening("Carry on with the webhook retries")
    assert missing(told, 3) == [], agent.notices
    assert "The backoff is next" in told
    assert "Recalled 1 rule" in agent.notices[0]

    agent.answer("The backoff is in.")
    agent.ask("Never push to main")
    other.run("flush")
    agent.answer("Understood.")
    assert [notice.split('"')[1] for notice in agent.notices if "Kept" in notice] == ["Never push to main"]


def test_a_hook_does_not_wait_for_a_sync_that_is_running(user, key, wait_until):
    with exchange.locked(paths.locate(), 30):
        Agent(user, "claude").turn("Where does billing listen?", NOTE)
        wait_until(lambda: has_arrived(user, NOTE) and (data_of(user) / "sync" / "wanted").exists())
        assert user.json("sync", "status")["unsent"] > 0


def test_off_keeps_the_memories_and_joining_again_catches_up(user, other, key, place):
    gone = user.json("remember", "The lemur was a mistake")["id"]
    user.run("sync")
    other.run("sync")
    user.run("sync", "off")
    assert files_holding(user.home, key.strip()) == []
    user.run("forget", gone, "--yes")
    other.run("remember", NOTE)
    other.run("sync")
    assert [each["is_this_one"] for each in other.json("sync", "status")["machines"]] == [True]

    user.run("sync", "join", place, "--key-stdin", stdin=key)
    other.run("sync")

    assert texts(user) == texts(other) == [NOTE]


def test_what_is_kept_out_stays_out_after_off_and_a_merge_says_so(user, other, key, place, tmp_path):
    hush = make_repo(tmp_path / "clients" / "hush")
    user.run("sync", "exclude", hush.parent)
    user.run("remember", "The client is Hush Ltd", cwd=hush)
    user.run("sync", "off")
    assert "These stay here" in user.run("sync", "join", place, "--key-stdin", stdin=key).stderr
    other.run("sync")
    assert texts(other) == []
    assert "in a folder that is kept out" in user.run("sync", "include", hush, expect=1).stderr

    assert "is kept out of sync" in user.run("project", "merge", hush, "--yes").stderr
    assert user.json("sync", "status")["kept_out"] == [str(hush.parent), "example.com/acme/web"]


def test_the_folder_can_move_and_a_lost_machine_can_be_dismissed(user, other, key, place):
    other.run("remember", NOTE)
    other.run("sync")
    moved = place.rename(place.with_name("moved"))
    assert "is not there" in user.run("sync", expect=1).stderr
    user.run("sync", "join", moved / "memstore-sync", "--key-stdin", stdin=key)
    assert "No other machine" in user.run("sync", "off", "toaster", expect=1).stderr

    user.run("sync", "off", user.json("sync", "status")["machines"][1]["id"])

    assert (len(user.json("sync", "status")["machines"]), texts(user)) == (1, [NOTE])


def test_a_purge_leaves_nothing_of_it(user, key, place):
    user.run("uninstall", "--purge", "--yes")
    assert contents(user.home) == {}
    assert contents(place)


def objects(remote, *options):
    listed = subprocess.run(["git", "-C", remote, *options], capture_output=True, text=True, check=True).stdout
    return {line.split()[0] for line in listed.splitlines()}


def test_through_git_a_forgotten_record_leaves_the_history_and_other_branches_stay(user, other, tmp_path, wait_until):
    git(tmp_path, "init", "--bare", remote := tmp_path / "memory.git")
    git(user.repo, "commit", "--allow-empty", "--message", "Mine")
    git(user.repo, "push", remote, "HEAD:refs/heads/main")
    (hook := user.home / "hooks" / "pre-push").parent.mkdir()
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    (user.home / ".gitconfig").write_text(f"[core]\nhooksPath = {hook.parent}\n[commit]\ngpgSign = true\n")
    gone = user.json("remember", NOTE)["id"]
    key = user.run("sync", "init", remote.as_uri()).stdout
    theirs = objects(remote, "rev-list", "--objects", "main", "memstore/start")
    before = objects(remote, "rev-list", "--objects", "--all") - theirs
    other.run("sync", "join", remote.as_uri(), "--key-stdin", stdin=key)
    assert texts(other) == [NOTE]

    other.run("forget", gone, "--yes")
    for each in (other, user, other):
        each.run("sync")

    assert texts(user) == []
    assert objects(remote, "rev-list", "--objects", "--all") & (before | theirs) == theirs
    for each in (user, other):
        wait_until(lambda each=each: is_idle(each))
        copy = data_of(each) / "sync" / "remote.git"
        assert not objects(copy, "cat-file", "--batch-all-objects", "--batch-check") & before


def remote_with_hook(tmp_path, script):
    git(tmp_path, "init", "--bare", remote := tmp_path / "memory.git")
    (hook := remote / "hooks" / "update").write_text(f"#!/bin/sh\n{script}\n")
    hook.chmod(0o755)
    return remote


def test_a_host_may_protect_the_first_branch_that_is_pushed(user, other, tmp_path):
    remote = remote_with_hook(tmp_path, 'if [ -e first ]; then [ "$1" != "$(cat first)" ]; else echo "$1" >first; fi')
    other.run("sync", "join", remote, "--key-stdin", stdin=user.run("sync", "init", remote).stdout)
    user.run("remember", NOTE)
    user.run("sync")
    other.run("sync")
    assert texts(other) == [NOTE]


def test_init_begins_nothing_where_it_may_not_push(user, tmp_path):
    done = user.run("sync", "init", remote_with_hook(tmp_path, "exit 1"), expect=1)
    assert "could not push" in done.stderr
    assert (done.stdout, user.json("sync", "status")["on"]) == ("", False)


@pytest.mark.parametrize(
    ("is_git", "hours", "is_told"), [(True, 0.5, False), (True, 2, True), (False, 48, False), (False, 200, True)]
)
def test_an_agents_user_hears_of_syncs_that_keep_failing(user, place, is_git, hours, is_told):
    if is_git:
        git(place.parent, "init", "--bare", place)
    user.run("sync", "init", place)
    place.rename(place.with_name("away"))
    user.run("sync", expect=1)
    found = json.loads((status := data_of(user) / "sync" / "status.json").read_text())
    status.write_text(json.dumps({**found, "failing_since": found["failing_since"] - hours * 3600}))
    user.run("sync", expect=1)

    (agent := Agent(user, "claude")).opening()

    assert any(place.name in notice for notice in agent.notices) == is_told


def test_a_damaged_copy_of_the_remote_is_fetched_again(user, tmp_path):
    git(tmp_path, "init", "--bare", remote := tmp_path / "memory.git")
    user.run("remember", NOTE)
    user.run("sync", "init", remote)
    for path in contents(data_of(user) / "sync" / "remote.git" / "objects"):
        path.unlink()
        path.touch()
    assert "0 sent" in user.run("sync").stderr
