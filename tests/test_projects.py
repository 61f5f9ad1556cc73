import shutil

import pytest

from setup_cli import paths, projects
from setup_cli.projects import names
from tests.support import git, make_repo


def name_at(folder):
    return projects.at(paths.locate(), str(folder)).name


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/acme/app",
        "https://dev:p@ss/word@Example.com/Acme/App.git/",
        "git@example.com:acme/app.git",
        "ssh://git@example.com:2222/acme/app.git",
    ],
)
def test_every_spelling_of_a_remote_is_one_project(user, url):
    git(user.repo, "remote", "add", "another", "https://example.com/fork/app")
    git(user.repo, "remote", "add", "origin", url)
    assert name_at(user.repo) == "example.com/acme/app"


def test_subfolders_worktrees_and_links_share_a_project(user, tmp_path):
    git(user.repo, "commit", "--allow-empty", "-m", "first")
    git(user.repo, "worktree", "add", tmp_path / "tree")
    (tmp_path / "tree" / "sub").mkdir()
    (tmp_path / "link").symlink_to(user.repo)
    assert {name_at(tmp_path / folder) for folder in ("repo", "tree/sub", "link")} == {str(user.repo)}


def test_memories_survive_git_init_and_a_remote_being_added_and_renamed(user, tmp_path):
    folder = tmp_path / "plain"
    folder.mkdir()
    user.run("remember", "topic before git", cwd=folder)
    make_repo(folder)
    git(folder, "remote", "add", "origin", "git@example.com:acme/old.git")
    user.run("remember", "topic under the old name", cwd=folder)
    git(folder, "remote", "set-url", "origin", "git@example.com:acme/new.git")
    git(folder, "remote", "rename", "origin", "upstream")
    user.run("remember", "topic under the new name", cwd=folder)
    assert len(user.json("search", "topic", cwd=folder)["results"]) == 3

    git(user.repo, "remote", "add", "origin", "https://example.com/acme/new")
    assert len(user.json("search", "topic")["results"]) == 3


def test_another_repository_cloned_into_the_same_place_inherits_nothing(user):
    git(user.repo, "remote", "add", "origin", "https://example.com/acme/first")
    user.run("remember", "topic of the first")
    shutil.rmtree(user.repo)
    git(make_repo(user.repo), "remote", "add", "origin", "https://example.com/acme/second")
    assert user.json("search", "topic")["results"] == []


def test_each_known_checkout_has_the_names_of_its_own_project(user, tmp_path):
    folders, clone, other = paths.locate(), make_repo(tmp_path / "clone"), make_repo(tmp_path / "other")
    projects.at(folders, str(user.repo))
    for checkout in (user.repo, clone):
        git(checkout, "remote", "add", "origin", "https://example.com/acme/app")
    for checkout in (user.repo, clone, other):
        projects.at(folders, str(checkout))
    projects.expect(folders, ["(folder) clone"])
    app = ["example.com/acme/app", str(user.repo), "(folder) clone"]
    assert [list(names.reach(project.names)) for project in projects.known(folders)] == [app, app, [str(other)]]
