import json
import shutil
import subprocess

import pytest

from setup_cli.base import paths, projects
from setup_cli.base.projects import names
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
    app = ["example.com/acme/app", str(user.repo)]
    assert [list(names.reach(project.names)) for project in projects.known(folders)] == [app, app, [str(other)]]


@pytest.mark.slow
def test_what_was_imported_for_a_folders_name_goes_to_one_repository_only(work, user):
    twins = [work.clone(f"{side}/web", f"example.com/{side}/web") for side in ("ours", "theirs")]
    for twin in twins:
        work.remember(twin, "Its own")
    for name in ("(folder) api", "(folder) web"):
        user.run("import", "jsonl", "-", stdin=json.dumps({"text": f"For {name}", "project": name}))
        projects.expect(paths.locate(), [name])
    first, second = (work.clone(f"{side}/api", f"example.com/{side}/api") for side in ("ours", "theirs"))
    assert [work.texts(each) for each in (first, second, *twins)] == [
        ["For (folder) api"],
        [],
        ["Its own"],
        ["Its own"],
    ]


SSH_CONFIG = """\
# Two accounts
Include conf.d/*
Host forge-work forge.work
    User git
    HostName = "Forge.example"
Host *.lan !printer.lan
  hostname forge.example
Host github.com
    HostName ssh.github.com
Host git.corp.example
    HostName 10.1.2.3
Match host short
    HostName %h.example
Host *
    AddKeysToAgent yes
"""


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("git@forge-work:acme/app.git", "forge.example"),
        ("ssh://git@forge.work:2222/acme/app", "forge.example"),
        ("box.lan:acme/app", "forge.example"),
        ("printer.lan:acme/app", "printer.lan"),
        ("included:acme/app", "inner.example"),
        ("short:acme/app", "short.example"),
        ("git@github.com:acme/app", "github.com"),
        ("git@git.corp.example:acme/app", "git.corp.example"),
        ("https://forge-work/acme/app", "forge-work"),
    ],
)
@pytest.mark.parametrize("saved", [str.encode, lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()])
def test_an_ssh_alias_is_its_host(user, url, host, saved):
    (user.home / ".ssh/conf.d").mkdir(parents=True)
    (user.home / ".ssh/config").write_bytes(saved(SSH_CONFIG))
    (user.home / ".ssh/conf.d/more").write_text("Host included\nHostName inner.example\n")
    git(user.repo, "remote", "add", "origin", url)
    assert name_at(user.repo) == f"{host}/acme/app"


@pytest.mark.parametrize("file", [".gitconfig", ".config/git/config", "included", "if-in-repo", "own"])
def test_instead_of_is_read_as_git_reads_it(user, file):
    rules = (
        '[url "https://wrong.example/"]\n\tinsteadOf = f:\n[url "git@Forge.example:acme/"]\n\tinsteadOf = f:a/ # us\n'
    )
    (user.home / ".gitconfig").write_text(
        f'[include]\npath = included\n[includeIf "gitdir:{user.repo}/"]\npath = ~/if-in-repo\n'
        '[includeIf "gitdir:/elsewhere/"]\npath = never\n'
    )
    (user.home / "never").write_text('[url "https://never.example/"]\ninsteadOf = f:a/app\n')
    path = user.repo / ".git/config" if file == "own" else user.home / file
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as config:
        config.write(rules)
    git(user.repo, "remote", "add", "origin", "f:a/app")
    by_git = subprocess.check_output(["git", "-C", user.repo, "remote", "get-url", "origin"], text=True).strip()
    assert name_at(user.repo) == projects.normalise_remote(by_git) == "forge.example/acme/app"


@pytest.mark.parametrize(
    "written",
    [
        "[remote.origin]\nurl = git@forge.example:acme/app.git\n",
        '[remote "origin"]\nurl = "git@forge.example:"acme/"app.git" ; "a note" \\\n',
        '[remote "origin"]\nurl = git@forge.example:acme/\\\napp.git\n',
    ],
)
def test_a_remote_that_was_written_by_hand_is_read_as_git_reads_it(user, written):
    with (user.repo / ".git/config").open("a") as config:
        config.write(written)
    by_git = subprocess.check_output(["git", "-C", user.repo, "remote", "get-url", "origin"], text=True).strip()
    assert name_at(user.repo) == projects.normalise_remote(by_git) == "forge.example/acme/app"


def test_an_ssh_host_may_be_in_single_quotes(user):
    (user.home / ".ssh").mkdir()
    (user.home / ".ssh/config").write_text("Host work\n  HostName 'forge.example'\n")
    git(user.repo, "remote", "add", "origin", "work:acme/app")
    assert name_at(user.repo) == "forge.example/acme/app"


def test_the_search_for_a_repository_stops_at_the_home_folder(user, tmp_path):
    for top in (tmp_path, user.home):
        git(make_repo(top), "remote", "add", "origin", f"https://example.com/me/{top.name}")
    (user.home / "letters/2026").mkdir(parents=True)
    assert name_at(user.home / "letters/2026") == str(user.home / "letters/2026")
    assert name_at(user.home) == "example.com/me/home"


@pytest.mark.slow
def test_a_submodule_reads_its_parents_memory_and_writes_its_own(work, user):
    parent, library = work.clone("shop", "example.com/acme/shop"), work.clone("library", None)
    git(parent, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor/library")
    inside, stranger = parent / "vendor/library", make_repo(parent / "vendor/stranger")
    work.remember(parent, "Never commit the vendored lock file")
    work.remember(inside, "The library is frozen")
    assert "Never commit the vendored lock file" in work.agent(inside).start()
    assert work.texts(inside) == ["Never commit the vendored lock file", "The library is frozen"]
    assert work.texts(stranger) == []
    user.run("forget", "--project", ".", "--yes", cwd=inside)
    assert work.texts(inside) == work.texts(parent) == ["Never commit the vendored lock file"]
