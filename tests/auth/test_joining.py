"""Orgs, projects, contexts, setup and signing out."""

import json
import os
from pathlib import Path

import pytest

from setup_cli.backends import team as team_files
from setup_cli.backends.team import status
from setup_cli.backends.team.outbox import Outbox
from setup_cli.base import projects
from setup_cli.base.contexts import Contexts
from setup_cli.cli import terminal
from tests.cli.install.machine import link_launcher, tree
from tests.support import git, make_repo


@pytest.fixture
def org_of(folders):
    def org_of(folder):
        team = Contexts(folders).of(projects.at(folders, str(folder), remember=False))
        return team and team.org

    return org_of


@pytest.fixture
def sibling(tmp_path):
    git(make_repo(tmp_path / "sibling"), "remote", "add", "origin", "https://github.com/acme/api")
    return tmp_path / "sibling"


def queue_a_write(folders):
    (team,) = Contexts(folders).teams
    Outbox(folders, team.key).add("remember", {"episodes": [{"id": "1", "text": "unsent words"}]})
    return team


def test_with_no_terminal_the_flag_is_named_before_any_sign_in(run, team, monkeypatch, tmp_path):
    assert "--projects" in run("join", team.url, expect=1)
    monkeypatch.chdir(tmp_path)
    assert "--projects" in run("join", team.url, "--yes", expect=1)
    assert {request.path for request in team.requests} == {"/health_check"}  # ReMe would need no flag.


def test_yes_takes_only_this_repository_and_fills_its_copy(run, team, user, sibling, org_of, folders):
    screen = run("join", team.url, "--yes")
    assert "used in github.com/acme/web." in screen
    assert "Other projects stay local." in screen
    assert (org_of(user.repo), org_of(sibling)) == ("acme", None)
    assert os.path.exists(team_files.copy_path(folders, Contexts(folders).teams[0].key))


def test_a_repository_with_no_remote_does_not_bring_those_inside_it(run, team, user, org_of):
    git(user.repo, "remote", "remove", "origin")
    run("join", team.url, "--yes")
    assert (org_of(user.repo), org_of(make_repo(user.repo / "diary"))) == ("acme", None)


def test_a_local_project_s_name_never_reaches_the_server(run, team):
    assert "This project's context is local" in run("join", team.url, "--projects", "github.com/other")
    run("doctor", expect=1)
    run("logout")
    assert "acme/web" not in repr(team.requests)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("Every", ["acme", "acme", None]), ("This", ["acme", None, None]), ("None", [None] * 3), ("All", ["acme"] * 3)],
)
def test_the_question(run, team, user, sibling, org_of, monkeypatch, answer, expected):
    monkeypatch.setattr(terminal, "can_ask", lambda: True)
    monkeypatch.setattr(terminal, "select", lambda _, choices, flag: next(c for c in choices if c.startswith(answer)))
    run("join", team.url)
    assert [org_of(folder) for folder in (user.repo, sibling, user.home)] == expected


def test_several_orgs_need_a_choice_and_one_sign_in(run, team, user, org_of, monkeypatch):
    team.orgs = ["acme", "beta"]
    assert "acme, beta" in run("join", team.url, "--yes", expect=1)
    monkeypatch.setenv("MEMSTORE_ORG", "Beta")
    run("login", "--yes")
    assert org_of(user.repo) == "beta"
    assert len(team.sent_to("/registration")) == 1


def test_a_request_to_join_is_finished_by_a_bare_login(run, team, sibling, org_of, monkeypatch, tmp_path):
    team.orgs = []
    assert "--org NAME" in run("join", team.url, "--yes", expect=1)
    assert "no org named acne" in run("join", team.url, "--org", "acne", "--yes", expect=1)
    assert "run `memstore login`" in run("join", team.url, "--org", "acme", "--projects", "github.com/acme", expect=1)
    monkeypatch.chdir(tmp_path)
    assert "still waiting" in run("login", expect=1)
    assert org_of(sibling) is None
    team.orgs, team.pending = ["acme"], []
    assert "You are in acme" in run("login")
    assert org_of(sibling) == "acme"
    assert len(team.sent_to("/registration")) == len(team.sent_to("/api/orgs/acme/requests")) == 1


def test_a_request_that_was_turned_down_is_not_made_again(run, team):
    team.orgs = []
    run("join", team.url, "--org", "acme", "--yes", expect=1)
    team.pending = []
    assert "turned down" in run("login", expect=1)
    assert len(team.sent_to("/api/orgs/acme/requests")) == 1


def test_logging_in_again_changes_no_context(run, joined, folders):
    before = Path(folders.in_data("contexts.json")).read_bytes()
    assert "Already signed in" in run("login", "--yes")
    assert Path(folders.in_data("contexts.json")).read_bytes() == before


def test_context_use_is_for_this_project(run, joined, user, sibling, org_of):
    run("context", "use", "local")
    assert (org_of(user.repo), org_of(sibling)) == (None, "acme")
    assert run("context", "list").startswith("* local")
    run("context", "use", "acme")
    assert json.loads(run("context", "list", "--json"))["current"] == f"127.0.0.1:{joined.port}/acme"
    assert "Choose from local, 127.0.0.1" in run("context", "use", "beta", expect=1)


def test_whoami(run, team):
    assert "not signed in" in run("whoami", expect=1)
    run("join", team.url, "--yes")
    assert "acme (member)" in run("whoami")
    team.replies["/api/me"] = (503, "")
    (found,) = json.loads(run("whoami", "--json"))["servers"]
    assert (found["email"], found["token"], found["signed_in"]) == ("ada@example.com", "file", True)
    assert "not working" in found["problem"]


def test_logout_sends_revokes_and_keeps_the_context(run, joined, user, folders, org_of):
    team = queue_a_write(folders)
    assert "Not sent" not in run("logout")
    assert "unsent words" in repr(joined.requests)
    assert joined.live == {}
    assert not os.path.exists(team_files.copy_path(folders, team.key))
    assert org_of(user.repo) == "acme"


def test_logout_says_what_it_could_not_do(run, joined, folders):
    queue_a_write(folders)
    joined.usual = lambda _: (503, "")
    screen = run("logout")
    assert "was not revoked" in screen
    assert "Not sent to acme: 1 write" in screen
    assert "not signed in" in run("whoami", expect=1)


def test_leaving_sends_what_waits_and_leaves_nothing(run, joined, user, sibling, folders, org_of, monkeypatch):
    monkeypatch.chdir(sibling)
    run("context", "use", "acme")
    team = queue_a_write(folders)
    assert "cannot be removed" in run("context", "remove", "local", expect=1)
    assert "Signed out" in run("context", "remove", "acme")
    assert "unsent words" in repr(joined.requests)
    assert (org_of(user.repo), org_of(sibling), joined.live) == (None, None, {})
    assert not os.path.exists(team_files.path(folders, team.key))
    assert "no context acme" in run("context", "remove", "acme", expect=1)


@pytest.mark.parametrize("work", ["unsent", "refused"])
def test_leaving_discards_work_only_when_told_to(run, joined, user, folders, org_of, work):
    (team,) = Contexts(folders).teams
    if work == "unsent":
        run("logout")
        queue_a_write(folders)
    else:
        Outbox(folders, team.key).refused.add(
            {"operation": "remember", "body": {"episodes": []}, "reason": "Too large."}
        )
    before = status.of(folders, team)
    assert "has not received 1 write" in run("context", "remove", "acme", expect=1)
    after = status.of(folders, team)
    assert (org_of(user.repo), after.unsent, after.refused) == ("acme", before.unsent, before.refused)
    assert "without being sent: 1 write" in run("context", "remove", "acme", "--discard-unsent")
    assert not os.path.exists(team_files.path(folders, team.key))


def test_leaving_gives_no_project_to_another_team(run, team, user, sibling, org_of):
    team.orgs = ["acme", "beta"]
    run("join", team.url, "--org", "beta", "--projects", "all")
    run("join", team.url, "--org", "acme", "--projects", "github.com/acme/web")
    assert "Signed out" not in run("context", "remove", "acme")
    assert (org_of(user.repo), org_of(sibling)) == (None, "beta")


def test_another_person_gets_nothing_of_the_earlier_one_s(run, joined, folders, sibling, org_of, monkeypatch):
    monkeypatch.chdir(sibling)
    run("context", "use", "acme")
    earlier = queue_a_write(folders)
    joined.live["key"] = "ben"
    monkeypatch.setenv("MEMSTORE_TOKEN", "key")
    assert "1 write, kept for ada@example.com alone" in run("join", joined.url, "--projects", "github.com/acme/web")
    run("flush")
    assert "unsent words" not in repr(joined.requests)
    assert [team.person for team in Contexts(folders).teams] == ["ben"]
    assert org_of(sibling) is None
    assert not os.path.exists(team_files.copy_path(folders, earlier.key))
    assert status.of(folders, earlier).unsent == 1
    assert joined.live == {"key": "ben"}


def test_a_dry_run_contacts_nothing_and_writes_nothing(run, team, home):
    assert team.url in run("setup", team.url, "--org", "acme", "--harness", "cursor", "--dry-run")
    assert "need a server" in run("setup", "--org", "acme", expect=2)
    assert (team.requests, tree(home)) == ([], {})


def test_setup_installs_while_a_request_waits(user, team):
    team.orgs = []
    done = link_launcher(user).run("setup", team.url, "--org", "acme", "--harness", "cursor", "--yes", expect=1)
    assert done.stderr.endswith("run `memstore login`.\n")
    assert (user.home / ".cursor" / "hooks.json").exists()


@pytest.mark.slow
def test_from_setup_to_purge(user, team, folders):
    before = tree(link_launcher(user).home)
    screen = user.run("setup", team.url, "--harness", "cursor", "--harness", "codex", "--yes").stderr
    assert "Other projects stay local." in screen
    team.expire_access_tokens()
    screen += user.run("doctor").stdout
    holders = [
        name for name, content in tree(user.home).items() if any(t.encode() in (content or b"") for t in team.issued)
    ]
    assert [Path(name).parent.name for name in holders] == ["sign-ins"]
    assert not any(token in screen for token in team.issued)

    user.run("uninstall", "--yes")
    assert user.json("whoami")["servers"][0]["signed_in"]
    user.run("uninstall", "--yes", "--purge")
    assert team.live == {}
    assert tree(user.home) == before


def test_a_purge_knows_its_files_in_the_user_s_own_folder(run, team, home, monkeypatch):
    monkeypatch.setenv("MEMSTORE_HOME", str(home))
    (home / "teams").mkdir()
    (home / "teams" / "rota.md").write_text("mine")
    before = tree(home)
    run("join", team.url, "--yes")
    run("join", team.url, "--org", "acme", "--yes")
    run("uninstall", "--yes", "--purge")
    assert tree(home) == before
